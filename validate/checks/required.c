/* The functions that a policy requires to be hot. */
#include "validate/checks/checks.h"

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
    bool for_pgo = subject->purpose == PK_FOR_PGO;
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
