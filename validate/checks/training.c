/* Whether the counts describe a real run that did real work. */
#include "validate/checks/checks.h"

/* Pseudo counts and sample totals are no counts of the summary, but compilers act on them. */
static bool has_counts_outside_summary(const pk_profile *profile) {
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
static enum pk_severity all_zero_severity(const struct pk_subject *subject) {
    bool is_excused = !subject->is_sum && subject->purpose == PK_FOR_COVERAGE;
    return is_excused ? PK_WARNING : PK_ERROR;
}

pk_error *pk_check_training(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    const struct pk_summary *summary = &subject->summary;
    size_t records = subject->whole.part == PK_HEAP ? 0 : subject->whole.functions;
    uint64_t hot = pk_hot_count(subject);
    bool is_blocks = profile->kinds & PK_BLOCKS;
    if (!records && (profile->kinds & PK_HEAP))
        return check_heap(subject);
    if (!records && !summary->counts) {
        pk_add_finding(subject, PK_FINDING(NO_FUNCTIONS, .name = NULL), "it has no functions");
    } else if (!subject->total && !summary->max_count) {
        /* An address map may hold no counts at all, which is not zero. */
        if ((summary->counts || !is_blocks) && !has_counts_outside_summary(profile))
            pk_add_finding(
                subject, PK_FINDING(ALL_ZERO_COUNTS, .severity = all_zero_severity(subject)),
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

/* Start-up enters a small part of a program, and repeats little. Real work may enter as little of a
 * large program, but then its counts are high. */
pk_error *pk_check_startup(const struct pk_subject *subject) {
    enum { FEWEST_FUNCTIONS = 20 };
    const struct pk_counters *counters = &subject->profile->counters;
    if (!subject->total || (counters->flags & PK_BYTE_COVERAGE) ||
        subject->summary.max_count > PK_PLAUSIBLE_COUNT ||
        (double)subject->total >=
            pk_threshold(subject, PK_STARTUP_MEAN_COUNT) * (double)subject->summary.counts)
        return NULL;
    size_t functions = 0, ran = 0;
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        if (pk_record_is_cs(counters->flags, &record->data))
            continue;
        functions++;
        ran += subject->weights[record->name].max || pk_record_is_pseudo(&record->data);
    }
    if (functions >= FEWEST_FUNCTIONS &&
        pk_percent(ran, functions) < pk_threshold(subject, PK_STARTUP_RAN_PERCENT))
        pk_add_finding(subject, PK_FINDING(STARTUP_ONLY, .name = NULL),
                       "only %zu of %zu functions ran, and all counts add up to %" PRIu64, ran,
                       functions, subject->total);
    return NULL;
}
