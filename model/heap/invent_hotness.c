#include "model/profile.h"

pk_error *pk_heap_invent_hotness(pk_profile *profile, bool (*make_cold)(void *arg), void *arg) {
    for (size_t i = 0; i < profile->heap.functions.count; i++) {
        struct pk_heap_function *function = &profile->heap.functions.items[i];
        for (size_t j = 0; j < function->allocations.count; j++) {
            struct pk_heap_allocation *allocation = &function->allocations.items[j];
            struct pk_heap_info info = pk_heap_info_of(allocation);
            bool cold = make_cold(arg);
            info.fields |= PK_HEAP_HOT_COLD_FIELDS;
            info.values[PK_HEAP_TOTAL_LIFETIME] = cold ? UINT64_MAX : 0;
            info.values[PK_HEAP_TOTAL_DENSITY] = cold ? 0 : UINT64_MAX;
            PK_TRY(pk_heap_pack_allocation(profile, allocation->stack, &info, allocation));
        }
    }
    return NULL;
}
