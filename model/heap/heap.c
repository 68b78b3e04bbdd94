/* Building the heap part of a profile. */
#include "model/profile.h"

const struct pk_heap_field pk_heap_fields[PK_HEAP_LAST_FIELD + 1] = {
    {0},
    {"count", "AllocCount", 4, true},
    {"total-accesses", "TotalAccessCount", 8, true},
    {"min-accesses", "MinAccessCount", 8},
    {"max-accesses", "MaxAccessCount", 8},
    {"total-size", "TotalSize", 8, true},
    {"min-size", "MinSize", 4},
    {"max-size", "MaxSize", 4},
    {"allocated-at", "AllocTimestamp", 4},
    {"freed-at", "DeallocTimestamp", 4},
    {"total-lifetime", "TotalLifetime", 8, true},
    {"min-lifetime", "MinLifetime", 4},
    {"max-lifetime", "MaxLifetime", 4},
    {"allocating-cpu", "AllocCpuId", 4},
    {"freeing-cpu", "DeallocCpuId", 4},
    {"migrations", "NumMigratedCpu", 4, true},
    {"lifetime-overlaps", "NumLifetimeOverlaps", 4, true},
    {"same-allocating-cpu", "NumSameAllocCpu", 4, true},
    {"same-freeing-cpu", "NumSameDeallocCpu", 4, true},
    {"data-type", "DataTypeId", 8},
    {"total-density", "TotalAccessDensity", 8, true},
    {"min-density", "MinAccessDensity", 4},
    {"max-density", "MaxAccessDensity", 4},
    {"total-lifetime-density", "TotalLifetimeAccessDensity", 8, true},
    {"min-lifetime-density", "MinLifetimeAccessDensity", 4},
    {"max-lifetime-density", "MaxLifetimeAccessDensity", 4},
    {"histogram-size", "AccessHistogramSize", 4},
    {"histogram", "AccessHistogram", 8},
};

enum list { FRAMES, STACKS, FUNCTIONS, CALLS, CALLEES, ACCESSES, LOCATIONS, COLD_DATA };

static uint64_t key_of(enum list list, uint64_t first, uint64_t second) {
    return pk_mix(pk_mix(first, second), list);
}

static uint64_t pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

/* Leaves in `at` the position of the item of `list` for which `matches` holds, and appends the last
 * argument if there is none. It returns an error from the function that uses it. */
#define INTERN(heap, list, key, at, matches, ...)                                                  \
    do {                                                                                           \
        uint64_t interned_key = (key);                                                             \
        bool is_known = false;                                                                     \
        PK_EACH_CANDIDATE (found, &(heap)->positions, interned_key)                                \
            if ((is_known = ((at) = found) < (list).count && (matches)))                           \
                break;                                                                             \
        (at) = is_known ? (at) : (uint32_t)(list).count;                                           \
        PK_TRY_ALLOC(is_known || (PK_ARRAY_PUSH(&(list), __VA_ARGS__) &&                           \
                                  pk_index_add(&(heap)->positions, interned_key, at)));            \
    } while (0)

static bool same_frame(struct pk_heap_frame a, struct pk_heap_frame b) {
    return a.function == b.function && a.line_offset == b.line_offset && a.column == b.column &&
           a.inlined == b.inlined;
}

pk_error *pk_heap_add_frame(struct pk_heap *heap, struct pk_heap_frame frame, uint32_t *id) {
    uint64_t key =
        key_of(FRAMES, pair(frame.function, frame.inlined), pair(frame.line_offset, frame.column));
    INTERN(heap, heap->frames, key, *id, same_frame(heap->frames.items[*id], frame), frame);
    return NULL;
}

pk_error *pk_heap_push_frame(struct pk_heap *heap, uint32_t frame, uint32_t *stack) {
    struct pk_heap_stack top = {frame, *stack, pk_heap_depth(heap, *stack) + 1};
    if (top.depth > PK_HEAP_MAX_DEPTH)
        return pk_error_new(PK_ERROR_LIMIT, "a call stack has more than %d frames",
                            PK_HEAP_MAX_DEPTH);
    INTERN(heap, heap->stacks, key_of(STACKS, frame, top.caller), *stack,
           heap->stacks.items[*stack].frame == frame &&
               heap->stacks.items[*stack].caller == top.caller,
           top);
    return NULL;
}

pk_error *pk_heap_add_stack(struct pk_heap *heap, const uint32_t *frames, size_t count,
                            uint32_t *stack) {
    *stack = PK_NONE;
    while (count)
        PK_TRY(pk_heap_push_frame(heap, frames[--count], stack));
    return NULL;
}

pk_error *pk_heap_add_function(struct pk_heap *heap, pk_name_id name,
                               struct pk_heap_function **function) {
    uint32_t at;
    INTERN(heap, heap->functions, key_of(FUNCTIONS, name, 0), at,
           heap->functions.items[at].name == name, (struct pk_heap_function){.name = name});
    *function = &heap->functions.items[at];
    return NULL;
}

pk_error *pk_heap_pack_allocation(pk_profile *profile, uint32_t stack,
                                  const struct pk_heap_info *info, struct pk_heap_allocation *out) {
    uint64_t *values = pk_arena_allocate(&profile->arena, (size_t)__builtin_popcount(info->fields),
                                         sizeof *values);
    PK_TRY_ALLOC(values);
    *out = (struct pk_heap_allocation){stack, info->fields, values};
    for (uint32_t rest = info->fields; rest; rest &= rest - 1)
        *values++ = info->values[__builtin_ctz(rest)];
    profile->heap.fields |= info->fields;
    return NULL;
}

pk_error *pk_heap_add_allocation(pk_profile *profile, struct pk_heap_function *function,
                                 uint32_t stack, const struct pk_heap_info *info) {
    struct pk_heap_allocation allocation;
    PK_TRY(pk_heap_pack_allocation(profile, stack, info, &allocation));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&function->allocations, allocation));
    return NULL;
}

struct pk_heap_info pk_heap_info_of(const struct pk_heap_allocation *allocation) {
    struct pk_heap_info info = {.fields = allocation->fields};
    const uint64_t *values = allocation->values;
    for (uint32_t rest = info.fields; rest; rest &= rest - 1)
        info.values[__builtin_ctz(rest)] = *values++;
    return info;
}

pk_error *pk_heap_add_call(struct pk_heap *heap, struct pk_heap_function *function, uint32_t stack,
                           size_t known, size_t *call) {
    size_t end = function->calls.count;
    uint32_t at;
    INTERN(heap, function->calls, key_of(CALLS, function->name, stack), at,
           function->calls.items[at].stack == stack, (struct pk_heap_call){.stack = stack});
    *call = at < known ? at : end;
    if (at >= known && at < end)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&function->calls, (struct pk_heap_call){.stack = stack}));
    return NULL;
}

pk_error *pk_heap_add_callee(struct pk_heap *heap, struct pk_heap_function *function, size_t call,
                             pk_name_id callee) {
    struct pk_heap_call *site = &function->calls.items[call];
    uint64_t key = key_of(CALLEES, pair(function->name, callee), call);
    uint32_t at;
    INTERN(heap, site->callees, key, at, site->callees.items[at] == callee, callee);
    return NULL;
}

static bool same_data(struct pk_data_key a, struct pk_data_key b) {
    return a.symbol == b.symbol && a.hash == b.hash;
}

static pk_error *check_data(const struct pk_heap *heap, struct pk_data_key data) {
    if (data.symbol != PK_NONE && !pk_name_text(&heap->strings, data.symbol).size)
        return pk_error_new(PK_ERROR_MALFORMED, "a symbol is empty");
    return NULL;
}

pk_error *pk_heap_add_access(struct pk_heap *heap, struct pk_data_key data, uint64_t count,
                             struct pk_data_access **access) {
    PK_TRY(check_data(heap, data));
    uint32_t at;
    INTERN(heap, heap->accesses, key_of(ACCESSES, data.hash, data.symbol), at,
           same_data(heap->accesses.items[at].key, data), (struct pk_data_access){.key = data});
    *access = &heap->accesses.items[at];
    (*access)->count = pk_saturating_add((*access)->count, count);
    return NULL;
}

pk_error *pk_heap_add_location(struct pk_heap *heap, struct pk_data_access *access,
                               struct pk_data_location location) {
    uint64_t key = key_of(LOCATIONS, pair(location.file, location.line),
                          (uint64_t)(access - heap->accesses.items));
    uint32_t at;
    INTERN(heap, access->locations, key, at,
           access->locations.items[at].file == location.file &&
               access->locations.items[at].line == location.line,
           location);
    return NULL;
}

pk_error *pk_heap_add_cold_data(struct pk_heap *heap, struct pk_data_key data) {
    PK_TRY(check_data(heap, data));
    uint32_t at;
    INTERN(heap, heap->cold_data, key_of(COLD_DATA, data.hash, data.symbol), at,
           same_data(heap->cold_data.items[at], data), data);
    return NULL;
}

static void release_function(struct pk_heap_function *function) {
    for (size_t i = 0; i < function->calls.count; i++)
        PK_ARRAY_FREE(&function->calls.items[i].callees);
    PK_ARRAY_FREE(&function->calls);
    PK_ARRAY_FREE(&function->allocations);
}

/* The old positions stay in the index, where they fail their check. */
pk_error *pk_heap_retain(pk_profile *profile, pk_name_test *test, void *arg) {
    struct pk_heap *heap = &profile->heap;
    size_t kept = 0;
    bool sound = true;
    for (size_t i = 0; i < heap->functions.count; i++) {
        struct pk_heap_function function = heap->functions.items[i];
        struct pk_name name = pk_name_of(&profile->names, function.name);
        if (!test(&name, arg)) {
            release_function(&function);
            continue;
        }
        if (kept != i)
            sound &= pk_index_add(&heap->positions, key_of(FUNCTIONS, function.name, 0), kept);
        heap->functions.items[kept++] = function;
    }
    heap->functions.count = kept;
    return sound ? NULL : pk_error_no_memory();
}

void pk_heap_release(pk_profile *profile) {
    struct pk_heap *heap = &profile->heap;
    for (size_t i = 0; i < heap->functions.count; i++)
        release_function(&heap->functions.items[i]);
    for (size_t i = 0; i < heap->accesses.count; i++)
        PK_ARRAY_FREE(&heap->accesses.items[i].locations);
    PK_ARRAY_FREE(&heap->frames);
    PK_ARRAY_FREE(&heap->stacks);
    PK_ARRAY_FREE(&heap->functions);
    PK_ARRAY_FREE(&heap->accesses);
    PK_ARRAY_FREE(&heap->cold_data);
    pk_names_release(&heap->strings);
    pk_index_release(&heap->positions);
}
