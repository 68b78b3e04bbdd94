#include "formats/heap/raw.h"

#include "support/io/cursor.h"
#include "support/map.h"

#include <inttypes.h>

enum { NEWEST = 5, HEADER_SIZE = 48, BUILD_ID_ROOM = 32, SHORT_HISTOGRAMS_SINCE = 5 };

/* The fields that are neither sums nor bounds. */
enum {
    ALLOCATED_AT = 8,
    FREED_AT = 9,
    ALLOCATING_CPU = 13,
    FREEING_CPU = 14,
    OVERLAPS = 16,
    SAME_ALLOCATING_CPU = 17,
    SAME_FREEING_CPU = 18,
};

struct stack {
    uint64_t id;
    struct pk_span addresses;
};

typedef PK_MAP(struct stack) stack_table;

static pk_error *read_segments(struct pk_raw_heap *raw, struct pk_cursor in, unsigned version) {
    bool has_ids = version >= PK_RAW_HEAP_BUILD_IDS_SINCE;
    size_t count = pk_cursor_admit(&in, pk_take_u64(&in), 3 * sizeof(uint64_t) + BUILD_ID_ROOM);
    struct pk_raw_segment *segments = pk_arena_allocate(&raw->arena, count, sizeof *segments);
    PK_TRY_ALLOC(segments &&
                 PK_ARRAY_PUSH(&raw->dumps, (struct pk_raw_dump){version, segments, count}));
    for (size_t i = 0; i < count; i++) {
        segments[i].start = pk_take_u64(&in);
        segments[i].end = pk_take_u64(&in);
        segments[i].offset = pk_take_u64(&in);
        uint64_t size = has_ids ? pk_take_u64(&in) : 0;
        if (size > BUILD_ID_ROOM)
            return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(&in),
                                      "a build id has more than %d bytes", BUILD_ID_ROOM);
        segments[i].build_id =
            (struct pk_span){pk_take_bytes(&in, BUILD_ID_ROOM).data, (size_t)size};
    }
    return pk_cursor_check(&in, "the segments");
}

static pk_error *read_stacks(stack_table *stacks, struct pk_cursor in) {
    for (size_t left = pk_cursor_admit(&in, pk_take_u64(&in), 2 * sizeof(uint64_t)); left; left--) {
        uint64_t offset = pk_cursor_offset(&in);
        struct stack stack = {pk_take_u64(&in)};
        stack.addresses = pk_take_array(&in, pk_take_u64(&in), sizeof(uint64_t));
        PK_TRY(pk_cursor_check(&in, "the call stacks"));
        if (PK_MAP_FIND(stacks, stack.id) != PK_NONE)
            return pk_error_at_offset(PK_ERROR_MALFORMED, offset, "two call stacks have one id");
        PK_TRY_ALLOC(PK_MAP_ADD(stacks, stack));
    }
    return pk_cursor_check(&in, "the call stacks");
}

/* In its short form a count is 12 bits, under 4 that say how far to shift them. */
static pk_error *read_block(struct pk_raw_heap *raw, struct pk_cursor *in, unsigned version,
                            struct pk_raw_context *context) {
    uint64_t *values = context->info.values;
    context->info.fields = version == 1                             ? PK_HEAP_LLVM_15_FIELDS
                           : version < PK_RAW_HEAP_HISTOGRAMS_SINCE ? PK_HEAP_LLVM_16_FIELDS
                                                                    : PK_HEAP_ALL_FIELDS;
    for (unsigned id = 1; context->info.fields & PK_HEAP_BIT(id); id++)
        values[id] = pk_heap_fields[id].size == 8 ? pk_take_u64(in) : pk_take_u32(in);
    bool is_short = version >= SHORT_HISTOGRAMS_SINCE;
    size_t count = pk_cursor_admit(in, values[PK_HEAP_HISTOGRAM_SIZE], is_short ? 2 : 8);
    values[PK_HEAP_HISTOGRAM] = 0; /* it was a pointer in the process */
    PK_TRY_ALLOC(context->histogram = pk_arena_allocate(&raw->arena, count, sizeof(uint64_t)));
    for (size_t i = 0; i < count; i++) {
        uint64_t stored = is_short ? pk_take_u16(in) : pk_take_u64(in);
        context->histogram[i] = is_short ? (stored & 0xfff) << (stored >> 12) : stored;
    }
    return pk_cursor_check(in, "the measurements");
}

static void add_to(uint64_t *values, unsigned id, uint64_t more) {
    values[id] = PK_MIN(pk_saturating_add(values[id], more), pk_heap_field_limit(id));
}

/* As the runtime adds a later allocation to the earlier ones of its stack. */
static void add_up(struct pk_raw_context *sum, const struct pk_raw_context *later) {
    /* Each of these totals is followed by its minimum and its maximum. */
    static const unsigned totals[] = {PK_HEAP_TOTAL_ACCESSES, PK_HEAP_TOTAL_SIZE,
                                      PK_HEAP_TOTAL_LIFETIME, 20, PK_HEAP_TOTAL_DENSITY};
    static const unsigned latest[] = {ALLOCATED_AT, FREED_AT, ALLOCATING_CPU, FREEING_CPU};
    uint64_t *values = sum->info.values;
    const uint64_t *more = later->info.values;
    add_to(values, PK_HEAP_ALLOCATIONS, more[PK_HEAP_ALLOCATIONS]);
    for (const unsigned *id = totals; id < totals + PK_COUNT_OF(totals); id++) {
        add_to(values, *id, more[*id]);
        values[*id + 1] = PK_MIN(values[*id + 1], more[*id + 1]);
        values[*id + 2] = PK_MAX(values[*id + 2], more[*id + 2]);
    }
    add_to(values, OVERLAPS, more[ALLOCATED_AT] < values[FREED_AT]);
    add_to(values, SAME_ALLOCATING_CPU, more[ALLOCATING_CPU] == values[ALLOCATING_CPU]);
    add_to(values, SAME_FREEING_CPU, more[FREEING_CPU] == values[FREEING_CPU]);
    for (size_t i = 0; i < PK_COUNT_OF(latest); i++)
        values[latest[i]] = more[latest[i]];
    const uint64_t *shorter = later->histogram;
    uint64_t common = PK_MIN(values[PK_HEAP_HISTOGRAM_SIZE], more[PK_HEAP_HISTOGRAM_SIZE]);
    if (more[PK_HEAP_HISTOGRAM_SIZE] > common) {
        shorter = sum->histogram;
        sum->histogram = later->histogram;
        values[PK_HEAP_HISTOGRAM_SIZE] = more[PK_HEAP_HISTOGRAM_SIZE];
    }
    for (size_t i = 0; i < common; i++)
        sum->histogram[i] = pk_saturating_add(sum->histogram[i], shorter[i]);
}

static pk_error *add_context(struct pk_raw_heap *raw, const struct pk_raw_context *context) {
    uint64_t key = pk_mix(context->id, pk_hash_bytes(context->addresses));
    PK_EACH_CANDIDATE (at, &raw->by_id, key) {
        struct pk_raw_context *known = &raw->contexts.items[at];
        if (known->id == context->id && known->info.fields == context->info.fields &&
            pk_span_equal(known->addresses, context->addresses)) {
            add_up(known, context);
            return NULL;
        }
    }
    PK_TRY_ALLOC(pk_index_add(&raw->by_id, key, raw->contexts.count) &&
                 PK_ARRAY_PUSH(&raw->contexts, *context));
    return NULL;
}

static pk_error *read_blocks(struct pk_raw_heap *raw, struct pk_cursor in, unsigned version,
                             const stack_table *stacks) {
    for (size_t left = pk_cursor_admit(&in, pk_take_u64(&in), sizeof(uint64_t)); left; left--) {
        uint64_t offset = pk_cursor_offset(&in);
        struct pk_raw_context context = {pk_take_u64(&in), (uint32_t)raw->dumps.count - 1};
        PK_TRY(read_block(raw, &in, version, &context));
        uint32_t stack = PK_MAP_FIND(stacks, context.id);
        if (stack == PK_NONE)
            return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                      "the call stack %" PRIu64 " is missing", context.id);
        context.addresses = stacks->items[stack].addresses;
        if (context.addresses.size > PK_HEAP_MAX_DEPTH * sizeof(uint64_t))
            return pk_error_at_offset(PK_ERROR_LIMIT, offset,
                                      "a call stack has more than %d frames", PK_HEAP_MAX_DEPTH);
        PK_TRY(add_context(raw, &context));
    }
    return pk_cursor_check(&in, "the measurements");
}

static pk_error *read_dump(struct pk_raw_heap *raw, struct pk_cursor *in) {
    enum { SEGMENTS, BLOCKS, STACKS, END };
    uint64_t start = pk_cursor_offset(in), bounds[END + 1];
    bool has_magic = pk_span_is(pk_take_bytes(in, 8), PK_RAW_HEAP_MAGIC);
    uint64_t version = pk_take_u64(in);
    bounds[END] = pk_take_u64(in);
    for (int i = SEGMENTS; i < END; i++)
        bounds[i] = pk_take_u64(in);
    PK_TRY(pk_cursor_check(in, "the header"));
    if (!has_magic)
        return pk_error_at_offset(PK_ERROR_MALFORMED, start, "this is not the start of a dump");
    if (!version || version > NEWEST)
        return pk_error_at_offset(PK_ERROR_VERSION, start,
                                  "raw memprof version %" PRIu64 " is not among 1 to %d", version,
                                  NEWEST);
    if (bounds[SEGMENTS] != HEADER_SIZE || bounds[BLOCKS] < HEADER_SIZE ||
        bounds[STACKS] < bounds[BLOCKS] || bounds[END] < bounds[STACKS])
        return pk_error_at_offset(PK_ERROR_MALFORMED, start, "the sections are out of order");
    struct pk_cursor sections[END];
    for (int i = SEGMENTS; i < END; i++)
        sections[i] = pk_take_section(in, bounds[i + 1] - bounds[i]);
    PK_TRY(pk_cursor_check(in, "the dump"));
    PK_TRY(read_segments(raw, sections[SEGMENTS], (unsigned)version));
    stack_table stacks = {0};
    pk_error *error = read_stacks(&stacks, sections[STACKS]);
    if (!error)
        error = read_blocks(raw, sections[BLOCKS], (unsigned)version, &stacks);
    PK_MAP_FREE(&stacks);
    return error;
}

pk_error *pk_raw_heap_parse(struct pk_raw_heap *raw, struct pk_span bytes) {
    struct pk_cursor in = pk_cursor_over(bytes, PK_LITTLE_ENDIAN);
    do
        PK_TRY(read_dump(raw, &in));
    while (pk_cursor_left(&in));
    return NULL;
}

void pk_raw_heap_release(struct pk_raw_heap *raw) {
    PK_ARRAY_FREE(&raw->dumps);
    PK_ARRAY_FREE(&raw->contexts);
    pk_index_release(&raw->by_id);
    pk_arena_release(&raw->arena);
}
