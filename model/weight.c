#include "model/view.h"

static pk_error *weigh_view(const struct pk_view *view, struct pk_weights *out) {
    size_t count = view->profile->names.entries.count;
    PK_TRY_ALLOC(out->by_name = pk_allocate_zeroed(count, sizeof *out->by_name));
    bool *has_record = pk_allocate_zeroed(count, sizeof *has_record);
    PK_TRY_ALLOC(has_record);
    for (size_t index = 0; index < view->record_count; index++) {
        pk_name_id name = view->kind->name(view, index);
        out->functions += !has_record[name];
        has_record[name] = true;
        if (view->kind->weigh_copies) {
            view->kind->weigh_copies(view, index, out->by_name);
            continue;
        }
        struct pk_view_record record = view->kind->record(view, index);
        pk_weight_add(
            &out->by_name[name],
            (struct pk_weight){record.repeats ? 0 : record.total.whole, record.max.whole});
    }
    for (size_t id = 0; id < count; id++)
        out->total = pk_saturating_add(out->total, out->by_name[id].total);
    free(has_record);
    return NULL;
}

pk_error *pk_weigh(const pk_profile *profile, struct pk_weights *out) {
    struct pk_view view;
    *out = (struct pk_weights){0};
    PK_TRY(pk_view_open(profile, false, &view));
    out->part = view.part;
    pk_error *error = weigh_view(&view, out);
    pk_view_release(&view);
    return error;
}

pk_error *pk_profile_each_function(const pk_profile *profile, pk_function_visit *visit, void *arg) {
    struct pk_view view;
    PK_TRY(pk_view_open(profile, false, &view));
    for (size_t index = 0; view.part != PK_HEAP && index < view.record_count; index++) {
        struct pk_view_record record = view.kind->record(&view, index);
        visit(&(struct pk_function){.name = pk_view_name(&view, record.name),
                                    .index = index,
                                    .hash = record.has_hash ? record.hash : 0,
                                    .entry_count = record.entry.whole,
                                    .total = record.total.whole,
                                    .max = record.max.whole,
                                    .has_hash = record.has_hash,
                                    .has_entry_count = record.entry.form == PK_AMOUNT_WHOLE,
                                    .has_counts = record.total.form == PK_AMOUNT_WHOLE},
              arg);
    }
    pk_view_release(&view);
    return NULL;
}
