#include "convert/steps.h"

static bool name_ran(const struct pk_record *record, void *ran) {
    return ((const bool *)ran)[record->name];
}

/* One record that ran keeps all the records of its name: llvm-cov would otherwise report the others
 * as mismatched. */
pk_error *pk_step_sparse(pk_profile *profile, const struct pk_conversion *conversion) {
    if (!conversion->options->sparse || !(profile->kinds & PK_COUNTERS))
        return NULL;
    bool *ran = pk_allocate_zeroed(profile->names.entries.count, sizeof *ran);
    PK_TRY_ALLOC(ran);
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        ran[record->name] = ran[record->name] || !pk_record_never_ran(&record->data);
    }
    pk_error *error = pk_counters_retain(profile, name_ran, ran);
    free(ran);
    return error;
}
