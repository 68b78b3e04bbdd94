#include "convert/steps.h"

pk_error *pk_step_invent_hotness(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_heap_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->heap);
    for (size_t i = 0; options.make_cold && i < profile->heap.functions.count; i++) {
        struct pk_heap_function *function = &profile->heap.functions.items[i];
        for (size_t j = 0; j < function->allocations.count; j++) {
            struct pk_heap_allocation *allocation = &function->allocations.items[j];
            struct pk_heap_info info = pk_heap_info_of(allocation);
            bool cold = options.make_cold(options.arg);
            info.fields |= PK_HEAP_HOT_COLD_FIELDS;
            info.values[PK_HEAP_TOTAL_LIFETIME] = cold ? UINT64_MAX : 0;
            info.values[PK_HEAP_TOTAL_DENSITY] = cold ? 0 : UINT64_MAX;
            PK_TRY(pk_heap_pack_allocation(profile, allocation->stack, &info, allocation));
        }
    }
    return NULL;
}
