#include "formats/disk_table.h"
#include "formats/heap/data_access.h"
#include "formats/heap/section_layout.h"
#include "support/map.h"
#include "support/sort.h"

#include <inttypes.h>

/* Maps the ids in the file to those in the profile. */
typedef PK_MAP(struct pk_keyed) id_map;

struct reader {
    pk_profile *profile;
    unsigned version;
    uint64_t offsets[PK_HEAP_PARTS];
    uint8_t schema[PK_HEAP_LAST_FIELD];
    size_t field_count;
    uint32_t fields;

    id_map frame_ids, stack_ids; /* up to version 2 */
    PK_ARRAY(uint32_t) frames;   /* from version 3 */
    struct pk_span stack_array;
    uint32_t *stack_from; /* for each of its elements, the stack that starts with that frame */
    PK_ARRAY(uint32_t) path;
};

static pk_error *malformed(const struct pk_cursor *in, const char *cause) {
    return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in), "in the heap profile, %s",
                              cause);
}

static pk_error *map_add(const struct pk_cursor *in, id_map *map, uint64_t key, uint32_t id) {
    if (PK_MAP_FIND(map, key) != PK_NONE)
        return malformed(in, "an id is defined twice");
    PK_TRY_ALLOC(PK_MAP_ADD(map, (struct pk_keyed){key, id}));
    return NULL;
}

static pk_error *take_id(struct pk_cursor *in, const id_map *map, uint32_t *id) {
    uint32_t at = PK_MAP_FIND(map, pk_take_u64(in));
    PK_TRY(pk_cursor_check(in, "a heap record"));
    if (at == PK_NONE)
        return malformed(in, "a frame or a call stack is missing");
    *id = (uint32_t)map->items[at].value;
    return NULL;
}

static pk_error *read_header(struct pk_cursor *in, struct reader *reader) {
    enum { LEAST_OFFSET = 24 };
    struct pk_cursor ahead = *in;
    uint64_t first = pk_take_u64(&ahead);
    if (first < LEAST_OFFSET) {
        if (!pk_cursor_failed(&ahead) && (!first || first > PK_HEAP_NEWEST_VERSION))
            return pk_error_at_offset(PK_ERROR_VERSION, pk_cursor_offset(in),
                                      "memprof version %" PRIu64 " is not known", first);
        reader->version = (unsigned)first;
        *in = ahead;
    }
    for (const enum pk_heap_part *part = pk_heap_header_parts(reader->version); *part; part++)
        reader->offsets[*part] = pk_take_u64(in);
    if (reader->version == 4)
        pk_take_array(in, pk_take_u32(in), sizeof(uint64_t)); /* the summary is recomputed */
    for (size_t left = pk_cursor_admit(in, pk_take_u64(in), sizeof(uint64_t)); left; left--) {
        uint64_t id = pk_take_u64(in);
        if (!id || id > PK_HEAP_LAST_FIELD)
            return pk_error_at_offset(PK_ERROR_VERSION, pk_cursor_offset(in) - sizeof id,
                                      "heap field %" PRIu64 " is not known", id);
        if (reader->fields & PK_HEAP_BIT(id))
            return malformed(in, "the schema repeats a field");
        reader->fields |= PK_HEAP_BIT(id);
        reader->schema[reader->field_count++] = (uint8_t)id;
    }
    return pk_error_with_fault(pk_cursor_check(in, "the header of the heap profile"),
                               PK_FAULT_HEADER_CUT);
}

static pk_error *read_frame(struct pk_cursor *in, pk_profile *profile, uint32_t *id) {
    struct pk_heap_frame frame = {pk_names_add_guid(&profile->names, pk_take_u64(in))};
    PK_TRY_ALLOC(frame.function != PK_NONE);
    frame.line_offset = pk_take_u32(in);
    frame.column = pk_take_u32(in);
    frame.inlined = pk_take_u8(in);
    PK_TRY(pk_cursor_check(in, "a heap frame"));
    return pk_heap_add_frame(&profile->heap, frame, id);
}

static pk_error *read_frame_ids(struct pk_cursor *in, struct reader *reader, uint64_t stated,
                                uint32_t *stack) {
    size_t count = pk_cursor_admit(in, stated, sizeof(uint64_t));
    PK_TRY(pk_cursor_check(in, "a call stack"));
    reader->path.count = 0;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&reader->path, count));
    for (size_t i = 0; i < count; i++)
        PK_TRY(take_id(in, &reader->frame_ids, &reader->path.items[i]));
    return pk_heap_add_stack(&reader->profile->heap, reader->path.items, count, stack);
}

/* PK_NONE, which is -1, past the end. */
static uint32_t element(const struct reader *reader, uint64_t position) {
    return position < reader->stack_array.size / sizeof(uint32_t)
               ? pk_load_u32(reader->stack_array.data + position * sizeof(uint32_t),
                             PK_LITTLE_ENDIAN)
               : PK_NONE;
}

/* Stops at a tail that was read before, so that all stacks together take linear time. */
static pk_error *read_shared_stack(const struct pk_cursor *in, struct reader *reader,
                                   uint64_t position, uint32_t *stack) {
    struct pk_heap *heap = &reader->profile->heap;
    uint32_t left = element(reader, position);
    *stack = PK_NONE;
    reader->path.count = 0;
    for (; left && *stack == PK_NONE; left -= *stack == PK_NONE) {
        uint32_t frame = element(reader, ++position);
        if (frame > INT32_MAX)
            frame = element(reader, position += (uint32_t)-frame);
        if (frame >= reader->frames.count)
            return malformed(in, "a call stack leaves its array");
        *stack = reader->stack_from[position];
        PK_TRY_ALLOC(*stack != PK_NONE || PK_ARRAY_PUSH(&reader->path, (uint32_t)position));
    }
    if (pk_heap_depth(heap, *stack) != left)
        return malformed(in, "two call stacks disagree on the length of their shared part");
    while (reader->path.count) {
        uint32_t at = reader->path.items[--reader->path.count];
        uint32_t frame = element(reader, at);
        if (frame >= reader->frames.count)
            return malformed(in, "a call stack changed while it was read");
        PK_TRY(pk_heap_push_frame(heap, reader->frames.items[frame], stack));
        reader->stack_from[at] = *stack;
    }
    return NULL;
}

static pk_error *read_stack(struct pk_cursor *in, struct reader *reader, uint32_t *stack) {
    if (reader->version < 2)
        return read_frame_ids(in, reader, pk_take_u64(in), stack);
    if (reader->version == 2)
        return take_id(in, &reader->stack_ids, stack);
    uint32_t position = pk_take_u32(in);
    PK_TRY(pk_cursor_check(in, "a heap record"));
    return read_shared_stack(in, reader, position, stack);
}

/* After its hash, an item has the sizes of its key and its data, and then those. A stack leaves out
 * the size of its key. */
static pk_error *open_item(struct pk_cursor *in, uint64_t hash, bool is_stack,
                           struct pk_cursor *data) {
    uint64_t key_size = is_stack ? sizeof hash : pk_take_u64(in);
    uint64_t size = pk_take_u64(in), key = pk_take_u64(in);
    *data = pk_take_section(in, size);
    PK_TRY(pk_cursor_check(in, is_stack ? "a call stack" : "a heap table entry"));
    return key_size == sizeof key && key == hash ? NULL : malformed(data, "a key is damaged");
}

static pk_error *close_item(const struct pk_cursor *data) {
    PK_TRY(pk_cursor_check(data, "a heap table entry"));
    return pk_cursor_left(data) ? malformed(data, "an entry is longer than its content") : NULL;
}

static pk_error *read_frame_item(struct pk_cursor *in, uint64_t hash, void *arg) {
    struct reader *reader = arg;
    struct pk_cursor data;
    uint32_t frame = PK_NONE;
    PK_TRY(open_item(in, hash, false, &data));
    PK_TRY(read_frame(&data, reader->profile, &frame));
    PK_TRY(close_item(&data));
    return map_add(in, &reader->frame_ids, hash, frame);
}

static pk_error *read_stack_item(struct pk_cursor *in, uint64_t hash, void *arg) {
    struct reader *reader = arg;
    struct pk_cursor data;
    PK_TRY(open_item(in, hash, true, &data));
    uint32_t stack = PK_NONE;
    PK_TRY(read_frame_ids(&data, reader, pk_cursor_left(&data) / sizeof(uint64_t), &stack));
    PK_TRY(close_item(&data));
    return map_add(in, &reader->stack_ids, hash, stack);
}

static pk_error *read_allocation(struct pk_cursor *in, struct reader *reader,
                                 struct pk_heap_function *function) {
    uint32_t stack = PK_NONE;
    PK_TRY(read_stack(in, reader, &stack));
    struct pk_heap_info info = {.fields = reader->fields};
    for (size_t i = 0; i < reader->field_count; i++) {
        unsigned id = reader->schema[i];
        info.values[id] =
            pk_heap_fields[id].size == sizeof(uint64_t) ? pk_take_u64(in) : pk_take_u32(in);
    }
    return pk_heap_add_allocation(reader->profile, function, stack, &info);
}

static pk_error *read_call(struct pk_cursor *in, struct reader *reader,
                           struct pk_heap_function *function) {
    pk_profile *profile = reader->profile;
    uint32_t stack = PK_NONE;
    size_t call;
    PK_TRY(read_stack(in, reader, &stack));
    PK_TRY(pk_heap_add_call(&profile->heap, function, stack, 0, &call));
    uint64_t callees = reader->version == 4 ? pk_take_u64(in) : 0;
    for (size_t left = pk_cursor_admit(in, callees, sizeof(uint64_t)); left; left--) {
        pk_name_id callee = pk_names_add_guid(&profile->names, pk_take_u64(in));
        PK_TRY_ALLOC(callee != PK_NONE);
        PK_TRY(pk_heap_add_callee(&profile->heap, function, call, callee));
    }
    return NULL;
}

static pk_error *read_record_item(struct pk_cursor *in, uint64_t hash, void *arg) {
    struct reader *reader = arg;
    struct pk_cursor data;
    PK_TRY(open_item(in, hash, false, &data));
    pk_name_id name = pk_names_add_guid(&reader->profile->names, hash);
    PK_TRY_ALLOC(name != PK_NONE);
    struct pk_heap_function *function;
    PK_TRY(pk_heap_add_function(&reader->profile->heap, name, &function));
    for (size_t left = pk_cursor_admit(&data, pk_take_u64(&data), sizeof(uint32_t)); left; left--)
        PK_TRY(read_allocation(&data, reader, function));
    for (size_t left = pk_cursor_admit(&data, pk_take_u64(&data), sizeof(uint32_t)); left; left--)
        PK_TRY(read_call(&data, reader, function));
    return close_item(&data);
}

static pk_error *read_table(struct pk_cursor *in, struct reader *reader, enum pk_heap_part chains,
                            enum pk_heap_part table, pk_disk_item_reader *read) {
    pk_cursor_seek(in, reader->offsets[chains]);
    PK_TRY(pk_cursor_check(in, "the heap profile"));
    struct pk_stored_table stored;
    PK_TRY(pk_disk_table_open(in, reader->offsets[table], &stored));
    return pk_disk_table_read(&stored, read, reader);
}

static pk_error *read_tables(struct pk_cursor *in, struct reader *reader) {
    reader->offsets[PK_HEAP_RECORD_CHAINS] = pk_cursor_offset(in);
    PK_TRY(read_table(in, reader, PK_HEAP_FRAME_CHAINS, PK_HEAP_FRAME_TABLE, read_frame_item));
    if (reader->version == 2)
        PK_TRY(read_table(in, reader, PK_HEAP_STACKS, PK_HEAP_STACK_TABLE, read_stack_item));
    struct pk_cursor records = *in;
    return read_table(&records, reader, PK_HEAP_RECORD_CHAINS, PK_HEAP_RECORD_TABLE,
                      read_record_item);
}

static pk_error *read_arrays(struct pk_cursor *in, struct reader *reader) {
    uint64_t stacks = reader->offsets[PK_HEAP_STACKS];
    uint64_t records = reader->offsets[PK_HEAP_RECORD_CHAINS];
    if (stacks < pk_cursor_offset(in) || records < stacks || records - stacks > UINT32_MAX)
        return malformed(in, "the offsets in the header are out of order");
    struct pk_cursor frames = pk_take_section(in, stacks - pk_cursor_offset(in));
    reader->stack_array = pk_take_bytes(in, records - stacks);
    PK_TRY(pk_cursor_check(in, "the call stacks of the heap profile"));
    for (uint32_t frame = PK_NONE; pk_cursor_left(&frames);) {
        PK_TRY(read_frame(&frames, reader->profile, &frame));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&reader->frames, frame));
    }
    PK_TRY_ALLOC(reader->stack_from = pk_allocate(reader->stack_array.size, 1));
    memset(reader->stack_from, 0xff, reader->stack_array.size);
    PK_TRY(read_table(in, reader, PK_HEAP_RECORD_CHAINS, PK_HEAP_RECORD_TABLE, read_record_item));
    if (!reader->offsets[PK_HEAP_DATA_ACCESSES])
        return NULL;
    pk_cursor_seek(in, reader->offsets[PK_HEAP_DATA_ACCESSES]);
    return pk_data_access_read(in, &reader->profile->heap);
}

pk_error *pk_heap_section_read(struct pk_cursor *in, pk_profile *profile) {
    struct reader reader = {.profile = profile};
    PK_TRY(read_header(in, &reader));
    profile->kinds |= PK_HEAP;
    profile->heap.has_version = true;
    profile->heap.version = reader.version;
    pk_error *error = reader.version < 3 ? read_tables(in, &reader) : read_arrays(in, &reader);
    PK_MAP_FREE(&reader.frame_ids);
    PK_MAP_FREE(&reader.stack_ids);
    PK_ARRAY_FREE(&reader.frames);
    PK_ARRAY_FREE(&reader.path);
    free(reader.stack_from);
    return error;
}
