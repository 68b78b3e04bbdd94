/* Counter records that no single, whole run would produce. */
#include "validate/checks/checks.h"

static void check_range(const struct pk_subject *subject, uint32_t id) {
    const struct pk_record *record = &subject->profile->counters.records.items[id];
    const struct pk_record_data *data = &record->data;
    if (pk_record_is_pseudo(data) && !record->raw_version)
        return;
    size_t at = 0;
    for (size_t i = 1; i < data->counter_count; i++)
        at = data->counts[i] > data->counts[at] ? i : at;
    if (!data->counter_count || data->counts[at] <= PK_PLAUSIBLE_COUNT)
        return;
    bool saturated = data->counts[at] == PK_COUNTER_CAP;
    struct pk_finding_details details = {
        saturated ? PK_RULE_COUNTER_SATURATED : PK_RULE_COUNTER_IMPLAUSIBLE,
        pk_subject_name(subject, record->name), .repair = PK_DROP_RECORD, .record = id};
    pk_add_finding(subject, details, "counter %zu is %" PRIu64 " (0x%" PRIx64 ")", at,
                   data->counts[at], data->counts[at]);
}

pk_error *pk_check_records(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    const struct pk_counters *counters = &profile->counters;
    pk_name_id main_name = pk_names_find(&profile->names, pk_span_of("main"));
    size_t mains = 0, never_ran = 0;
    for (uint32_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        mains += record->name == main_name && !pk_record_is_cs(counters->flags, &record->data);
        never_ran += !subject->weights[record->name].max;
        if (subject->weights[record->name].max > PK_PLAUSIBLE_COUNT || record->raw_version)
            check_range(subject, id);
    }
    if (mains > 1)
        pk_add_finding(subject, PK_FINDING(MULTIPLE_BINARIES, .name = NULL),
                       "it has %zu different functions named 'main'", mains);
    else if (counters->binary_ids.count > (counters->flags & PK_CONTEXT_SENSITIVE ? 2 : 1))
        pk_add_finding(subject, PK_FINDING(MULTIPLE_BINARIES, .name = NULL), "it has %zu build ids",
                       counters->binary_ids.count);
    if (counters->records.count && !never_ran && !subject->all_raw &&
        (double)counters->records.count >= pk_threshold(subject, PK_SPARSE_FUNCTIONS))
        pk_add_finding(subject, PK_FINDING(SPARSE_PROFILE, .name = NULL),
                       "all of its %zu functions ran", counters->records.count);
    return NULL;
}
