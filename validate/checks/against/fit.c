/* The share of a profile that a build uses, and how grave a loss is. */
#include "validate/checks/checks.h"

enum pk_severity pk_grade_loss(const struct pk_subject *subject, enum pk_rule_id rule,
                               double percent) {
    bool stale = rule == PK_RULE_STALE_FUNCTIONS;
    double error =
        pk_threshold(subject, stale ? PK_STALE_ERROR_PERCENT : PK_UNMATCHED_ERROR_PERCENT);
    double warning =
        pk_threshold(subject, stale ? PK_STALE_WARNING_PERCENT : PK_UNMATCHED_WARNING_PERCENT);
    if (percent > 0 && percent >= error)
        return PK_ERROR;
    return percent > 0 && percent >= warning ? PK_WARNING : PK_NOTE;
}

void pk_fit_add(struct pk_build_fit *fit, uint64_t weight, bool applies) {
    fit->functions++;
    fit->applying_functions += applies;
    fit->counts = pk_saturating_add(fit->counts, weight);
    fit->applying_counts = pk_saturating_add(fit->applying_counts, applies ? weight : 0);
    fit->percent = fit->counts ? pk_percent(fit->applying_counts, fit->counts)
                               : pk_percent(fit->applying_functions, fit->functions);
    fit->percent = fit->applying_counts < fit->counts ? PK_MIN(fit->percent, 99.999) : fit->percent;
}
