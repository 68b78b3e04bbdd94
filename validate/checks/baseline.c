/* Whether the training still does the work that it did for an earlier profile. */
#include "model/names/pairing.h"
#include "validate/checks/checks.h"

/* Gives the key of each old name, and as GUIDs the keys of the functions that run now. */
static pk_error *pair_functions(const struct pk_subject *subject, const struct pk_subject *old,
                                uint64_t **old_keys, struct pk_names *running) {
    const struct pk_names *names[] = {&old->profile->names, &subject->profile->names};
    uint64_t *keys[] = { *old_keys = pk_function_keys(names[0], PK_SAME_FUNCTION),
                         pk_function_keys(names[1], PK_SAME_FUNCTION)};
    pk_error *error = keys[0] && keys[1] ? pk_pair_keys(names, keys) : pk_error_no_memory();
    for (pk_name_id id = 0; !error && keys[1] && id < names[1]->entries.count; id++)
        if (subject->weights[id].max && pk_names_add_guid(running, keys[1][id]) == PK_NONE)
            error = pk_error_no_memory();
    free(keys[1]);
    return error;
}

static pk_error *check_hot_functions(const struct pk_subject *subject,
                                     const struct pk_subject *old) {
    uint64_t least = PK_MAX(pk_summary_threshold(&old->summary, PK_HOT_CUTOFF), 1);
    uint64_t hot = 0, lost = 0;
    PK_ARRAY(pk_name_id) idle = {0};
    struct pk_names running = {0};
    uint64_t *keys;
    pk_error *error = pair_functions(subject, old, &keys, &running);
    for (pk_name_id id = 0; !error && id < old->profile->names.entries.count; id++) {
        if (old->weights[id].max < least)
            continue;
        hot = pk_saturating_add(hot, old->weights[id].total);
        const struct pk_name *name = pk_subject_name(old, id);
        if (pk_names_find_guid(&running, keys[id]) != PK_NONE ||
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
    pk_names_release(&running);
    free(keys);
    return error;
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
    uint64_t now = subject->total, before = old->total;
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
