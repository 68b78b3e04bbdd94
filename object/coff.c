/* COFF objects, plain and big, and PE programs and libraries, which wrap the same tables. */
#include "object/readers.h"

#include "support/text/lines.h"

enum {
    MACHINE_I386 = 0x14c,
    HEADER_SIZE = 20,
    SECTION_HEADER_SIZE = 40,
    SHORT_NAME_SIZE = 8,
    PE_HEADER_OFFSET_AT = 0x3c,
};

struct header {
    uint16_t machine;
    bool is_big;
    uint32_t section_count, symbols_offset, symbol_count;
    struct pk_cursor optional; /* empty in an object */
    struct pk_cursor rest;     /* starts with the section table */
};

/* 0 for a machine that is not known. */
static unsigned pointer_size_of(uint16_t machine) {
    enum { ARM = 0x1c0, THUMB = 0x1c4, AMD64 = 0x8664, ARM64 = 0xaa64, ARM64_EC = 0xa641 };
    if (machine == MACHINE_I386 || machine == ARM || machine == THUMB)
        return 4;
    return machine == AMD64 || machine == ARM64 || machine == ARM64_EC ? 8 : 0;
}

static bool is_big_object(struct pk_span bytes) {
    static const char class_id[] =
        "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8";
    enum { CLASS_ID_AT = 12 };
    return bytes.size >= CLASS_ID_AT && memcmp(bytes.data, "\0\0\xff\xff", 4) == 0 &&
           pk_span_starts_with(pk_span_from(bytes, CLASS_ID_AT), class_id);
}

static struct header read_header(struct pk_span bytes) {
    struct header header = {.is_big = is_big_object(bytes)};
    struct pk_cursor in = pk_cursor_over(bytes, PK_LITTLE_ENDIAN);
    if (pk_span_starts_with(bytes, "MZ")) {
        pk_cursor_seek(&in, PE_HEADER_OFFSET_AT);
        pk_cursor_seek(&in, pk_take_u32(&in) + UINT64_C(4));
    }
    pk_take_bytes(&in, header.is_big ? 6 : 0);
    header.machine = pk_take_u16(&in);
    pk_take_bytes(&in, header.is_big ? 36 : 0);
    header.section_count = header.is_big ? pk_take_u32(&in) : pk_take_u16(&in);
    pk_take_bytes(&in, header.is_big ? 0 : 4);
    header.symbols_offset = pk_take_u32(&in);
    header.symbol_count = pk_take_u32(&in);
    header.optional = pk_take_section(&in, header.is_big ? 0 : (uint16_t)pk_take_u32(&in));
    header.rest = in;
    return header;
}

/* An object has no magic number: only a machine, no optional header, and symbols after the table of
 * sections. */
static bool is_coff(struct pk_span bytes) {
    if (bytes.size < HEADER_SIZE || !pointer_size_of(pk_load_u16(bytes.data, PK_LITTLE_ENDIAN)))
        return is_big_object(bytes);
    struct header header = read_header(bytes);
    return !pk_cursor_failed(&header.rest) && !pk_cursor_left(&header.optional) &&
           header.symbols_offset >= HEADER_SIZE + header.section_count * SECTION_HEADER_SIZE;
}

static bool is_pe(struct pk_span bytes) {
    struct pk_cursor in = pk_cursor_over(bytes, PK_LITTLE_ENDIAN);
    pk_cursor_seek(&in, PE_HEADER_OFFSET_AT);
    pk_cursor_seek(&in, pk_take_u32(&in));
    return pk_span_starts_with(bytes, "MZ") && pk_take_u32(&in) == 'P' + ('E' << 8);
}

static unsigned symbol_size(const struct header *header) {
    return header->is_big ? 20 : 18;
}

/* The strings follow the symbols, and count their own size field. */
static pk_error *find_strings(const struct pk_object *object, const struct header *header,
                              struct pk_span *strings) {
    *strings = pk_span_of("");
    if (!header->symbols_offset)
        return NULL;
    uint64_t offset = header->symbols_offset + (uint64_t)header->symbol_count * symbol_size(header);
    struct pk_cursor in = pk_object_range(object, offset, 4);
    if (!pk_cursor_failed(&in))
        in = pk_object_range(object, offset, pk_take_u32(&in));
    *strings = pk_cursor_rest(&in);
    return pk_cursor_check(&in, "the COFF symbols");
}

/* A long name is "/" and its offset among the strings, or "//" and that offset in base 64. */
static struct pk_span section_name(struct pk_span field, struct pk_span strings) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { LONGEST_USEFUL = 32 };
    struct pk_span name = pk_string_at(field, 0);
    uint64_t offset = 0;
    if (pk_span_starts_with(name, "//")) {
        for (size_t i = 2; i < name.size; i++) {
            const char *digit = strchr(digits, name.data[i]);
            offset = offset * 64 + (digit ? (uint64_t)(digit - digits) : 0);
        }
    } else if (!pk_span_starts_with(name, "/") ||
               !pk_parse_decimal(pk_span_from(name, 1), &offset)) {
        return name;
    }
    strings.size = (size_t)PK_MIN(strings.size, offset + LONGEST_USEFUL);
    return pk_string_at(strings, offset);
}

/* The Windows runtime finds its sections by a marker at each end. Those of the counters and bitmaps
 * are single bytes, which the profile leaves out. Zeros at the end of the records may be cut. */
static pk_error *undo_markers(struct pk_object *object, struct pk_section *section) {
    if ((section->role == PK_SECTION_COUNTERS || section->role == PK_SECTION_BITMAPS) &&
        section->size >= 2) {
        section->address++;
        section->size -= 2;
        section->stored = pk_span_of("");
    } else if (section->role == PK_SECTION_RECORDS && section->stored.size < section->size) {
        size_t size = (size_t)PK_MIN(section->size, 2 * section->stored.size);
        char *whole = pk_arena_zeroed(&object->arena, size, 1);
        PK_TRY_ALLOC(whole);
        memcpy(whole, section->stored.data, section->stored.size);
        section->stored = (struct pk_span){whole, size};
    }
    return NULL;
}

static pk_error *read_section(struct pk_object *object, struct pk_cursor *in, uint64_t image_base,
                              struct pk_span strings) {
    bool is_linked = object->type == PK_OBJECT_LINKED;
    struct pk_span name = section_name(pk_take_bytes(in, SHORT_NAME_SIZE), strings);
    uint32_t size_in_memory = pk_take_u32(in), address = pk_take_u32(in);
    uint32_t size_in_file = pk_take_u32(in), offset = pk_take_u32(in);
    pk_take_bytes(in, 16);
    PK_TRY(pk_cursor_check(in, "the COFF section table"));
    struct pk_section section = {.address = image_base + address,
                                 .size = is_linked ? size_in_memory : size_in_file};
    struct pk_cursor content = pk_object_range(object, offset, offset ? size_in_file : 0);
    PK_TRY(pk_cursor_check(&content, "a COFF section"));
    section.stored =
        (struct pk_span){content.at, (size_t)PK_MIN(pk_cursor_left(&content), section.size)};
    PK_TRY(pk_object_add_section(object, name, section));
    return is_linked ? undo_markers(object, &object->sections[object->section_count - 1]) : NULL;
}

/* It is the GUID of the program's PDB, in the CodeView entry of the debug directory. */
static struct pk_span find_build_id(const struct pk_object *object, uint64_t address, size_t size) {
    enum { TYPE_CODEVIEW = 2, GUID_SIZE = 16 };
    for (size_t i = 1; i < object->section_count; i++) {
        const struct pk_section *section = &object->sections[i];
        if (address - section->address >= section->stored.size)
            continue;
        struct pk_cursor in = pk_cursor_over(section->stored, object->order);
        pk_cursor_seek(&in, address - section->address);
        for (in = pk_take_section(&in, size); pk_cursor_left(&in);) {
            pk_take_bytes(&in, 12);
            uint32_t type = pk_take_u32(&in);
            pk_take_u64(&in);
            struct pk_cursor entry = pk_object_range(object, pk_take_u32(&in), 4 + GUID_SIZE);
            if (type == TYPE_CODEVIEW && pk_span_is(pk_take_bytes(&entry, 4), "RSDS"))
                return pk_cursor_rest(&entry);
        }
        break;
    }
    return pk_span_of("");
}

static pk_error *open_coff(struct pk_object *object) {
    enum { MAGIC_64 = 0x20b, DEBUG_DIRECTORY_AT_32 = 144, DEBUG_DIRECTORY_AT_64 = 160 };
    struct header header = read_header(object->bytes);
    PK_TRY(pk_cursor_check(&header.rest, "the COFF header"));
    object->order = PK_LITTLE_ENDIAN;
    object->type = object->format == &pk_object_pe ? PK_OBJECT_LINKED : PK_OBJECT_RELOCATABLE;
    struct pk_cursor optional = pk_cursor_over(pk_cursor_rest(&header.optional), object->order);
    bool is_wide = pk_take_u16(&optional) == MAGIC_64 || pointer_size_of(header.machine) == 8;
    object->pointer_size = is_wide ? 8 : 4;
    pk_cursor_seek(&optional, 32 - object->pointer_size);
    uint64_t image_base = pk_take_word(&optional, object->pointer_size);
    struct pk_span strings;
    PK_TRY(find_strings(object, &header, &strings));
    for (uint32_t i = 0; i < header.section_count; i++)
        PK_TRY(read_section(object, &header.rest, image_base, strings));
    /* The first section of CodeView symbols names the compiler, even without -g. */
    for (size_t i = 1; i < object->section_count; i++)
        if (strcmp(object->sections[i].name, ".debug$S") == 0) {
            object->sections[i].role = PK_SECTION_PRODUCER;
            break;
        }
    pk_cursor_seek(&optional, is_wide ? DEBUG_DIRECTORY_AT_64 : DEBUG_DIRECTORY_AT_32);
    uint64_t debug_directory = image_base + pk_take_u32(&optional);
    object->build_id = find_build_id(object, debug_directory, pk_take_u32(&optional));
    return NULL;
}

/* A weak function is an undefined symbol, and its body is ".weak.NAME.default.OTHER". */
static struct pk_span source_name(const struct header *header, struct pk_span name) {
    if (pk_span_starts_with(name, ".weak.")) {
        struct pk_span rest = pk_span_from(name, strlen(".weak."));
        name = pk_split(&rest, '.');
    }
    return pk_span_from(name, header->machine == MACHINE_I386 && pk_span_starts_with(name, "_"));
}

static pk_error *load_symbols(struct pk_object *object) {
    enum { TYPE_FUNCTION = 0x20, CLASS_EXTERNAL = 2, CLASS_STATIC = 3 };
    struct header header = read_header(object->bytes);
    struct pk_span strings;
    PK_TRY(find_strings(object, &header, &strings));
    uint64_t count = header.symbols_offset ? header.symbol_count : 0;
    struct pk_cursor in =
        pk_object_range(object, header.symbols_offset, count * symbol_size(&header));
    bool has_functions = false;
    while (pk_cursor_left(&in)) {
        struct pk_span field = pk_take_bytes(&in, SHORT_NAME_SIZE);
        struct pk_symbol symbol = {.value = pk_take_u32(&in)};
        symbol.section = header.is_big ? pk_take_u32(&in) : pk_take_u16(&in);
        symbol.kind = pk_take_u16(&in) == TYPE_FUNCTION ? PK_SYMBOL_FUNCTION : PK_SYMBOL_OTHER;
        uint8_t class = pk_take_u8(&in), extra_records = pk_take_u8(&in);
        pk_take_array(&in, extra_records, symbol_size(&header));
        PK_TRY(pk_cursor_check(&in, "the COFF symbols"));
        /* The largest numbers stand for absolute and debugging symbols. */
        if (!symbol.section || symbol.section >= object->section_count ||
            (class != CLASS_EXTERNAL && (class != CLASS_STATIC || !symbol.kind)))
            continue;
        symbol.is_local = class == CLASS_STATIC;
        symbol.value += object->sections[symbol.section].address;
        has_functions |= symbol.kind == PK_SYMBOL_FUNCTION;
        struct pk_span name =
            field.data[0] ? pk_string_at(field, 0)
                          : pk_string_at(strings, pk_load_u32(field.data + 4, object->order));
        PK_TRY(pk_object_add_symbol(object, source_name(&header, name), symbol));
    }
    /* Linkers for Windows leave the symbols in the PDB, unless they follow MinGW. */
    object->is_stripped = object->type == PK_OBJECT_LINKED && !has_functions;
    return NULL;
}

const struct pk_object_format pk_object_coff = {"COFF", is_coff, open_coff, load_symbols};
const struct pk_object_format pk_object_pe = {"PE", is_pe, open_coff, load_symbols};
