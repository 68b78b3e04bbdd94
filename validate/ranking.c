/* From findings to a verdict: their final severities, their groups and their order. */
#include "formats/gcov/gcov.h"
#include "model/names/identity.h"
#include "validate/validation.h"

static enum pk_severity settled_severity(const pk_validation *validation,
                                         const struct pk_recorded_finding *found) {
    const pk_policy *policy = validation->options.policy;
    if (policy->has_severity[found->rule] && !found->is_minor && found->finding.severity)
        return policy->severities[found->rule];
    const struct pk_rule_info *rule = &pk_rules[found->rule];
    if (validation->result.purpose == PK_FOR_COVERAGE && rule->coverage_severity < rule->severity)
        return PK_MIN(found->finding.severity, rule->coverage_severity);
    return found->finding.severity;
}

/* The coverage rules say more about a stale function, such as which binary has it. They stand
 * alone, unless the policy makes them milder and counts are at stake. */
static pk_error *hide_repeated_staleness(struct pk_findings *findings) {
    enum pk_severity *of_coverage =
        pk_arena_zeroed(&findings->arena, findings->names.entries.count, sizeof *of_coverage);
    PK_TRY_ALLOC(of_coverage);
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct pk_recorded_finding *found = &findings->list.items[i];
        if (found->name != PK_NONE &&
            (found->rule == PK_RULE_COVERAGE_MISMATCH || found->rule == PK_RULE_COVERAGE_LOST ||
             found->rule == PK_RULE_COVERAGE_HARMLESS_MISMATCH))
            of_coverage[found->name] = PK_MAX(of_coverage[found->name], found->finding.severity);
    }
    for (size_t i = 0; i < findings->list.count; i++) {
        struct pk_recorded_finding *found = &findings->list.items[i];
        if (found->rule == PK_RULE_STALE_FUNCTIONS && found->name != PK_NONE &&
            of_coverage[found->name] >= (found->finding.counts ? found->finding.severity : PK_NOTE))
            found->finding.severity = 0;
    }
    return NULL;
}

static int by_rule_and_rank(const void *left, const void *right) {
    const struct pk_recorded_finding *a = left, *b = right;
    if (a->rule != b->rule)
        return PK_COMPARE(a->rule, b->rule);
    if (a->finding.severity != b->finding.severity)
        return PK_COMPARE(b->finding.severity, a->finding.severity);
    if (a->finding.counts != b->finding.counts)
        return PK_COMPARE(b->finding.counts, a->finding.counts);
    return PK_COMPARE(a->sequence, b->sequence);
}

/* A fault of a whole file comes before one that puts some counts at stake. */
static double stake_of(const struct pk_finding_group *group) {
    return group->findings->function ? group->percent : 101;
}

static int by_rank(const void *left, const void *right) {
    const struct pk_finding_group *a = left, *b = right;
    if (a->severity != b->severity)
        return PK_COMPARE(b->severity, a->severity);
    int order = PK_COMPARE(stake_of(b), stake_of(a));
    return order ? order : PK_COMPARE(a->rule, b->rule);
}

/* The caller's words go before any full stop. */
static const char *with_remedy(const pk_validation *validation, const char *text,
                               enum pk_remedy remedy) {
    const char *words = pk_remedy_words(validation->options.remedy_words, remedy);
    if (!words)
        return text;
    bool stop = pk_span_ends_with(pk_span_of(text), ".");
    return pk_validation_text(validation, "%.*s (%s)%s", (int)strlen(text) - stop, text, words,
                              stop ? "." : "");
}

static enum pk_audience audience_of(const pk_validation *validation) {
    enum { NAMES_TO_TRY = 8 };
    const pk_profile *profile = validation->profile;
    if (profile ? profile->kinds & PK_GCOV
                : validation->paths.count && pk_is_gcda_path(validation->paths.items[0]))
        return PK_GCC_USERS;
    if (!profile)
        return PK_CLANG_USERS;
    if (profile->kinds & PK_SAMPLES)
        return PK_SAMPLE_USERS;
    if ((profile->kinds & PK_HEAP) && !profile->counters.records.count)
        return PK_HEAP_USERS;
    bool is_rust = validation->target.is_rustc;
    for (pk_name_id id = 0; id < PK_MIN(profile->names.entries.count, NAMES_TO_TRY); id++)
        is_rust |= pk_name_text(&profile->names, id).data &&
                   pk_is_rust_name(pk_name_text(&profile->names, id));
    return is_rust ? PK_RUSTC_USERS : PK_CLANG_USERS;
}

static pk_error *make_groups(pk_validation *validation) {
    struct pk_validation_result *result = &validation->result;
    struct pk_finding *findings = pk_arena_allocate(
        &validation->findings->arena, validation->findings->list.count, sizeof *findings);
    struct pk_finding_group *groups =
        pk_arena_zeroed(&validation->findings->arena, PK_RULE_COUNT, sizeof *groups);
    PK_TRY_ALLOC(findings && groups);
    struct pk_finding_group *group = NULL;
    for (size_t i = 0; i < validation->findings->list.count; i++) {
        const struct pk_recorded_finding *found = &validation->findings->list.items[i];
        findings[i] = found->finding;
        findings[i].message = with_remedy(validation, findings[i].message, findings[i].remedy);
        if (!found->finding.severity)
            continue;
        if (!group || group->rule != &pk_rules[found->rule]) {
            group = &groups[result->group_count++];
            *group = (struct pk_finding_group){&pk_rules[found->rule], found->finding.severity,
                                               .findings = &findings[i]};
            struct pk_advice advice = pk_rule_advice(found->rule, audience_of(validation));
            group->consequence = advice.consequence ? advice.consequence : group->rule->consequence;
            group->remedy = advice.remedy ? advice.remedy
                                          : with_remedy(validation, group->rule->remedy,
                                                        group->rule->remedy_id);
        }
        group->count++;
        group->repairable += found->finding.repairable;
        group->percent = PK_MIN(group->percent + found->finding.percent, 100);
    }
    qsort(groups, result->group_count, sizeof *groups, by_rank);
    result->groups = groups;
    return NULL;
}

static const char *counted(pk_validation *validation, size_t count, const char *noun) {
    return pk_validation_text(validation, "%zu %s%s", count, noun, pk_plural(count));
}

static const char *verdict_of(pk_validation *validation) {
    const struct pk_validation_result *result = &validation->result;
    const char *errors = result->errors ? counted(validation, result->errors, "error") : "";
    const char *warnings = result->warnings ? counted(validation, result->warnings, "warning") : "";
    const char *use = result->purpose == PK_FOR_COVERAGE ? "coverage" : "PGO";
    bool goes_to_compiler = validation->profile && !(validation->profile->kinds & PK_BLOCKS);
    const char *state = goes_to_compiler      ? pk_validation_text(validation, "fit for %s", use)
                        : validation->profile ? "consistent"
                                              : "usable";
    /* It would fail if the functions that the build cannot show were gone. */
    double unknown = validation->findings->fit.unknown_percent;
    bool is_in_doubt =
        !result->errors && unknown > 0 &&
        unknown >= pk_threshold(&(struct pk_subject){validation}, PK_UNMATCHED_ERROR_PERCENT);
    const char *lead_in = is_in_doubt ? "cannot tell whether it is " : result->passed ? "" : "not ";
    return pk_validation_text(validation, "%s%s%s%s%s%s", lead_in, state,
                              *errors || *warnings ? ", with " : "", errors,
                              *errors && *warnings ? " and " : "", warnings);
}

pk_error *pk_rank_findings(pk_validation *validation) {
    struct pk_validation_result *result = &validation->result;
    struct pk_findings *findings = validation->findings;
    findings->is_beyond_repair = pk_has_finding(validation, PK_RULE_EDGE_ORDER_MISMATCH);
    for (size_t i = 0; i < findings->list.count; i++) {
        struct pk_recorded_finding *found = &findings->list.items[i];
        found->finding.severity = settled_severity(validation, found);
        found->finding.repairable &= !findings->is_beyond_repair;
        findings->fit.is_blocked |=
            found->rule == PK_RULE_VERSION_TOO_NEW || found->rule == PK_RULE_COMPILER_CANNOT_READ ||
            (found->repair == PK_MASK_HASHES && result->purpose == PK_FOR_PGO);
    }
    PK_TRY(hide_repeated_staleness(findings));
    result->unchecked = (struct pk_strings){findings->unchecked.items, findings->unchecked.count};
    result->fit = findings->has_fit ? &findings->fit : NULL;
    if (findings->list.count)
        qsort(findings->list.items, findings->list.count, sizeof *findings->list.items,
              by_rule_and_rank);
    PK_TRY(make_groups(validation));
    for (size_t i = 0; i < result->group_count; i++) {
        enum pk_severity severity = result->groups[i].severity;
        result->worst = PK_MAX(result->worst, severity);
        result->errors += severity == PK_ERROR;
        result->warnings += severity == PK_WARNING;
        result->notes += severity == PK_NOTE;
    }
    result->passed = result->worst < (validation->options.strict ? PK_WARNING : PK_ERROR);
    result->verdict = verdict_of(validation);
    PK_TRY_ALLOC(!findings->out_of_memory);
    return NULL;
}
