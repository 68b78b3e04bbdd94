/* The model's weights, as the checks use them. */
#include "model/view.h"
#include "validate/checks/checks.h"

struct count_walk {
    pk_count_visit *visit;
    void *arg;
    uint32_t record;
};

static void visit_item(const struct pk_item *item, void *arg) {
    const struct count_walk *walk = arg;
    walk->visit(walk->record, item->frame, item->count.whole, walk->arg);
}

pk_error *pk_each_count(const pk_profile *profile, pk_count_visit *visit, void *arg) {
    struct pk_view view;
    PK_TRY(pk_view_open(profile, false, &view));
    for (struct count_walk walk = {visit, arg}; walk.record < view.record_count; walk.record++)
        view.kind->each_item(&view, walk.record, &(struct pk_item_walk){visit_item, &walk, true});
    pk_view_release(&view);
    return NULL;
}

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
