/* The model's weights, as the checks use them. */
#include "validate/validation.h"

pk_error *pk_subject_weigh(struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    pk_error *error = pk_weigh(profile, &subject->whole);
    subject->weights = subject->whole.by_name;
    PK_TRY(error);
    for (size_t id = 0; id < profile->names.entries.count; id++) {
        struct pk_weight *weight = &subject->weights[id];
        /* Heap data is weighed in bytes, which say nothing of what ran. */
        if (subject->whole.part == PK_HEAP)
            *weight = (struct pk_weight){0};
        weight->total = pk_plausible_total(*weight);
        subject->total = pk_saturating_add(subject->total, weight->total);
    }
    return subject->summary.cutoff_count ? NULL : pk_profile_summary(profile, &subject->summary);
}
