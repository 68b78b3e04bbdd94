#include "formats/heap_tree.h"

/* Keys come in any order, so a record is held here until its name is certain to have been seen. */
struct call {
    uint32_t stack;
    size_t callees_end;
};

struct reader {
    pk_profile *profile;
    const struct pk_heap_words *words;
    const char *field_names[PK_HEAP_LAST_FIELD + 1];
    PK_ARRAY(uint32_t) frames;
    PK_ARRAY(struct pk_heap_allocation) allocations;
    PK_ARRAY(struct call) calls;
    PK_ARRAY(pk_name_id) callees;
    PK_ARRAY(struct pk_data_location) locations;
};

static void read_frame(struct pk_yaml *in, struct reader *reader) {
    enum { FUNCTION, LINE_OFFSET, COLUMN, INLINED };
    const char *const *keys = reader->words->frame;
    struct pk_heap_frame frame = {0};
    for (struct pk_yaml_map map =
             pk_yaml_map(in, keys, 1 << FUNCTION | 1 << LINE_OFFSET | 1 << COLUMN);
         pk_yaml_key(in, &map);)
        if (map.key == FUNCTION)
            frame.function = reader->words->read_function(in, &reader->profile->names);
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
    const char *const *keys = reader->words->allocation;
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
    const char *const *keys = reader->words->call;
    uint32_t stack = PK_NONE;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 1); pk_yaml_key(in, &map);) {
        if (map.key == 0) {
            stack = read_stack(in, reader);
            continue;
        }
        for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);) {
            pk_name_id callee = reader->words->read_function(in, &reader->profile->names);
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
    enum { NAME, ALLOCATIONS, CALLS };
    const char *const *keys = reader->words->function;
    pk_name_id name = PK_NONE;
    reader->allocations.count = reader->calls.count = reader->callees.count = 0;
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << NAME); pk_yaml_key(in, &map);)
        if (map.key == NAME)
            name = reader->words->read_function(in, &reader->profile->names);
        else
            for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
                (map.key == CALLS ? read_call : read_allocation)(in, reader);
    if (!pk_yaml_failed(in))
        pk_yaml_check(in, add_record(reader, name));
}

static pk_name_id read_symbol(struct pk_yaml *in, struct reader *reader) {
    return reader->words->read_symbol(in, &reader->profile->heap.strings);
}

static void read_location(struct pk_yaml *in, struct reader *reader) {
    const char *const *keys = reader->words->location;
    struct pk_data_location location = {.file = PK_NONE};
    for (struct pk_yaml_map map = pk_yaml_map(in, keys, 0); pk_yaml_key(in, &map);)
        if (map.key == 0)
            location.file = reader->words->read_file(in, &reader->profile->heap.strings);
        else
            location.line = pk_yaml_u32(in);
    if (location.file == PK_NONE)
        location.file = pk_names_add(&reader->profile->heap.strings, pk_span_of(""));
    pk_yaml_allocated(in, location.file != PK_NONE && PK_ARRAY_PUSH(&reader->locations, location));
}

static void read_access(struct pk_yaml *in, struct reader *reader) {
    enum { SYMBOL, HASH, COUNT, LOCATIONS };
    const char *const *keys = reader->words->access;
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
        pk_yaml_fail(in, map.line, "expected either '%s' or '%s'", keys[SYMBOL], keys[HASH]);
    struct pk_heap *heap = &reader->profile->heap;
    struct pk_data_access *access;
    if (pk_yaml_check(in, pk_heap_add_access(heap, key, count, &access)))
        for (size_t i = 0; i < reader->locations.count; i++)
            pk_yaml_check(in, pk_heap_add_location(heap, access, reader->locations.items[i]));
}

static void read_data(struct pk_yaml *in, struct reader *reader) {
    enum { RECORDS, COLD_SYMBOLS, COLD_HASHES };
    const char *const *keys = reader->words->data;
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

void pk_heap_tree_read(struct pk_yaml *in, const struct pk_heap_words *words, pk_profile *profile) {
    enum { FUNCTIONS, DATA, VERSION };
    struct reader reader = {.profile = profile, .words = words};
    for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++)
        reader.field_names[id - 1] =
            words->llvm_fields ? pk_heap_fields[id].llvm_name : pk_heap_fields[id].name;
    profile->kinds |= PK_HEAP;
    struct pk_yaml_map map = pk_yaml_map(in, words->top, 0);
    while (pk_yaml_key(in, &map))
        if (map.key == VERSION)
            profile->heap.version = (unsigned)pk_yaml_unsigned(in, PK_HEAP_NEWEST_VERSION);
        else if (map.key == DATA)
            read_data(in, &reader);
        else
            for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
                read_record(in, &reader);
    profile->heap.has_version = pk_yaml_saw(&map, VERSION);
    PK_ARRAY_FREE(&reader.frames);
    PK_ARRAY_FREE(&reader.allocations);
    PK_ARRAY_FREE(&reader.calls);
    PK_ARRAY_FREE(&reader.callees);
    PK_ARRAY_FREE(&reader.locations);
}
