/* The values that were recorded at indirect calls and memory operations. */
#include "validate/checks/checks.h"

/* Unknown call targets all have the value 0, and stay apart on purpose. */
static bool repeats_a_value(const struct pk_site *site, bool holds_names, uint64_t *value) {
    struct pk_value sorted[PK_MAX_SITE_VALUES];
    size_t count = PK_MIN(site->count, PK_MAX_SITE_VALUES);
    if (count < 2)
        return false;
    memcpy(sorted, site->values, count * sizeof *sorted);
    pk_values_sort(sorted, count);
    for (size_t i = 1; i < count; i++) {
        *value = sorted[i].value;
        if (*value == sorted[i - 1].value && (*value || !holds_names))
            return true;
    }
    return false;
}

static void check_sites(const struct pk_subject *subject, const struct pk_record *record) {
    const struct pk_site *site = record->data.sites;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        for (uint32_t i = 0; i < record->data.site_counts[kind]; i++) {
            uint64_t value;
            if (!repeats_a_value(site++, pk_value_kinds[kind].target != PK_TARGET_INTEGER, &value))
                continue;
            pk_add_finding(subject,
                           pk_record_finding(subject, PK_RULE_FLOW_SITE_REPEATS_VALUE, record),
                           "%s site %" PRIu32 " lists the value %" PRIu64 " twice",
                           pk_value_kinds[kind].name, i, value);
            return;
        }
}

struct call_tally {
    uint64_t calls, lost_calls;
    size_t sites, damaged_sites, partly_known_sites;
};

/* A pool has each target once for each run, and only the last run's addresses can be resolved. A
 * lone unknown target is more likely code that is not instrumented, such as the C library. */
static void tally_site(struct call_tally *tally, const struct pk_site *site) {
    uint64_t calls = 0, unknown = 0;
    for (size_t i = 0; i < site->count; i++) {
        calls = pk_saturating_add(calls, site->values[i].count);
        unknown = pk_saturating_add(unknown, site->values[i].value ? 0 : site->values[i].count);
    }
    tally->calls = pk_saturating_add(tally->calls, calls);
    tally->sites += calls > 0;
    if (!unknown || site->count < 2)
        return;
    tally->lost_calls = pk_saturating_add(tally->lost_calls, unknown);
    tally->damaged_sites++;
    tally->partly_known_sites += unknown < calls;
}

pk_error *pk_check_value_sites(const struct pk_subject *subject) {
    enum { FEWEST_WHOLLY_UNKNOWN_SITES = 10 };
    const struct pk_counters *counters = &subject->profile->counters;
    struct call_tally tally = {0};
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record_data *data = &counters->records.items[id].data;
        check_sites(subject, &counters->records.items[id]);
        for (size_t i = 0; i < data->site_counts[PK_INDIRECT_CALL]; i++)
            tally_site(&tally, &data->sites[i]);
    }
    double percent = pk_percent(tally.lost_calls, tally.calls);
    if (PK_MIN(percent, pk_percent(tally.damaged_sites, tally.sites)) <
            pk_threshold(subject, PK_TARGETS_LOST_PERCENT) ||
        tally.lost_calls < pk_summary_threshold(&subject->summary, PK_HOT_CUTOFF) / 2 ||
        (!tally.partly_known_sites && tally.damaged_sites < FEWEST_WHOLLY_UNKNOWN_SITES))
        return NULL;
    /* Such a profile still helps, and only those who have the training at hand can mend it. */
    bool can_retrain = subject->any_raw || subject->validation->build;
    pk_add_finding(subject,
                   PK_FINDING(CALL_TARGETS_LOST, .severity = can_retrain ? PK_WARNING : PK_NOTE),
                   "the targets of %u%% of the indirect calls are unknown, at %zu of %zu sites",
                   (unsigned)percent, tally.damaged_sites, tally.sites);
    return NULL;
}
