/* The summary in a file against its records. Compilers trust it, and it is the only checksum. */
#include "formats/instr/instr.h"
#include "validate/checks/checks.h"

/* Gives the number of differences, and reports them if there is a subject. */
static size_t compare(const struct pk_subject *subject, const struct pk_summary *stored,
                      const struct pk_summary *actual) {
    bool sampled = subject && (subject->profile->kinds & PK_SAMPLES);
    struct pk_finding_details details = {.severity = sampled ? PK_WARNING : PK_ERROR,
                                         .repair = PK_REWRITE};
    const struct field {
        const char *name;
        uint64_t stored, actual;
        bool is_maximum;
    } fields[] = {
        {"number of functions", stored->functions, actual->functions},
        {"number of counts", stored->counts, actual->counts},
        {"total", stored->total, actual->total},
        {"largest count", stored->max_count, actual->max_count, true},
        {"largest function count", stored->max_function_count, actual->max_function_count, true},
        {"largest internal count", stored->max_internal_count, actual->max_internal_count, true},
    };
    size_t differences = 0;
    for (const struct field *field = fields; field < fields + PK_COUNT_OF(fields); field++) {
        differences += field->stored != field->actual;
        details.rule =
            field->is_maximum ? PK_RULE_ENTRY_COUNT_SUMMARY_MAX : PK_RULE_SUMMARY_MISMATCH;
        if (subject && field->stored != field->actual)
            pk_add_finding(subject, details,
                           "the summary's %s is %" PRIu64 ", but the records give %" PRIu64,
                           field->name, field->stored, field->actual);
    }
    details.rule = PK_RULE_SUMMARY_MISMATCH;
    for (size_t i = 0; !differences && i < stored->cutoff_count; i++) {
        const struct pk_cutoff *ours = &actual->cutoffs[i], *theirs = &stored->cutoffs[i];
        differences = ours->min_count != theirs->min_count || ours->count != theirs->count;
        if (differences && subject)
            pk_add_finding(subject, details,
                           "the summary's cutoff at %" PRIu64 " per million is %" PRIu64
                           " counts from %" PRIu64 " up, but the records give %" PRIu64
                           " from %" PRIu64 " up",
                           theirs->per_million, theirs->count, theirs->min_count, ours->count,
                           ours->min_count);
    }
    return differences;
}

static pk_error *recompute(const struct pk_subject *subject, const struct pk_summary *stored,
                           enum pk_summary_scope scope, struct pk_summary *actual) {
    uint64_t cutoffs[PK_MAX_CUTOFFS];
    bool known = scope == PK_SUMMARY_MAIN && stored->cutoff_count &&
                 subject->summary.cutoff_count == stored->cutoff_count;
    for (size_t i = 0; i < stored->cutoff_count; i++) {
        cutoffs[i] = stored->cutoffs[i].per_million;
        known = known && subject->summary.cutoffs[i].per_million == cutoffs[i];
    }
    *actual = subject->summary;
    if (known)
        return NULL;
    if (subject->profile->kinds & PK_SAMPLES)
        return pk_samples_summarize_at(subject->profile, cutoffs, stored->cutoff_count, actual);
    return pk_counters_summarize(subject->profile, scope, cutoffs, stored->cutoff_count, actual);
}

static pk_error *check(const struct pk_subject *subject, const struct pk_summary *stored,
                       enum pk_summary_scope scope) {
    struct pk_summary actual, of_llvm;
    if (!stored)
        return NULL;
    PK_TRY(recompute(subject, stored, scope, &actual));
    if (!compare(NULL, stored, &actual))
        return NULL;
    if (scope == PK_SUMMARY_MAIN && (subject->profile->kinds & PK_COUNTERS)) {
        PK_TRY(recompute(subject, stored, PK_SUMMARY_MAIN_OF_LLVM, &of_llvm));
        if (of_llvm.functions == stored->functions)
            actual = of_llvm;
    }
    compare(subject, stored, &actual);
    return NULL;
}

/* Before LLVM 16, pseudo counts entered the summary, in ways that the version does not show. */
static bool has_old_pseudo_counts(const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    for (size_t id = 0;
         profile->meta.version < PK_INDEXED_BINARY_IDS && id < counters->records.count; id++)
        if (pk_record_is_pseudo(&counters->records.items[id].data))
            return true;
    return false;
}

pk_error *pk_check_stored_summary(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    /* GCC's summary is defined otherwise. */
    if (!profile->meta.stored_summary || pk_format_is(profile->meta.row, PK_FORMAT_FOR_GCC) ||
        has_old_pseudo_counts(profile))
        return NULL;
    PK_TRY(check(subject, profile->meta.stored_summary, PK_SUMMARY_MAIN));
    return check(subject, profile->meta.stored_cs_summary, PK_SUMMARY_CS);
}
