/* Mach-O: a header, then load commands, of which segments list their sections. */
#include "object/readers.h"

enum {
    FILE_TYPE_OBJECT = 1,
    COMMAND_SEGMENT = 0x1,
    COMMAND_SYMBOLS = 0x2,
    COMMAND_SEGMENT_64 = 0x19,
    COMMAND_UUID = 0x1b,
    COMMAND_FUNCTION_STARTS = 0x26,
    NAME_SIZE = 16,
};

static bool has_magic(struct pk_span bytes, enum pk_byte_order order) {
    return bytes.size >= 4 && (pk_load_u32(bytes.data, order) | 1) == 0xfeedfacf;
}

static bool is_macho(struct pk_span bytes) {
    return has_magic(bytes, PK_LITTLE_ENDIAN) || has_magic(bytes, PK_BIG_ENDIAN);
}

typedef pk_error *command_visit(struct pk_object *object, uint32_t kind, struct pk_cursor *in,
                                void *arg);

static pk_error *each_command(struct pk_object *object, command_visit *visit, void *arg) {
    struct pk_cursor header = pk_cursor_over(object->bytes, object->order);
    object->pointer_size = pk_take_u32(&header) & 1 ? 8 : 4;
    pk_take_u64(&header); /* the processor */
    object->type =
        pk_take_u32(&header) == FILE_TYPE_OBJECT ? PK_OBJECT_RELOCATABLE : PK_OBJECT_LINKED;
    uint32_t count = pk_take_u32(&header), size = pk_take_u32(&header);
    pk_take_word(&header, object->pointer_size); /* flags */
    struct pk_cursor commands = pk_take_section(&header, size);
    PK_TRY(pk_cursor_check(&commands, "the Mach-O header"));
    while (count--) {
        uint32_t kind = pk_take_u32(&commands);
        struct pk_cursor in = pk_take_section(&commands, pk_take_u32(&commands) - UINT64_C(8));
        if (!pk_cursor_failed(&in))
            PK_TRY(visit(object, kind, &in, arg));
        PK_TRY(pk_cursor_check(&in, "a Mach-O load command"));
    }
    return NULL;
}

static pk_error *read_section(struct pk_object *object, struct pk_cursor *in, unsigned width) {
    enum { TYPE_MASK = 0xff, ZEROS = 0x1, LARGE_ZEROS = 0xc, THREAD_ZEROS = 0x12 };
    const uint32_t only_instructions = UINT32_C(1) << 31;
    struct pk_span name = pk_string_at(pk_take_bytes(in, NAME_SIZE), 0);
    pk_take_bytes(in, NAME_SIZE); /* the segment */
    struct pk_section section = {.address = pk_take_word(in, width)};
    section.size = pk_take_word(in, width);
    uint32_t offset = pk_take_u32(in);
    pk_take_bytes(in, 12); /* alignment and relocations */
    uint32_t flags = pk_take_u32(in), type = flags & TYPE_MASK;
    pk_take_bytes(in, width + 4);
    section.holds_code = flags & only_instructions;
    /* A dSYM file lists the program's sections, with no offset and no bytes. */
    if (offset && type != ZEROS && type != LARGE_ZEROS && type != THREAD_ZEROS) {
        struct pk_cursor content = pk_object_range(object, offset, section.size);
        PK_TRY(pk_cursor_check(&content, "a Mach-O section"));
        section.stored = pk_cursor_rest(&content);
    }
    return pk_object_add_section(object, name, section);
}

static pk_error *read_command(struct pk_object *object, uint32_t kind, struct pk_cursor *in,
                              void *arg) {
    (void)arg;
    if (kind == COMMAND_UUID)
        object->build_id = pk_take_bytes(in, 16);
    if (kind != COMMAND_SEGMENT && kind != COMMAND_SEGMENT_64)
        return NULL;
    unsigned width = kind == COMMAND_SEGMENT_64 ? 8 : 4;
    pk_take_bytes(in, NAME_SIZE + 2 * width);
    uint64_t offset = pk_take_word(in, width), size = pk_take_word(in, width);
    struct pk_cursor content = pk_object_range(object, size ? offset : 0, size);
    PK_TRY(pk_cursor_check(&content, "a Mach-O segment"));
    pk_take_u64(in); /* permissions */
    uint32_t count = pk_take_u32(in);
    pk_take_u32(in);
    while (count-- && !pk_cursor_failed(in))
        PK_TRY(read_section(object, in, width));
    return NULL;
}

static pk_error *open_macho(struct pk_object *object) {
    object->order = has_magic(object->bytes, PK_BIG_ENDIAN) ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN;
    return each_command(object, read_command, NULL);
}

struct tables {
    struct pk_cursor symbols, strings, function_starts;
};

static pk_error *find_table(struct pk_object *object, uint32_t kind, struct pk_cursor *in,
                            void *arg) {
    struct tables *tables = arg;
    if (kind == COMMAND_SYMBOLS) {
        uint32_t offset = pk_take_u32(in);
        tables->symbols =
            pk_object_range(object, offset, pk_take_u32(in) * (UINT64_C(8) + object->pointer_size));
    }
    if (kind == COMMAND_SYMBOLS || kind == COMMAND_FUNCTION_STARTS) {
        uint32_t offset = pk_take_u32(in);
        *(kind == COMMAND_SYMBOLS ? &tables->strings : &tables->function_starts) =
            pk_object_range(object, offset, pk_take_u32(in));
    }
    return NULL;
}

static pk_error *load_symbols(struct pk_object *object) {
    enum { DEBUG_ENTRY = 0xe0, PLACE_MASK = 0x0e, IN_SECTION = 0x0e, EXTERNAL = 0x01 };
    struct pk_cursor none = pk_object_range(object, 0, 0);
    struct tables tables = {none, none, none};
    PK_TRY(each_command(object, find_table, &tables));
    PK_TRY(pk_cursor_check(&tables.symbols, "the Mach-O symbols"));
    PK_TRY(pk_cursor_check(&tables.strings, "the Mach-O symbol names"));
    size_t functions = 0, starts = 0;
    for (struct pk_cursor *in = &tables.symbols; pk_cursor_left(in);) {
        uint32_t name_offset = pk_take_u32(in);
        uint8_t type = pk_take_u8(in);
        struct pk_symbol symbol = {.section = pk_take_u8(in), .is_local = !(type & EXTERNAL)};
        pk_take_u16(in);
        symbol.value = pk_take_word(in, object->pointer_size);
        if ((type & (DEBUG_ENTRY | PLACE_MASK)) != IN_SECTION)
            continue;
        if (symbol.section >= object->section_count)
            return pk_object_damaged(object, "a symbol has no section");
        struct pk_span name = pk_string_at(pk_cursor_rest(&tables.strings), name_offset);
        /* The assembler's own labels start with "l", and the header's symbol is in no section. */
        const struct pk_section *section = &object->sections[symbol.section];
        if (section->holds_code && symbol.value >= section->address &&
            !pk_span_starts_with(name, "l"))
            symbol.kind = PK_SYMBOL_FUNCTION;
        functions += symbol.kind == PK_SYMBOL_FUNCTION;
        PK_TRY(pk_object_add_symbol(object, pk_span_from(name, pk_span_starts_with(name, "_")),
                                    symbol));
    }
    /* The linker lists where each function starts, and stripping leaves that list alone. */
    while (pk_take_uleb(&tables.function_starts))
        starts++;
    object->is_stripped = functions < starts;
    return NULL;
}

const struct pk_object_format pk_object_macho = {"Mach-O", is_macho, open_macho, load_symbols};
