/* WebAssembly. Its data segments and custom sections are taken as sections. An object names its
 * segments and symbols in the custom section "linking", and a linked module in "name". */
#include "object/readers.h"

enum { SECTION_CUSTOM = 0, SECTION_IMPORTS = 2, SECTION_MEMORY = 5, SECTION_DATA = 11 };
/* The section that the functions are said to be in. */
enum { CODE = 1 };

struct module {
    struct pk_object *object;
    uint64_t imported_functions;
    size_t first_segment, segment_count; /* among the object's sections */
    struct pk_cursor linking, names;     /* `at` is NULL without that section */
};

static bool is_wasm(struct pk_span bytes) {
    return bytes.size >= 4 && memcmp(bytes.data, "\0asm", 4) == 0;
}

static struct pk_span take_name(struct pk_cursor *in) {
    return pk_take_bytes(in, pk_take_uleb(in));
}

static size_t take_count(struct pk_cursor *in) {
    return pk_cursor_admit(in, pk_take_uleb(in), 1);
}

static void take_limits(struct pk_cursor *in, struct pk_object *memory_of) {
    enum { HAS_MAXIMUM = 1, IS_64 = 4, HAS_PAGE_SIZE = 8 };
    uint8_t flags = pk_take_u8(in);
    for (int left = 1 + !!(flags & HAS_MAXIMUM) + !!(flags & HAS_PAGE_SIZE); left; left--)
        pk_take_uleb(in);
    if (memory_of && (flags & IS_64))
        memory_of->pointer_size = 8;
}

static void read_imports(struct module *module, struct pk_cursor *in) {
    enum { FUNCTION, TABLE, MEMORY };
    for (size_t left = take_count(in); left; left--) {
        take_name(in);
        take_name(in);
        uint8_t kind = pk_take_u8(in);
        module->imported_functions += kind == FUNCTION;
        if (kind != MEMORY)
            pk_take_uleb(in);
        if (kind == TABLE || kind == MEMORY)
            take_limits(in, kind == MEMORY ? module->object : NULL);
        else if (kind != FUNCTION)
            pk_take_uleb(in);
    }
}

/* A constant, to which a shared library may add a global. */
static uint64_t take_address(struct pk_cursor *in) {
    enum { END = 0x0b, GLOBAL = 0x23, CONSTANT_32 = 0x41, CONSTANT_64 = 0x42 };
    uint64_t address = 0;
    for (uint8_t operation; (operation = pk_take_u8(in)) != END && !pk_cursor_failed(in);)
        if (operation == GLOBAL)
            pk_take_uleb(in);
        else if (operation == CONSTANT_32 || operation == CONSTANT_64)
            address = pk_take_uleb(in);
    return address;
}

static pk_error *read_segments(struct module *module, struct pk_cursor *in) {
    enum { PASSIVE = 1, HAS_MEMORY = 2 };
    module->first_segment = module->object->section_count;
    module->segment_count = take_count(in);
    for (size_t i = 0; i < module->segment_count; i++) {
        uint64_t flags = pk_take_uleb(in);
        if (flags & HAS_MEMORY)
            pk_take_uleb(in);
        struct pk_section section = {.address = flags & PASSIVE ? 0 : take_address(in)};
        section.stored = take_name(in);
        section.size = section.stored.size;
        PK_TRY(pk_cursor_check(in, "a WebAssembly data segment"));
        PK_TRY(pk_object_add_section(module->object, pk_span_of(""), section));
    }
    return NULL;
}

/* Each tool is a name and a version, which other formats join by the word "version". */
static pk_error *read_producers(struct pk_object *object, struct pk_cursor *in) {
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&object->buffers, (struct pk_sink){0}));
    struct pk_sink *text = &object->buffers.items[object->buffers.count - 1];
    for (size_t fields = take_count(in); fields; fields--) {
        take_name(in);
        for (size_t tools = take_count(in); tools; tools--) {
            pk_put_span(text, take_name(in));
            pk_put_text(text, " version ");
            pk_put_span(text, take_name(in));
        }
    }
    PK_TRY(pk_sink_finish(text));
    return pk_object_add_section(
        object, pk_span_of("producers"),
        (struct pk_section){.role = PK_SECTION_PRODUCER, .stored = pk_sink_bytes(text)});
}

static pk_error *read_custom_section(struct module *module, struct pk_cursor *in) {
    struct pk_span name = take_name(in), content = pk_cursor_rest(in);
    if (pk_span_is(name, "linking"))
        module->linking = *in;
    else if (pk_span_is(name, "name"))
        module->names = *in;
    else if (pk_span_is(name, "build_id"))
        module->object->build_id = take_name(in);
    else if (pk_span_is(name, "producers"))
        return read_producers(module->object, in);
    return pk_object_add_section(module->object, name,
                                 (struct pk_section){.size = content.size, .stored = content});
}

static pk_error *name_segment(const struct module *module, uint64_t index, struct pk_span name) {
    if (index >= module->segment_count)
        return pk_object_damaged(module->object, "a name belongs to no data segment");
    struct pk_section *section = &module->object->sections[module->first_segment + index];
    PK_TRY_ALLOC(section->name = pk_arena_string(&module->object->arena, name));
    section->role = pk_section_role_of(section->name);
    return NULL;
}

static pk_error *read_symbol(const struct module *module, struct pk_cursor *in) {
    enum { FUNCTION = 0, DATA = 1, SECTION = 3 };
    enum { LOCAL = 0x2, UNDEFINED = 0x10, HAS_NAME = 0x40, ABSOLUTE = 0x200 };
    uint8_t kind = pk_take_u8(in);
    uint64_t flags = pk_take_uleb(in);
    bool is_defined = !(flags & UNDEFINED);
    if (kind != DATA)
        pk_take_uleb(in);
    struct pk_span name = pk_span_of("");
    if (kind == DATA || (kind != SECTION && (is_defined || (flags & HAS_NAME))))
        name = take_name(in);
    if (!is_defined || (kind != FUNCTION && kind != DATA))
        return NULL;
    struct pk_symbol symbol = {.section = CODE, .kind = PK_SYMBOL_FUNCTION};
    if (kind == DATA) {
        uint64_t segment = pk_take_uleb(in), offset = pk_take_uleb(in);
        pk_take_uleb(in);
        if ((flags & ABSOLUTE) || segment >= module->segment_count)
            return NULL;
        symbol = (struct pk_symbol){.section = (uint32_t)(module->first_segment + segment)};
        symbol.value = module->object->sections[symbol.section].address + offset;
    }
    symbol.is_local = flags & LOCAL;
    return pk_object_add_symbol(module->object, name, symbol);
}

static pk_error *read_linking(const struct module *module, struct pk_cursor all) {
    enum { SEGMENTS = 5, SYMBOLS = 8 };
    pk_take_uleb(&all); /* the version */
    while (pk_cursor_left(&all)) {
        uint8_t kind = pk_take_u8(&all);
        struct pk_cursor in = pk_take_section(&all, pk_take_uleb(&all));
        size_t count = kind == SEGMENTS || kind == SYMBOLS ? take_count(&in) : 0;
        for (size_t i = 0; i < count && !pk_cursor_failed(&in); i++) {
            PK_TRY(kind == SYMBOLS ? read_symbol(module, &in)
                                   : name_segment(module, i, take_name(&in)));
            for (int left = kind == SEGMENTS ? 2 : 0; left; left--)
                pk_take_uleb(&in); /* alignment and flags */
        }
        PK_TRY(pk_cursor_check(&in, "the WebAssembly section \"linking\""));
    }
    return NULL;
}

static pk_error *read_names(const struct module *module, struct pk_cursor all) {
    enum { FUNCTIONS = 1, SEGMENTS = 9 };
    while (pk_cursor_left(&all)) {
        uint8_t kind = pk_take_u8(&all);
        struct pk_cursor in = pk_take_section(&all, pk_take_uleb(&all));
        size_t count = kind == FUNCTIONS || kind == SEGMENTS ? take_count(&in) : 0;
        for (size_t i = 0; i < count && !pk_cursor_failed(&in); i++) {
            uint64_t index = pk_take_uleb(&in);
            struct pk_span name = take_name(&in);
            if (kind == SEGMENTS)
                PK_TRY(name_segment(module, index, name));
            else if (index >= module->imported_functions)
                PK_TRY(pk_object_add_symbol(
                    module->object, name,
                    (struct pk_symbol){.section = CODE, .kind = PK_SYMBOL_FUNCTION}));
        }
        PK_TRY(pk_cursor_check(&in, "the WebAssembly section \"name\""));
    }
    return NULL;
}

static pk_error *open_wasm(struct pk_object *object) {
    struct module module = {object};
    object->order = PK_LITTLE_ENDIAN;
    object->pointer_size = 4;
    struct pk_cursor file = pk_cursor_over(object->bytes, object->order);
    uint64_t version = pk_take_u64(&file) >> 32;
    PK_TRY(pk_cursor_check(&file, "the WebAssembly header"));
    if (version != 1)
        return pk_error_advise(
            pk_error_new(PK_ERROR_VERSION, "a WebAssembly component is not read, only a module"),
            "give its objects, or its core module");
    PK_TRY(pk_object_add_section(object, pk_span_of("code"), (struct pk_section){0}));
    while (pk_cursor_left(&file)) {
        uint8_t id = pk_take_u8(&file);
        struct pk_cursor in = pk_take_section(&file, pk_take_uleb(&file));
        if (id == SECTION_CUSTOM)
            PK_TRY(read_custom_section(&module, &in));
        else if (id == SECTION_DATA)
            PK_TRY(read_segments(&module, &in));
        else if (id == SECTION_IMPORTS)
            read_imports(&module, &in);
        else if (id == SECTION_MEMORY && take_count(&in))
            take_limits(&in, object);
        PK_TRY(pk_cursor_check(&in, "a WebAssembly section"));
    }
    if (module.linking.at) {
        object->type = PK_OBJECT_RELOCATABLE;
        return read_linking(&module, module.linking);
    }
    PK_TRY(module.names.at ? read_names(&module, module.names) : NULL);
    /* wasm-ld demangles the names of functions, after which no profile has them. */
    object->is_stripped = !object->symbol_count;
    for (size_t i = 0; i < object->symbol_count; i++)
        object->is_stripped |= strpbrk(object->symbols[i].name, "(:") != NULL;
    return NULL;
}

const struct pk_object_format pk_object_wasm = {"WebAssembly", is_wasm, open_wasm};
