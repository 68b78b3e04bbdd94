/* After the last merge: leaves one record for each name and hash, and reports what was lost. */
#include "model/profile.h"

#include <inttypes.h>

static bool has_values(const struct pk_record_data *data, unsigned first_kind, unsigned end_kind) {
    for (size_t i = pk_sites_before(data, first_kind); i < pk_sites_before(data, end_kind); i++)
        if (data->sites[i].count)
            return true;
    return false;
}

static bool holds_nothing(const struct pk_record_data *data) {
    return pk_record_never_ran(data) && !has_values(data, 0, PK_VALUE_KIND_COUNT);
}

static pk_error *conflict(const pk_profile *profile, const struct pk_record *kept,
                          const struct pk_record *conflicting, enum pk_fault fault,
                          const char *what, uint32_t conflicting_size, uint32_t kept_size,
                          const struct pk_merge_step *step) {
    const char *other = kept->origin ? kept->origin : "an earlier record";
    pk_error *loss =
        conflicting_size == kept_size
            ? pk_error_new(PK_ERROR_LOSSY,
                           "a pseudo count and real counts, here and in %s, cannot be added", other)
            : pk_error_new(PK_ERROR_LOSSY,
                           "it has %" PRIu32 " %s here and %" PRIu32 " in %s under the same hash, "
                           "so they cannot be added",
                           conflicting_size, what, kept_size, other);
    pk_error_in_function(pk_error_in_file(loss, conflicting->origin),
                         pk_name_text(&profile->names, kept->name));
    pk_error_advise(loss, "they come from different builds; accept the loss to keep the first");
    return pk_accept_loss(pk_error_with_fault(loss, fault), step->lossy, step->listener);
}

/* Adds whatever of `conflicting` has the shape of `kept`. */
static pk_error *absorb(pk_profile *profile, struct pk_record *kept,
                        const struct pk_record *conflicting, const struct pk_merge_step *step) {
    const struct pk_record_data *ours = &kept->data, *theirs = &conflicting->data;
    if (ours->counter_count != theirs->counter_count || pk_record_is_pseudo(ours) ||
        pk_record_is_pseudo(theirs))
        return conflict(profile, kept, conflicting, PK_FAULT_COUNTER_COUNT_CONFLICT, "counters",
                        theirs->counter_count, ours->counter_count, step);
    pk_record_add_counts(kept, theirs->counts, 1);
    if (ours->uniformity_size == theirs->uniformity_size)
        pk_record_add_uniformity(kept, theirs->uniformity);
    else
        kept->data.uniformity_size = 0;
    if (ours->bitmap_size != theirs->bitmap_size)
        return conflict(profile, kept, conflicting, PK_FAULT_BITMAP_SIZE_CONFLICT, "bitmap bytes",
                        theirs->bitmap_size, ours->bitmap_size, step);
    pk_record_add_bitmap(kept, theirs->bitmap);
    kept->seen = true;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        if (ours->site_counts[kind] == theirs->site_counts[kind])
            PK_TRY_ALLOC(pk_record_add_sites(profile, kept, theirs, kind, 1));
        else
            PK_TRY(conflict(profile, kept, conflicting, PK_FAULT_SITE_COUNT_CONFLICT, "value sites",
                            theirs->site_counts[kind], ours->site_counts[kind], step));
    }
    return NULL;
}

static bool is_live(const struct pk_record *record, void *arg) {
    (void)arg;
    return record->name != PK_NONE;
}

static pk_error *resolve_conflicts(pk_profile *profile, const struct pk_merge_step *step) {
    struct pk_counters *counters = &profile->counters;
    for (uint32_t id = 0; id < counters->records.count; id++) {
        struct pk_record *conflicting = &counters->records.items[id];
        struct pk_record *kept = &counters->records.items[pk_counters_first_with_key(counters, id)];
        if (kept == conflicting)
            continue;
        bool conflicting_is_idle = holds_nothing(&conflicting->data),
             kept_is_idle = holds_nothing(&kept->data);
        /* Dropping a record that never ran loses nothing, so it is a warning and not an error. */
        if ((!conflicting_is_idle && !kept_is_idle) ||
            (step->lossy && kept->data.counter_count != conflicting->data.counter_count))
            PK_TRY(absorb(profile, kept, conflicting, step));
        if (kept_is_idle && !conflicting_is_idle)
            *kept = *conflicting;
        conflicting->name = PK_NONE;
    }
    return pk_counters_retain(profile, is_live, NULL);
}

/* The first input is taken over whole, so its traces have not met the limits yet. */
static pk_error *limit_traces(struct pk_counters *counters, const struct pk_merge_step *step) {
    struct pk_counters old = *counters;
    counters->traces = (__typeof__(counters->traces)){0};
    counters->trace_stream_size = 0;
    pk_error *error = pk_counters_add_traces(counters, old.traces.items, old.traces.count,
                                             old.trace_stream_size, step);
    pk_counters_drop_traces(&old);
    return error;
}

static void cut_sites(struct pk_counters *counters, const struct pk_listener *listener) {
    uint64_t dropped = 0;
    for (size_t id = 0; counters->has_overfull && id < counters->records.count; id++) {
        struct pk_record *record = &counters->records.items[id];
        for (size_t i = 0; record->overfull && i < pk_site_total(&record->data); i++)
            dropped += pk_site_cut(&record->data.sites[i], PK_MAX_SITE_VALUES);
        record->overfull = false;
    }
    if (counters->values_dropped_early)
        pk_diagnose(listener, PK_WARN(PK_FAULT_SITE_FULL, .file = NULL),
                    "a value site reached %d different values, so %" PRIu64
                    " cold ones were left out before the last input, and some counts may be low",
                    2 * PK_WORKING_SITE_VALUES, counters->values_dropped_early);
    else if (dropped)
        pk_diagnose(listener, PK_INFORM(PK_FAULT_SITE_FULL, .file = NULL),
                    "a value site holds its %d hottest values, so %" PRIu64
                    " colder ones are left out",
                    PK_MAX_SITE_VALUES, dropped);
    counters->has_overfull = false;
    counters->values_dropped_early = 0;
}

pk_error *pk_counters_settle(pk_profile *profile, const struct pk_merge_step *step) {
    struct pk_counters *counters = &profile->counters;
    if (counters->has_conflicts)
        PK_TRY(resolve_conflicts(profile, step));
    for (size_t id = 0; id < counters->records.count; id++) {
        struct pk_record *record = &counters->records.items[id];
        if (record->saturated)
            pk_diagnose(step->listener,
                        PK_WARN(PK_FAULT_COUNTER_SATURATED, .file = record->origin,
                                .function = pk_name_text(&profile->names, record->name).data),
                        "a counter overflow stops a sum at the largest count; use smaller weights");
        record->saturated = false;
    }
    cut_sites(counters, step->listener);
    return limit_traces(counters, step);
}
