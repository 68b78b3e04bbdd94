/* Whether the training still does the work that it did for an earlier profile. */
#include "validate/build/likeness.h"
#include "validate/checks/checks.h"

/* The likeness keys of the functions that ran, so that a new path or symbol hash is no loss. */
static pk_error *index_running(const struct pk_subject *subject, struct pk_names *keys) {
    for (pk_name_id id = 0; id < subject->profile->names.entries.count; id++) {
        struct pk_span name = pk_name_text(&subject->profile->names, id);
        if (name.data && subject->weights[id].max)
            PK_TRY_ALLOC(pk_names_add_guid(keys, pk_likeness_key(name)) != PK_NONE);
    }
    return NULL;
}

static bool still_runs(const struct pk_subject *subject, const struct pk_names *keys,
                       const struct pk_name *name) {
    pk_name_id id = pk_names_find_guid(&subject->profile->names, name->guid);
    if (id != PK_NONE)
        return subject->weights[id].max;
    return name->text &&
           pk_names_find_guid(keys, pk_likeness_key((struct pk_span){name->text, name->length})) !=
               PK_NONE;
}

static pk_error *check_hot_functions(const struct pk_subject *subject,
                                     const struct pk_subject *old) {
    uint64_t least = PK_MAX(pk_summary_threshold(&old->summary, PK_HOT_CUTOFF), 1);
    uint64_t hot = 0, lost = 0;
    PK_ARRAY(pk_name_id) idle = {0};
    struct pk_names keys = {0};
    pk_error *error = index_running(subject, &keys);
    for (pk_name_id id = 0; !error && id < old->profile->names.entries.count; id++) {
        if (old->weights[id].max < least)
            continue;
        hot = pk_saturating_add(hot, old->weights[id].total);
        const struct pk_name *name = pk_subject_name(old, id);
        if (still_runs(subject, &keys, name) ||
            !pk_is_wanted(subject->validation, PK_RULE_BASELINE_REGRESSION, name))
            continue;
        lost = pk_saturating_add(lost, old->weights[id].total);
        error = PK_ARRAY_PUSH(&idle, id) ? NULL : pk_error_no_memory();
    }
    bool too_much = pk_percent(lost, hot) >= pk_threshold(subject, PK_BASELINE_HOT_PERCENT);
    for (size_t i = 0; too_much && i < idle.count; i++) {
        uint64_t total = old->weights[idle.items[i]].total;
        pk_add_finding(subject,
                       PK_FINDING(BASELINE_REGRESSION, .name = pk_subject_name(old, idle.items[i]),
                                  .counts = total, .percent = pk_percent(total, old->total)),
                       "it was hot in the baseline, and no longer runs");
    }
    PK_ARRAY_FREE(&idle);
    pk_names_release(&keys);
    return error;
}

/* Context-sensitive records count the program again, and only one side may have them. */
static uint64_t work_of(const struct pk_subject *subject) {
    bool counts_twice =
        (subject->profile->counters.flags & PK_CONTEXT_SENSITIVE) && subject->summary.total;
    return counts_twice ? PK_MIN(subject->summary.total, subject->total) : subject->total;
}

static pk_error *compare(const struct pk_subject *subject, struct pk_subject *old) {
    unsigned kinds = subject->profile->kinds;
    if (!(old->profile->kinds & kinds))
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE,
                         "its %s profile is no baseline for the %s profile that is validated",
                         pk_kinds_name(old->profile->kinds), pk_kinds_name(kinds)),
            "'profkit diff' compares profiles of different kinds");
    PK_TRY(pk_subject_weigh(old));
    uint64_t now = work_of(subject), before = work_of(old);
    if (before && pk_percent(now, before) < pk_threshold(subject, PK_BASELINE_TOTAL_PERCENT))
        pk_add_finding(subject, PK_FINDING(BASELINE_REGRESSION, .name = NULL),
                       "its counts add up to %" PRIu64 ", and those of the baseline to %" PRIu64,
                       now, before);
    return check_hot_functions(subject, old);
}

pk_error *pk_check_baseline(const struct pk_subject *subject) {
    const pk_validation *validation = subject->validation;
    const char *path = validation->options.baseline;
    if (!path)
        return NULL;
    struct pk_subject old = {validation, path, validation->baseline};
    pk_error *error = compare(subject, &old);
    free(old.weights);
    return pk_error_in_file(error, path);
}
