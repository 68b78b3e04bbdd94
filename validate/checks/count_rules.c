/* Whether the counts describe a real run that did real work. */
#include "validate/checks/checks.h"

/* Pseudo counts and sample totals are no counts of the summary, but compilers act on them. */
static bool has_other_signs_of_life(const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    for (size_t id = 0; id < profile->samples.records.count; id++)
        if (profile->samples.records.items[id].nodes->total)
            return true;
    for (size_t id = 0; id < counters->records.count; id++)
        if (pk_record_is_pseudo(&counters->records.items[id].data))
            return true;
    return false;
}

static pk_error *check_heap(const struct pk_subject *subject) {
    struct pk_heap_summary heap;
    PK_TRY(pk_heap_summarize(subject->profile, &heap));
    if (!heap.functions && !heap.accessed_data && !heap.cold_symbols && !heap.cold_strings)
        pk_add_finding(subject, PK_FINDING(NO_FUNCTIONS, .name = NULL), "it has no allocations");
    return NULL;
}

/* One test program among several may well run none of the code that is measured. */
static enum pk_severity idleness_severity(const struct pk_subject *subject) {
    bool is_excused = !subject->is_sum && pk_purpose_of(subject->validation) == PK_FOR_COVERAGE;
    return is_excused ? PK_WARNING : PK_ERROR;
}

pk_error *pk_check_training(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    const struct pk_summary *summary = &subject->summary;
    size_t records = profile->counters.records.count + profile->samples.records.count +
                     profile->blocks.records.count;
    uint64_t hot = PK_MAX(pk_summary_threshold(summary, PK_HOT_CUTOFF), 1);
    bool is_blocks = profile->kinds & PK_BLOCKS;
    if (!records && (profile->kinds & PK_HEAP))
        return check_heap(subject);
    if (!records && !summary->counts) {
        pk_add_finding(subject, PK_FINDING(NO_FUNCTIONS, .name = NULL), "it has no functions");
    } else if (!subject->total && !summary->max_count) {
        /* An address map may hold no counts at all, which is not zero. */
        if ((summary->counts || !is_blocks) && !has_other_signs_of_life(profile))
            pk_add_finding(
                subject, PK_FINDING(ALL_ZERO_COUNTS, .severity = idleness_severity(subject)),
                "no count of its %zu function%s is above zero", records, pk_plural(records));
    } else if (!is_blocks && summary->max_count && summary->max_count <= PK_PLAUSIBLE_COUNT &&
               !(profile->counters.flags & PK_BYTE_COVERAGE) &&
               (double)hot <= pk_threshold(subject, PK_UNDERTRAINED_COUNT)) {
        pk_add_finding(subject, PK_FINDING(UNDERTRAINED, .name = NULL),
                       "a count of %" PRIu64 " is enough to be hot; all counts add up to %" PRIu64,
                       hot, subject->total);
    }
    return NULL;
}

static void check_range(const struct pk_subject *subject, uint32_t id) {
    pk_validation *validation = subject->validation;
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
    struct pk_finding_details details = {saturated ? PK_RULE_COUNTER_SATURATED
                                                   : PK_RULE_COUNTER_IMPLAUSIBLE,
                                         pk_subject_name(subject, record->name)};
    if (pk_add_finding(subject, details, "counter %zu is %" PRIu64 " (0x%" PRIx64 ")", at,
                       data->counts[at], data->counts[at]))
        validation->out_of_memory |= !PK_ARRAY_PUSH(&validation->plan.outliers, id);
}

pk_error *pk_check_records(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    const struct pk_counters *counters = &profile->counters;
    pk_name_id main_name = pk_names_find(&profile->names, pk_span_of("main"));
    size_t mains = 0, idle = 0;
    for (uint32_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        mains += record->name == main_name && !pk_record_is_cs(counters->flags, &record->data);
        idle += !subject->weights[record->name].max;
        if (subject->weights[record->name].max > PK_PLAUSIBLE_COUNT || record->raw_version)
            check_range(subject, id);
    }
    if (mains > 1)
        pk_add_finding(subject, PK_FINDING(MULTIPLE_BINARIES, .name = NULL),
                       "it has %zu different functions named 'main'", mains);
    else if (counters->binary_ids.count > 1)
        pk_add_finding(subject, PK_FINDING(MULTIPLE_BINARIES, .name = NULL), "it has %zu build ids",
                       counters->binary_ids.count);
    if (counters->records.count && !idle && !subject->all_raw &&
        (double)counters->records.count >= pk_threshold(subject, PK_SPARSE_FUNCTIONS))
        pk_add_finding(subject, PK_FINDING(SPARSE_PROFILE, .name = NULL),
                       "all of its %zu functions ran", counters->records.count);
    return NULL;
}

/* Compilers call an inlined copy hot by its total, and anything else by its largest count. */
static uint64_t heat_of(const struct pk_subject *subject, pk_name_id name) {
    struct pk_weight weight = subject->weights[name];
    return subject->profile->kinds & PK_SAMPLES ? PK_MAX(weight.total, weight.max) : weight.max;
}

/* The hottest matching function that reaches `least`; PK_NONE if there is none. */
static pk_name_id best_match(const struct pk_subject *subject, const char *const *pattern,
                             uint64_t least) {
    pk_name_id best = PK_NONE;
    for (pk_name_id id = 0; id < subject->profile->names.entries.count; id++) {
        bool better = best == PK_NONE ? heat_of(subject, id) >= least
                                      : heat_of(subject, id) > heat_of(subject, best);
        if (better && pk_patterns_match(pattern, 1, pk_subject_name(subject, id)))
            best = id;
    }
    return best;
}

pk_error *pk_check_required(const struct pk_subject *subject) {
    const struct pk_patterns *required = &subject->validation->options.policy->required;
    bool for_pgo = pk_purpose_of(subject->validation) == PK_FOR_PGO;
    uint64_t needed =
        for_pgo ? PK_MAX(pk_summary_threshold(&subject->summary, PK_HOT_CUTOFF), 1) : 1;
    for (size_t i = 0; i < required->list.count; i++) {
        const char *const *pattern = &required->list.items[i];
        if (best_match(subject, pattern, needed) != PK_NONE)
            continue;
        pk_name_id best = best_match(subject, pattern, 0);
        struct pk_finding_details details = {PK_RULE_REQUIRED_FUNCTION_COLD};
        if (best == PK_NONE)
            pk_add_finding(subject, details, "no function matches '%s'", *pattern);
        else
            pk_add_finding(subject, details,
                           "'%s' reaches a count of %" PRIu64 ", and needs %" PRIu64, *pattern,
                           heat_of(subject, best), needed);
    }
    return NULL;
}
