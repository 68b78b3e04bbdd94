/* A bitcode file: its modules, each with its globals, and the table of their names. */
#include "object/bitcode/module.h"

#include "support/text/lines.h"

enum {
    BLOCK_MODULE = 8,
    BLOCK_CONSTANTS = 11,
    BLOCK_FUNCTION = 12,
    BLOCK_IDENTIFICATION = 13,
    BLOCK_METADATA = 15,
    BLOCK_TYPES = 17,
    BLOCK_NAMES = 23,
};

enum {
    MODULE_VERSION = 1,
    MODULE_DATA_LAYOUT = 3,
    MODULE_SECTION_NAME = 5,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION = 8,
    MODULE_ALIAS = 14,
    MODULE_INDIRECT_FUNCTION = 18,
};

/* The section that the functions are said to be in. */
enum { CODE = 1 };

#define MAGIC "BC\xc0\xde"
#define WRAPPER_MAGIC "\xde\xc0\x17\x0b"
#define VERSION_VARIABLE "__llvm_profile_raw_version"

struct variable {
    uint64_t initial_value;
    enum pk_section_role role; /* PK_SECTION_OTHER for the version word */
};

struct reader {
    struct pk_bitcode_module module;
    struct pk_span names;
    /* If one of these two is set, it is all that is read. */
    struct pk_names *subprograms;
    struct pk_sink *strings;
    struct pk_bit_block types; /* read late, since the size of a pointer follows them */
    bool has_probes;
    PK_ARRAY(enum pk_section_role) section_roles;
    PK_ARRAY(struct variable) variables;
};

static bool is_bitcode(struct pk_span bytes) {
    return pk_span_starts_with(bytes, MAGIC) || pk_span_starts_with(bytes, WRAPPER_MAGIC);
}

/* The last record as a string, cut to fit. */
static struct pk_span record_text(const struct pk_bitstream *stream, char *text, size_t capacity) {
    size_t size = PK_MIN(stream->operands.count, capacity - 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)stream->operands.items[i];
    text[size] = '\0';
    return pk_span_of(text);
}

/* "LLVM22.1.8". Apple writes "APPLE_1_" and its own numbers. */
static void read_identification(struct pk_object *object, struct pk_bitstream *stream,
                                struct pk_bit_block *block) {
    char buffer[16] = "";
    uint64_t release;
    if (!pk_bits_next_record(stream, block))
        return;
    struct pk_span text = record_text(stream, buffer, sizeof buffer), name = pk_split(&text, '.');
    if (pk_span_starts_with(name, "LLVM") && pk_parse_decimal(pk_span_from(name, 4), &release))
        object->llvm_release = (unsigned)release;
}

static void read_data_layout(struct pk_object *object, struct pk_span layout) {
    while (layout.size) {
        struct pk_span item = pk_split(&layout, '-');
        if (pk_span_is(item, "E"))
            object->order = PK_BIG_ENDIAN;
        if (pk_span_starts_with(item, "p:32:") || pk_span_starts_with(item, "p0:32:"))
            object->pointer_size = 4;
    }
}

/* For Mach-O the name is "SEGMENT,SECTION", perhaps with more after it. */
static enum pk_section_role role_of(char *name) {
    char *comma = strchr(name, ',');
    name = comma ? comma + 1 : name;
    name[strcspn(name, ",")] = '\0';
    return pk_section_role_of(name);
}

static pk_error *note_variable(struct reader *reader, struct pk_span name) {
    enum { INITIAL_VALUE = 4, SECTION = 7 };
    uint64_t value = pk_bits_operand(reader->module.stream, INITIAL_VALUE);
    uint64_t section = pk_bits_operand(reader->module.stream, SECTION) - 1;
    enum pk_section_role role = section < reader->section_roles.count
                                    ? reader->section_roles.items[section]
                                    : PK_SECTION_OTHER;
    bool is_wanted = role ? role != PK_SECTION_COUNTERS && role != PK_SECTION_BITMAPS &&
                                role != PK_SECTION_BITCODE
                          : pk_span_is(name, VERSION_VARIABLE);
    PK_TRY_ALLOC(!value || !is_wanted ||
                 PK_ARRAY_PUSH(&reader->variables, (struct variable){value - 1, role}));
    return NULL;
}

static pk_error *read_global(struct reader *reader) {
    enum { TYPE = 2, IS_DECLARATION = 4, LINKAGE = 5 };
    enum { INTERNAL = 3, PRIVATE = 9, DEFINED_ELSEWHERE = 12 };
    struct pk_bitcode_module *module = &reader->module;
    const struct pk_bitstream *stream = module->stream;
    uint64_t offset = pk_bits_operand(stream, 0), size = pk_bits_operand(stream, 1);
    if (pk_saturating_add(offset, size) > reader->names.size)
        return pk_object_damaged(module->object, "a symbol has no name");
    struct pk_span name = {reader->names.data + offset, (size_t)size};
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&module->values, (struct pk_bitcode_value){.type = PK_NONE}));
    if (stream->code == MODULE_VARIABLE)
        return note_variable(reader, name);
    reader->has_probes |= pk_span_is(name, "llvm.pseudoprobe");
    uint64_t type = pk_bits_operand(stream, TYPE), linkage = pk_bits_operand(stream, LINKAGE);
    bool is_function = stream->code == MODULE_FUNCTION
                           ? !pk_bits_operand(stream, IS_DECLARATION)
                           : type < module->types.count && module->types.items[type].is_function;
    if (!is_function || linkage == DEFINED_ELSEWHERE)
        return NULL;
    /* A first byte of 1 only tells the code generator to add no prefix. */
    return pk_object_add_symbol(
        module->object, pk_span_from(name, pk_span_starts_with(name, "\1")),
        (struct pk_symbol){.section = CODE,
                           .kind = PK_SYMBOL_FUNCTION,
                           .is_local = linkage == INTERNAL || linkage == PRIVATE});
}

static pk_error *read_types_once(struct reader *reader) {
    struct pk_bitstream *stream = reader->module.stream;
    if (!reader->types.end || reader->module.types.count)
        return NULL;
    uint64_t at = stream->at;
    pk_bits_enter(stream, &reader->types);
    pk_error *error = pk_bitcode_read_types(&reader->module, &reader->types);
    pk_bits_leave(stream, &reader->types);
    reader->types.end = 0;
    stream->at = stream->failed ? stream->at : at;
    return error;
}

static pk_error *read_record(struct reader *reader) {
    enum { FIRST_VERSION_WITH_NAME_TABLE = 2 };
    struct pk_bitstream *stream = reader->module.stream;
    char text[256];
    switch (stream->code) {
    case MODULE_VERSION:
        if (pk_bits_operand(stream, 0) == FIRST_VERSION_WITH_NAME_TABLE)
            return NULL;
        return pk_error_new(PK_ERROR_VERSION, "this version of LLVM bitcode is not read");
    case MODULE_DATA_LAYOUT:
        read_data_layout(reader->module.object, record_text(stream, text, sizeof text));
        return read_types_once(reader);
    case MODULE_SECTION_NAME:
        record_text(stream, text, sizeof text);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->section_roles, role_of(text)));
        return NULL;
    case MODULE_VARIABLE:
    case MODULE_FUNCTION:
    case MODULE_ALIAS:
    case MODULE_INDIRECT_FUNCTION:
        return read_global(reader);
    default:
        return NULL;
    }
}

static pk_error *read_block(struct reader *reader, struct pk_bit_block *block) {
    struct pk_bitcode_module *module = &reader->module;
    if (block->id == BLOCK_TYPES)
        reader->types = *block;
    if (block->id == BLOCK_METADATA && !module->metadata_strings.count)
        return pk_bitcode_read_metadata(module, block, reader->has_probes);
    if (block->id != BLOCK_CONSTANTS || (!reader->variables.count && !reader->has_probes))
        return NULL;
    if (module->constants.end)
        return pk_object_damaged(module->object, "a module has two blocks of constants");
    module->constants = *block;
    PK_TRY(read_types_once(reader));
    return pk_bitcode_read_constants(module);
}

static pk_error *read_debug_block(struct reader *reader, struct pk_bit_block *block,
                                  bool is_module_level) {
    return reader->strings ? pk_bitcode_put_strings(&reader->module, block, reader->strings)
                           : pk_bitcode_read_subprograms(&reader->module, block, is_module_level,
                                                         reader->subprograms);
}

/* A function's own metadata comes before its instructions, and after one record that counts its
 * basic blocks. */
static pk_error *find_debug_blocks(struct reader *reader, struct pk_bit_block *block) {
    struct pk_bitstream *stream = reader->module.stream;
    if (block->id == BLOCK_METADATA)
        return read_debug_block(reader, block, true);
    struct pk_bit_block inner;
    if (block->id != BLOCK_FUNCTION || !pk_bits_next_record(stream, block))
        return NULL;
    while (pk_bits_next(stream, block, &inner) == PK_BITS_BLOCK)
        if (inner.id == BLOCK_METADATA) {
            pk_bits_enter(stream, &inner);
            pk_error *error = read_debug_block(reader, &inner, false);
            pk_bits_leave(stream, &inner);
            return error;
        }
    return NULL;
}

static pk_error *add_variable(struct pk_bitcode_module *module, struct variable variable) {
    struct pk_section section = {.role = variable.role};
    PK_TRY(pk_bitcode_lay_out(module, variable.initial_value, &section.stored));
    section.size = section.stored.size;
    PK_TRY(pk_object_add_section(module->object, pk_span_of(""), section));
    struct pk_symbol symbol = {.section = (uint32_t)module->object->section_count - 1};
    return variable.role
               ? NULL
               : pk_object_add_symbol(module->object, pk_span_of(VERSION_VARIABLE), symbol);
}

static pk_error *read_module(struct reader *reader, struct pk_bit_block *block) {
    struct pk_bitcode_module *module = &reader->module;
    struct pk_bitstream *stream = module->stream;
    pk_error *error = NULL;
    struct pk_bit_block inner;
    bool only_debug = reader->subprograms || reader->strings;
    pk_bits_forget_abbreviations(stream);
    for (enum pk_bit_entry entry; !error && (entry = pk_bits_next(stream, block, &inner));) {
        if (entry == PK_BITS_RECORD) {
            error = only_debug ? NULL : read_record(reader);
            continue;
        }
        pk_bits_enter(stream, &inner);
        error = only_debug ? find_debug_blocks(reader, &inner) : read_block(reader, &inner);
        pk_bits_leave(stream, &inner);
    }
    for (size_t i = 0; !error && !stream->failed && i < reader->variables.count; i++)
        error = add_variable(module, reader->variables.items[i]);
    PK_ARRAY_FREE(&module->constants.own);
    PK_ARRAY_FREE(&module->types);
    PK_ARRAY_FREE(&module->values);
    PK_ARRAY_FREE(&module->metadata_strings);
    PK_ARRAY_FREE(&reader->section_roles);
    PK_ARRAY_FREE(&reader->variables);
    return error;
}

/* Linkers join embedded bitcode files, and pad them with zeros; Darwin's tools pad with newlines.
 */
static bool next_top_block(struct pk_bitstream *stream, struct pk_bit_block *block) {
    struct pk_bit_block file = {UINT64_MAX, 0, (uint64_t)stream->bytes.size * 8, .id_width = 2};
    struct pk_span rest = pk_span_from(stream->bytes, (size_t)(stream->at / 8));
    while (rest.size >= 4 &&
           (pk_span_starts_with(rest, MAGIC) || memcmp(rest.data, "\0\0\0", 4) == 0))
        rest = pk_span_from(rest, 4);
    if (rest.size < 8 && (!rest.size || !rest.data[0] || rest.data[0] == '\n'))
        return false;
    stream->at = file.end - (uint64_t)rest.size * 8;
    stream->failed |= pk_bits_next(stream, &file, block) != PK_BITS_BLOCK;
    PK_ARRAY_FREE(&file.own);
    return !stream->failed;
}

/* The modules that precede a table of names use it. Gives where the table ends, or 0. */
static uint64_t find_names(struct pk_bitstream *stream, struct pk_span *names) {
    for (struct pk_bit_block block; next_top_block(stream, &block);)
        if (block.id == BLOCK_NAMES) {
            pk_bits_enter(stream, &block);
            *names = pk_bits_next_record(stream, &block) ? stream->blob : pk_span_of("");
            pk_bits_leave(stream, &block);
            return block.end;
        }
    return 0;
}

static pk_error *read_file(struct pk_object *object, struct pk_names *subprograms,
                           struct pk_sink *strings) {
    struct pk_cursor in = pk_cursor_over(object->bytes, PK_LITTLE_ENDIAN);
    if (pk_span_starts_with(object->bytes, WRAPPER_MAGIC)) {
        pk_take_u64(&in);
        uint32_t offset = pk_take_u32(&in), size = pk_take_u32(&in);
        pk_cursor_seek(&in, offset);
        in = pk_take_section(&in, size);
        PK_TRY(pk_cursor_check(&in, "the wrapped bitcode"));
    }
    struct pk_bitstream stream = {pk_cursor_rest(&in)};
    uint64_t work_left = pk_saturating_multiply(object->bytes.size, PK_BITCODE_WORK_PER_BYTE);
    struct pk_span names = pk_span_of("");
    uint64_t names_end = 0;
    pk_error *error = NULL;
    for (struct pk_bit_block block; !error && next_top_block(&stream, &block);) {
        if (block.id == BLOCK_MODULE && names_end <= block.start)
            stream.failed |= !(names_end = find_names(&stream, &names));
        struct reader reader = {
            {object, &stream, .work_left = &work_left}, names, subprograms, strings};
        pk_bits_enter(&stream, &block);
        if (block.id == BLOCK_IDENTIFICATION)
            read_identification(object, &stream, &block);
        else if (block.id == BLOCK_MODULE)
            error = read_module(&reader, &block);
        pk_bits_leave(&stream, &block);
    }
    pk_bits_release(&stream);
    PK_TRY(error);
    PK_TRY_ALLOC(!stream.out_of_memory);
    return stream.failed || !names_end ? pk_object_damaged(object, "it is malformed or cut short")
                                       : NULL;
}

static pk_error *open_bitcode(struct pk_object *object) {
    object->type = PK_OBJECT_RELOCATABLE;
    object->order = PK_LITTLE_ENDIAN;
    object->pointer_size = 8;
    PK_TRY(pk_object_add_section(object, pk_span_of("code"), (struct pk_section){0}));
    return read_file(object, NULL, NULL);
}

/* Every module has some strings, and one with debug information has this one. */
static pk_error *load_debug_strings(struct pk_object *object) {
    static const char mark[] = "Debug Info Version";
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&object->buffers, (struct pk_sink){0}));
    struct pk_sink *strings = &object->buffers.items[object->buffers.count - 1];
    PK_TRY(read_file(object, NULL, strings));
    struct pk_section section = {.role = PK_SECTION_DEBUG_STRINGS,
                                 .stored = pk_sink_bytes(strings)};
    if (!section.stored.size ||
        !memmem(section.stored.data, section.stored.size, mark, sizeof mark))
        return NULL;
    return pk_object_add_section(object, pk_span_of("strings"), section);
}

static pk_error *list_described(struct pk_object *object, struct pk_names *names) {
    return read_file(object, names, NULL);
}

const struct pk_object_format pk_object_bitcode = {"LLVM bitcode", is_bitcode, open_bitcode,
                                                   .load_debug_strings = load_debug_strings,
                                                   .list_described = list_described};
