/* Whether the training still does the work that it did for an earlier profile. */
#include "model/names/pairing.h"
#include "support/map.h"
#include "support/sort.h"
#include "validate/checks/checks.h"

/* Gives, for each name of the baseline, the largest count that the function has now. */
static pk_error *find_current_counts(const struct pk_subject *subject, const struct pk_subject *old,
                                     uint64_t *current) {
    const struct pk_names *names[] = {&old->profile->names, &subject->profile->names};
    uint64_t *keys[] = {pk_function_keys(names[0], PK_SAME_FUNCTION),
                        pk_function_keys(names[1], PK_SAME_FUNCTION)};
    PK_MAP(struct pk_keyed) largest = {0}; /* by the keys of this profile */
    bool has_memory = keys[0] && keys[1];
    pk_error *error = has_memory ? pk_pair_keys(names, keys) : NULL;
    for (uint32_t id = 0, at; has_memory && id < names[1]->entries.count; id++) {
        has_memory = PK_MAP_INTERN(&largest, keys[1][id], &at, (struct pk_keyed){keys[1][id]});
        if (has_memory)
            largest.items[at].value = PK_MAX(largest.items[at].value, subject->weights[id].max);
    }
    for (pk_name_id id = 0; has_memory && id < names[0]->entries.count; id++) {
        uint32_t at = PK_MAP_FIND(&largest, keys[0][id]);
        current[id] = at == PK_NONE ? 0 : largest.items[at].value;
    }
    PK_MAP_FREE(&largest);
    free(keys[0]);
    free(keys[1]);
    return has_memory || error ? error : pk_error_no_memory();
}

/* Reports the baseline's hot functions whose largest count is now from `least` to `most`. */
static void check_hot_functions(const struct pk_subject *subject, const struct pk_subject *old,
                                const uint64_t *current, enum pk_rule_id rule, uint64_t least,
                                uint64_t most) {
    uint64_t was_hot = pk_hot_count(old);
    uint64_t hot = 0, lost = 0;
    for (pk_name_id id = 0; id < old->profile->names.entries.count; id++) {
        uint64_t total = old->weights[id].max >= was_hot ? old->weights[id].total : 0;
        hot = pk_saturating_add(hot, total);
        if (total && current[id] >= least && current[id] <= most &&
            pk_is_wanted(subject->validation, rule, pk_subject_name(old, id)))
            lost = pk_saturating_add(lost, total);
    }
    if (pk_percent(lost, hot) < pk_threshold(subject, PK_BASELINE_HOT_PERCENT))
        return;
    for (pk_name_id id = 0; id < old->profile->names.entries.count; id++) {
        if (old->weights[id].max < was_hot || current[id] < least || current[id] > most)
            continue;
        uint64_t total = old->weights[id].total;
        struct pk_finding_details details = {rule, pk_subject_name(old, id), total,
                                             pk_percent(total, old->total)};
        if (current[id])
            pk_add_finding(subject, details,
                           "it was hot in the baseline; its largest count is now %" PRIu64
                           ", and up to %" PRIu64 " is cold",
                           current[id], most);
        else
            pk_add_finding(subject, details, "it was hot in the baseline, and no longer runs");
    }
}

/* Pairing all names is slow, and mostly not needed. */
static bool hot_names_stay_warm(const struct pk_subject *subject, const struct pk_subject *old,
                                uint64_t cold) {
    uint64_t was_hot = pk_hot_count(old);
    for (pk_name_id id = 0; id < old->profile->names.entries.count; id++) {
        if (old->weights[id].max < was_hot)
            continue;
        pk_name_id now =
            pk_names_find_guid(&subject->profile->names, pk_subject_name(old, id)->guid);
        if (now == PK_NONE || subject->weights[now].max <= cold)
            return false;
    }
    return true;
}

static pk_error *compare_functions(const struct pk_subject *subject, const struct pk_subject *old) {
    /* Where the two thresholds meet, the compiler takes that count for hot. */
    uint64_t hot = pk_hot_count(subject);
    uint64_t cold = PK_MIN(pk_summary_threshold(&subject->summary, PK_COLD_CUTOFF), hot - 1);
    if (hot_names_stay_warm(subject, old, cold))
        return NULL;
    uint64_t *current = pk_scratch(subject, old->profile->names.entries.count, sizeof *current);
    PK_TRY_ALLOC(current);
    PK_TRY(find_current_counts(subject, old, current));
    check_hot_functions(subject, old, current, PK_RULE_BASELINE_REGRESSION, 0, 0);
    check_hot_functions(subject, old, current, PK_RULE_BASELINE_HOT_TURNS_COLD, 1, cold);
    return NULL;
}

static pk_error *compare(const struct pk_subject *subject, struct pk_subject *old) {
    unsigned kinds = subject->profile->kinds;
    if (!(old->profile->kinds & kinds))
        return pk_error_suggest(
            pk_error_new(PK_ERROR_INCOMPATIBLE,
                         "its %s profile is no baseline for the %s profile that is validated",
                         pk_kinds_name(old->profile->kinds), pk_kinds_name(kinds)),
            PK_REMEDY_COMPARE, "a comparison takes profiles of different kinds");
    PK_TRY(pk_subject_weigh(old));
    uint64_t now = subject->total, before = old->total;
    if (before && pk_percent(now, before) < pk_threshold(subject, PK_BASELINE_TOTAL_PERCENT))
        pk_add_finding(subject, PK_FINDING(BASELINE_REGRESSION, .name = NULL),
                       "its counts add up to %" PRIu64 ", and those of the baseline to %" PRIu64,
                       now, before);
    return compare_functions(subject, old);
}

pk_error *pk_check_baseline(const struct pk_subject *subject) {
    const pk_validation *validation = subject->validation;
    const char *path = validation->options.baseline;
    if (!validation->baseline)
        return NULL;
    const pk_profile *pair[] = {subject->profile, validation->baseline};
    pk_profile *copies[2] = {NULL, NULL};
    pk_error *error = pk_profiles_align(pair, copies);
    struct pk_subject old = {validation, path, pair[1]};
    struct pk_subject aligned = {validation, subject->file, pair[0], subject->purpose,
                                 .scratch = subject->scratch};
    if (!error && copies[0])
        error = pk_subject_weigh(&aligned);
    if (!error)
        error = compare(copies[0] ? &aligned : subject, &old);
    free(old.weights);
    free(aligned.weights);
    pk_profile_free(copies[0]);
    pk_profile_free(copies[1]);
    return pk_add_fault_finding_as(subject, PK_RULE_BASELINE_UNUSABLE,
                                   pk_error_in_file(error, path));
}
