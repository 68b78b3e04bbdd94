/* Merging and comparing heap profiles. */
#include "model/profile.h"

/* All sums grow by one factor, the largest that fits, so that their averages stay. Compilers decide
 * by those. */
static void apply_weight(struct pk_heap_info *info, uint64_t weight) {
    for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++)
        if (pk_heap_fields[id].is_sum && info->values[id])
            weight = PK_MIN(weight, pk_heap_field_limit(id) / info->values[id]);
    for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++)
        if (pk_heap_fields[id].is_sum)
            info->values[id] *= weight;
}

/* Compilers decide by averages, so the other sums follow the number of allocations. */
static void scale_context(struct pk_heap_allocation *context, struct pk_ratio ratio) {
    uint64_t count = pk_heap_value(context, PK_HEAP_ALLOCATIONS);
    if (count) {
        uint64_t scaled = pk_scaled(count, ratio, pk_heap_field_limit(PK_HEAP_ALLOCATIONS));
        ratio = (struct pk_ratio){PK_MAX(scaled, 1), count};
    }
    uint64_t *value = context->values;
    for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++) {
        if (!(context->fields & PK_HEAP_BIT(id)))
            continue;
        if (pk_heap_fields[id].is_sum)
            *value = pk_scaled(*value, ratio, pk_heap_field_limit(id));
        value++;
    }
}

static pk_error *scale(pk_profile *profile, size_t index, struct pk_ratio ratio) {
    struct pk_heap_function *function = &profile->heap.functions.items[index];
    for (size_t i = 0; i < function->allocations.count; i++)
        scale_context(&function->allocations.items[i], ratio);
    return NULL;
}

static uint32_t mapped_stack(const uint32_t *stacks, uint32_t stack) {
    return stack == PK_NONE ? PK_NONE : stacks[stack];
}

static pk_error *merge_stacks(struct pk_heap *into, const struct pk_heap *from,
                              const pk_name_id *names, uint32_t *frames, uint32_t *stacks) {
    for (size_t i = 0; i < from->frames.count; i++) {
        struct pk_heap_frame frame = from->frames.items[i];
        frame.function = names[frame.function];
        PK_TRY(pk_heap_add_frame(into, frame, &frames[i]));
    }
    for (size_t i = 0; i < from->stacks.count; i++) {
        stacks[i] = mapped_stack(stacks, from->stacks.items[i].caller);
        PK_TRY(pk_heap_push_frame(into, frames[from->stacks.items[i].frame], &stacks[i]));
    }
    return NULL;
}

/* Contexts are listed, not added up: a compiler must see that one run found a context cold and
 * another did not. */
static pk_error *merge_function(pk_profile *into, const struct pk_heap_function *from,
                                const uint32_t *stacks, const struct pk_merge_step *step) {
    struct pk_heap_function *function;
    PK_TRY(pk_heap_add_function(&into->heap, step->names[from->name], &function));
    for (size_t i = 0; i < from->allocations.count; i++) {
        const struct pk_heap_allocation *allocation = &from->allocations.items[i];
        struct pk_heap_info info = pk_heap_info_of(allocation);
        if (step->weight > 1)
            apply_weight(&info, step->weight);
        PK_TRY(
            pk_heap_add_allocation(into, function, mapped_stack(stacks, allocation->stack), &info));
    }
    size_t known = function->calls.count, at;
    for (size_t i = 0; i < from->calls.count; i++) {
        const struct pk_heap_call *call = &from->calls.items[i];
        PK_TRY(
            pk_heap_add_call(&into->heap, function, mapped_stack(stacks, call->stack), known, &at));
        for (size_t j = 0; j < call->callees.count; j++)
            PK_TRY(
                pk_heap_add_callee(&into->heap, function, at, step->names[call->callees.items[j]]));
    }
    return NULL;
}

static bool map_string(struct pk_heap *into, const struct pk_heap *from, pk_name_id *id) {
    return *id == PK_NONE ||
           (*id = pk_names_add(&into->strings, pk_name_text(&from->strings, *id))) != PK_NONE;
}

static pk_error *merge_data(struct pk_heap *into, const struct pk_heap *from, uint64_t weight) {
    for (size_t i = 0; i < from->accesses.count; i++) {
        struct pk_data_access given = from->accesses.items[i], *access;
        PK_TRY_ALLOC(map_string(into, from, &given.key.symbol));
        PK_TRY(pk_heap_add_access(into, given.key, pk_saturating_multiply(given.count, weight),
                                  &access));
        for (size_t j = 0; j < given.locations.count; j++) {
            struct pk_data_location location = given.locations.items[j];
            PK_TRY_ALLOC(map_string(into, from, &location.file));
            PK_TRY(pk_heap_add_location(into, access, location));
        }
    }
    for (size_t i = 0; i < from->cold_data.count; i++) {
        struct pk_data_key key = from->cold_data.items[i];
        PK_TRY_ALLOC(map_string(into, from, &key.symbol));
        PK_TRY(pk_heap_add_cold_data(into, key));
    }
    return NULL;
}

static pk_error *merge(pk_profile *into, const pk_profile *from, const struct pk_merge_step *step) {
    const struct pk_heap *heap = &from->heap;
    into->heap.has_version |= heap->has_version;
    into->heap.version = PK_MAX(into->heap.version, heap->version);
    uint32_t *frames = pk_allocate(heap->frames.count + heap->stacks.count, sizeof *frames);
    PK_TRY_ALLOC(frames);
    uint32_t *stacks = frames + heap->frames.count;
    pk_error *error = merge_stacks(&into->heap, heap, step->names, frames, stacks);
    for (size_t i = 0; !error && i < heap->functions.count; i++)
        error = merge_function(into, &heap->functions.items[i], stacks, step);
    free(frames);
    return error ? error : merge_data(&into->heap, heap, step->weight);
}

#define DIGEST(...)                                                                                \
    pk_hash_bytes((struct pk_span){(const char *)(const uint64_t[]){__VA_ARGS__},                  \
                                   sizeof((const uint64_t[]){__VA_ARGS__})})

/* `stacks` holds the digest of each stack, after that of the empty one. */
static uint64_t function_digest(const pk_profile *profile, const struct pk_heap_function *function,
                                const uint64_t *stacks) {
    uint64_t allocations = 0, calls = 0;
    for (size_t i = 0; i < function->allocations.count; i++) {
        const struct pk_heap_allocation *allocation = &function->allocations.items[i];
        struct pk_heap_info info = pk_heap_info_of(allocation);
        info.values[PK_HEAP_TOTAL_DENSITY] = pk_heap_value(allocation, PK_HEAP_TOTAL_DENSITY);
        info.values[0] = stacks[pk_heap_slot(allocation->stack)];
        allocations += pk_hash_bytes((struct pk_span){(char *)info.values, sizeof info.values});
    }
    for (size_t i = 0; i < function->calls.count; i++) {
        const struct pk_heap_call *call = &function->calls.items[i];
        uint64_t callees = 0;
        for (size_t j = 0; j < call->callees.count; j++)
            callees += DIGEST(pk_name_guid(&profile->names, call->callees.items[j]));
        calls += DIGEST(stacks[pk_heap_slot(call->stack)], callees);
    }
    return DIGEST(pk_name_guid(&profile->names, function->name), allocations, calls);
}

static uint64_t string_digest(const struct pk_heap *heap, pk_name_id id) {
    return id == PK_NONE ? 0 : pk_hash_bytes(pk_name_text(&heap->strings, id));
}

static uint64_t data_digest(const struct pk_heap *heap) {
    uint64_t sum = 0;
    for (size_t i = 0; i < heap->accesses.count; i++) {
        const struct pk_data_access *access = &heap->accesses.items[i];
        uint64_t locations = 0;
        for (size_t j = 0; j < access->locations.count; j++)
            locations += DIGEST(string_digest(heap, access->locations.items[j].file),
                                access->locations.items[j].line);
        sum += DIGEST(string_digest(heap, access->key.symbol), access->key.hash, access->count,
                      locations);
    }
    for (size_t i = 0; i < heap->cold_data.count; i++)
        sum += DIGEST(string_digest(heap, heap->cold_data.items[i].symbol),
                      heap->cold_data.items[i].hash);
    return sum;
}

/* Lists are summed, so that their order plays no part. */
static pk_error *content_digest(const pk_profile *profile, uint64_t *sum) {
    const struct pk_heap *heap = &profile->heap;
    uint64_t *stacks = pk_allocate_zeroed(heap->stacks.count + 1, sizeof *stacks);
    PK_TRY_ALLOC(stacks);
    for (size_t i = 0; i < heap->stacks.count; i++) {
        struct pk_heap_frame frame = heap->frames.items[heap->stacks.items[i].frame];
        stacks[i + 1] = DIGEST(stacks[pk_heap_slot(heap->stacks.items[i].caller)],
                               pk_name_guid(&profile->names, frame.function), frame.line_offset,
                               frame.column, frame.inlined);
    }
    *sum = data_digest(heap);
    for (size_t i = 0; i < heap->functions.count; i++)
        *sum += function_digest(profile, &heap->functions.items[i], stacks);
    free(stacks);
    return NULL;
}

static pk_error *equal(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                       bool *same) {
    (void)names;
    uint64_t first = 0, second = 0;
    PK_TRY(content_digest(a, &first));
    PK_TRY(content_digest(b, &second));
    *same = first == second;
    return NULL;
}

/* Those that would read back as something else if they were left out. */
static uint32_t needed_fields(const struct pk_heap_allocation *allocation) {
    uint32_t fields = 0;
    const uint64_t *value = allocation->values;
    for (uint32_t rest = allocation->fields; rest; rest &= rest - 1)
        fields |= *value++ ? rest & -rest : 0;
    uint32_t zero_density = allocation->fields & ~fields & PK_HEAP_BIT(PK_HEAP_TOTAL_DENSITY);
    if (zero_density && pk_heap_estimate_density(allocation))
        fields |= zero_density;
    return fields;
}

static uint64_t uses(const pk_profile *profile) {
    const struct pk_heap *heap = &profile->heap;
    uint64_t used = heap->functions.count ? PK_USES_HEAP : 0;
    uint32_t fields = 0;
    for (size_t i = 0; i < heap->functions.count; i++) {
        const struct pk_heap_function *function = &heap->functions.items[i];
        for (size_t j = 0; j < function->allocations.count; j++)
            fields |= needed_fields(&function->allocations.items[j]);
        for (size_t j = 0; j < function->calls.count; j++)
            used |= function->calls.items[j].callees.count ? PK_USES_HEAP_CALLEES : 0;
    }
    used |= fields & ~PK_HEAP_HOT_COLD_FIELDS ? PK_USES_HEAP_DETAIL : 0;
    used |= fields & PK_HEAP_LLVM_16_FIELDS & ~PK_HEAP_LLVM_15_FIELDS ? PK_USES_HEAP_DENSITY : 0;
    used |= fields & ~PK_HEAP_LLVM_16_FIELDS ? PK_USES_HEAP_HISTOGRAM : 0;
    return used | (pk_heap_has_data(heap) ? PK_USES_DATA_ACCESSES : 0);
}

static const struct pk_feature features[] = {
    {PK_USES_HEAP, "heap profiles", PK_DATA},
    {PK_USES_HEAP_DETAIL, "heap measurements besides the four that compilers read", PK_DATA},
    {PK_USES_HEAP_DENSITY, "the access densities of a heap profile", PK_DATA},
    {PK_USES_HEAP_HISTOGRAM, "the histogram fields of a heap profile", PK_DATA},
    {PK_USES_HEAP_CALLEES, "the callees in a heap profile (memprof version 4 does)", PK_DATA},
    {PK_USES_DATA_ACCESSES, "data access profiles (memprof version 4 does)", PK_DATA},
};

const struct pk_kind pk_kind_heap = {
    .bit = PK_HEAP,
    .name = "heap",
    .accompanies = PK_COUNTERS,
    .view = &pk_view_heap,
    .merge = merge,
    .retain = pk_heap_retain,
    .scale = scale,
    .equal = equal,
    .features = features,
    .feature_count = PK_COUNT_OF(features),
    .uses = uses,
    .release = pk_heap_release,
};
