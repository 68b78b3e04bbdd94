/* Allocation contexts as a compiler judges them. */
#include "model/amount.h"
#include "model/profile.h"

#define COLD_DENSITY 0.05F           /* accesses per byte and second */
#define COLD_LIFETIME (200 * 1000.F) /* milliseconds */

/* What later runtimes would have summed, had every allocation been the average one. Like them, it
 * takes a lifetime to be at least a millisecond. */
uint64_t pk_heap_estimate_density(const struct pk_heap_allocation *allocation) {
    struct pk_heap_info info = pk_heap_info_of(allocation);
    double count = (double)info.values[PK_HEAP_ALLOCATIONS];
    double bytes = (double)PK_MAX(info.values[PK_HEAP_TOTAL_SIZE], 1);
    double lifetimes = PK_MAX((double)info.values[PK_HEAP_TOTAL_LIFETIME], PK_MAX(count, 1));
    double accesses = (double)info.values[PK_HEAP_TOTAL_ACCESSES];
    return pk_count_of(count * (100 * accesses / bytes) * (1000 * count / lifetimes));
}

/* In single precision, like clang, so that both agree at the thresholds. */
bool pk_heap_is_cold(const struct pk_heap_allocation *allocation) {
    float count = (float)pk_heap_value(allocation, PK_HEAP_ALLOCATIONS);
    return count > 0 &&
           (float)pk_heap_value(allocation, PK_HEAP_TOTAL_DENSITY) / count / 100 < COLD_DENSITY &&
           (float)pk_heap_value(allocation, PK_HEAP_TOTAL_LIFETIME) / count >= COLD_LIFETIME;
}

static void count_context(struct pk_heap_summary *out, const struct pk_heap_allocation *context) {
    bool cold = pk_heap_is_cold(context);
    uint64_t *largest = cold ? &out->max_cold_size : &out->max_warm_size;
    *largest = PK_MAX(*largest, pk_heap_value(context, PK_HEAP_TOTAL_SIZE));
    out->contexts++;
    out->cold_contexts += cold;
}

pk_error *pk_heap_summarize(const pk_profile *profile, struct pk_heap_summary *out) {
    const struct pk_heap *heap = &profile->heap;
    *out = (struct pk_heap_summary){.functions = heap->functions.count,
                                    .accessed_data = heap->accesses.count};
    for (size_t i = 0; i < heap->cold_data.count; i++)
        ++*(heap->cold_data.items[i].symbol == PK_NONE ? &out->cold_strings : &out->cold_symbols);
    bool *seen = pk_allocate_zeroed(heap->stacks.count + 1, sizeof *seen);
    PK_TRY_ALLOC(seen);
    for (size_t i = 0; i < heap->functions.count; i++)
        for (size_t j = 0; j < heap->functions.items[i].allocations.count; j++) {
            const struct pk_heap_allocation *context =
                &heap->functions.items[i].allocations.items[j];
            if (!seen[pk_heap_slot(context->stack)])
                count_context(out, context);
            seen[pk_heap_slot(context->stack)] = true;
        }
    free(seen);
    return NULL;
}
