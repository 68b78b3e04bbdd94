#include "formats/heap/yaml.h"

#include "support/lines.h"
#include "support/yaml_reader.h"

/* Keys come in any order, so a record is held here until its GUID is certain to have been seen. */
struct call {
    uint32_t stack;
    size_t callees_end;
};

struct reader {
    pk_profile *profile;
    const char *field_names[PK_HEAP_LAST_FIELD + 1];
    PK_ARRAY(uint32_t) frames;
    PK_ARRAY(struct pk_heap_allocation) allocations;
    PK_ARRAY(struct call) calls;
    PK_ARRAY(pk_name_id) callees;
    PK_ARRAY(struct pk_data_location) locations;
};

/* Compilers look a function up without these suffixes. */
static struct pk_span function_key(struct pk_span name) {
    static const char *const suffixes[] = {".llvm.", ".part."};
    for (size_t i = 0; i < PK_COUNT_OF(suffixes); i++) {
        size_t end = name.size;
        while (end && name.data[end - 1] != '.')
            end--;
        if (pk_span_ends_with((struct pk_span){name.data, end}, suffixes[i]))
            name.size = end - strlen(suffixes[i]);
    }
    return name;
}

/* They look a variable up without any suffix but .__uniq.N. */
static struct pk_span symbol_key(struct pk_span name) {
    const char *unique = strstr(name.data, ".__uniq.");
    const char *dot = strchr(unique ? unique + strlen(".__uniq.") : name.data, '.');
    return dot && dot != name.data ? (struct pk_span){name.data, (size_t)(dot - name.data)} : name;
}

static pk_name_id read_function_name(struct pk_yaml *in, struct pk_names *names) {
    struct pk_span text = pk_yaml_text(in);
    uint64_t guid = 0;
    bool is_guid = strncasecmp(text.data, "0x", 2) == 0;
    if (is_guid ? !pk_parse_prefixed(text, &guid) : strspn(text.data, "0123456789") == text.size)
        pk_yaml_fail(in, pk_yaml_line(in),
                     "expected a function's name or a hexadecimal GUID such as 0x1f, found '%.*s'",
                     PK_SPAN_ARGS(text));
    pk_name_id id =
        is_guid ? pk_names_add_guid(names, guid) : pk_names_add(names, function_key(text));
    pk_yaml_allocated(in, id != PK_NONE);
    return id;
}

static pk_name_id add_string(struct pk_yaml *in, struct reader *reader, struct pk_span text) {
    pk_name_id id = pk_names_add(&reader->profile->heap.strings, text);
    pk_yaml_allocated(in, id != PK_NONE);
    return id;
}

static pk_name_id read_symbol(struct pk_yaml *in, struct reader *reader) {
    struct pk_span text = pk_yaml_text(in);
    if (!text.size)
        pk_yaml_fail(in, pk_yaml_line(in), "a symbol is empty");
    return add_string(in, reader, symbol_key(text));
}

static void read_frame(struct pk_yaml *in, struct reader *reader) {
    enum { FUNCTION, LINE_OFFSET, COLUMN, INLINED };
    static const char *const keys[] = {"Function", "LineOffset", "Column", "IsInlineFrame", NULL};
    struct pk_heap_frame frame = {0};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0xf); pk_yaml_key(in, &map);)
        if (map.key == FUNCTION)
            frame.function = read_function_name(in, &reader->profile->names);
        else if (map.key == INLINED)
            frame.inlined = pk_yaml_bool(in);
        else
            *(map.key == COLUMN ? &frame.column : &frame.line_offset) = pk_yaml_u32(in);
    uint32_t id;
    if (pk_yaml_check(in, pk_heap_add_frame(&reader->profile->heap, frame, &id)))
        pk_yaml_allocated(in, PK_ARRAY_PUSH(&reader->frames, id));
}

static uint32_t read_stack(struct pk_yaml *in, struct reader *reader) {
    reader->frames.count = 0;
    for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
        read_frame(in, reader);
    uint32_t stack;
    pk_yaml_check(in, pk_heap_add_stack(&reader->profile->heap, reader->frames.items,
                                        reader->frames.count, &stack));
    return stack;
}

static void read_info(struct pk_yaml *in, const struct reader *reader, struct pk_heap_info *info) {
    for (struct pk_yaml_map map = pk_yaml_map(in, reader->field_names, 0); pk_yaml_key(in, &map);) {
        unsigned id = map.key + 1;
        info->fields |= PK_HEAP_BIT(id);
        info->values[id] = pk_yaml_unsigned(in, pk_heap_field_limit(id));
    }
}

static void read_allocation(struct pk_yaml *in, struct reader *reader) {
    static const char *const keys[] = {"Callstack", "MemInfoBlock", NULL};
    uint32_t stack = PK_NONE;
    struct pk_heap_info info = {0};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 3); pk_yaml_key(in, &map);)
        if (map.key == 0)
            stack = read_stack(in, reader);
        else
            read_info(in, reader, &info);
    struct pk_heap_allocation allocation;
    if (pk_yaml_check(in, pk_heap_pack_allocation(reader->profile, stack, &info, &allocation)))
        pk_yaml_allocated(in, PK_ARRAY_PUSH(&reader->allocations, allocation));
}

static void read_call(struct pk_yaml *in, struct reader *reader) {
    static const char *const keys[] = {"Frames", "CalleeGuids", NULL};
    uint32_t stack = PK_NONE;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 1); pk_yaml_key(in, &map);) {
        if (map.key == 0) {
            stack = read_stack(in, reader);
            continue;
        }
        for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);) {
            pk_name_id callee = read_function_name(in, &reader->profile->names);
            pk_yaml_allocated(in, PK_ARRAY_PUSH(&reader->callees, callee));
        }
    }
    pk_yaml_allocated(in,
                      PK_ARRAY_PUSH(&reader->calls, (struct call){stack, reader->callees.count}));
}

static pk_error *add_record(struct reader *reader, pk_name_id name) {
    struct pk_heap *heap = &reader->profile->heap;
    struct pk_heap_function *function;
    PK_TRY(pk_heap_add_function(heap, name, &function));
    for (size_t i = 0; i < reader->allocations.count; i++)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&function->allocations, reader->allocations.items[i]));
    for (size_t i = 0, callee = 0, call; i < reader->calls.count; i++) {
        PK_TRY(pk_heap_add_call(heap, function, reader->calls.items[i].stack, 0, &call));
        for (; callee < reader->calls.items[i].callees_end; callee++)
            PK_TRY(pk_heap_add_callee(heap, function, call, reader->callees.items[callee]));
    }
    return NULL;
}

static void read_record(struct pk_yaml *in, struct reader *reader) {
    enum { GUID, ALLOCATIONS, CALLS };
    static const char *const keys[] = {"GUID", "AllocSites", "CallSites", NULL};
    pk_name_id name = PK_NONE;
    reader->allocations.count = reader->calls.count = reader->callees.count = 0;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << GUID); pk_yaml_key(in, &map);)
        if (map.key == GUID)
            name = read_function_name(in, &reader->profile->names);
        else
            for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
                (map.key == CALLS ? read_call : read_allocation)(in, reader);
    if (!pk_yaml_failed(in))
        pk_yaml_check(in, add_record(reader, name));
}

static void read_location(struct pk_yaml *in, struct reader *reader) {
    static const char *const keys[] = {"FileName", "Line", NULL};
    struct pk_data_location location = {.file = PK_NONE};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0); pk_yaml_key(in, &map);)
        if (map.key == 0)
            location.file = add_string(in, reader, pk_yaml_text(in));
        else
            location.line = pk_yaml_u32(in);
    if (location.file == PK_NONE)
        location.file = add_string(in, reader, pk_span_of(""));
    pk_yaml_allocated(in, PK_ARRAY_PUSH(&reader->locations, location));
}

static void read_access(struct pk_yaml *in, struct reader *reader) {
    enum { SYMBOL, HASH, COUNT, LOCATIONS };
    static const char *const keys[] = {"Symbol", "Hash", "AccessCount", "Locations", NULL};
    struct pk_data_key key = {.symbol = PK_NONE};
    uint64_t count = 0;
    reader->locations.count = 0;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << COUNT);
    while (pk_yaml_key(in, &map))
        if (map.key == SYMBOL)
            key.symbol = read_symbol(in, reader);
        else if (map.key == LOCATIONS)
            for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
                read_location(in, reader);
        else
            *(map.key == HASH ? &key.hash : &count) = pk_yaml_u64(in);
    if (pk_yaml_saw(&map, SYMBOL) == pk_yaml_saw(&map, HASH))
        pk_yaml_fail(in, map.line, "a sampled record needs either a Symbol or a Hash");
    struct pk_heap *heap = &reader->profile->heap;
    struct pk_data_access *access;
    if (pk_yaml_check(in, pk_heap_add_access(heap, key, count, &access)))
        for (size_t i = 0; i < reader->locations.count; i++)
            pk_yaml_check(in, pk_heap_add_location(heap, access, reader->locations.items[i]));
}

static void read_data(struct pk_yaml *in, struct reader *reader) {
    enum { RECORDS, COLD_SYMBOLS, COLD_HASHES };
    static const char *const keys[] = {"SampledRecords", "KnownColdSymbols", "KnownColdStrHashes",
                                       NULL};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0); pk_yaml_key(in, &map);)
        for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);) {
            if (map.key == RECORDS) {
                read_access(in, reader);
                continue;
            }
            struct pk_data_key key = map.key == COLD_SYMBOLS
                                         ? (struct pk_data_key){read_symbol(in, reader), 0}
                                         : (struct pk_data_key){PK_NONE, pk_yaml_u64(in)};
            pk_yaml_check(in, pk_heap_add_cold_data(&reader->profile->heap, key));
        }
}

static void read_document(struct pk_yaml *in, void *reader) {
    static const char *const keys[] = {"HeapProfileRecords", "DataAccessProfiles", NULL};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0); pk_yaml_key(in, &map);)
        if (map.key == 1)
            read_data(in, reader);
        else
            for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
                read_record(in, reader);
}

pk_error *pk_heap_yaml_read(const struct pk_reading *reading, pk_profile *profile) {
    struct reader reader = {.profile = profile};
    for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++)
        reader.field_names[id - 1] = pk_heap_fields[id].llvm_name;
    profile->kinds = PK_HEAP;
    pk_error *error = pk_yaml_read(reading->bytes, read_document, &reader);
    PK_ARRAY_FREE(&reader.frames);
    PK_ARRAY_FREE(&reader.allocations);
    PK_ARRAY_FREE(&reader.calls);
    PK_ARRAY_FREE(&reader.callees);
    PK_ARRAY_FREE(&reader.locations);
    return error;
}
