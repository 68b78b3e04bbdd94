/* Collecting findings, and ranking them. */
#include "validate/validation.h"

#include <stdarg.h>
#include <stdio.h>

static const char *keep(pk_validation *validation, const char *text) {
    const char *copy = text ? pk_arena_string(&validation->arena, pk_span_of(text)) : NULL;
    validation->out_of_memory |= !copy;
    return copy ? copy : "";
}

PK_PRINTF(2, 0)
static const char *keep_formatted(pk_validation *validation, const char *format, va_list args) {
    char *text;
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    const char *kept = keep(validation, text);
    free(text);
    return kept;
}

const char *pk_validation_text(pk_validation *validation, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = keep_formatted(validation, format, args);
    va_end(args);
    return text;
}

static const char *keep_name(pk_validation *validation, const struct pk_name *name) {
    if (!name->text)
        return pk_validation_text(validation, "%" PRIu64, name->guid);
    pk_name_id id =
        pk_names_add(&validation->functions, (struct pk_span){name->text, name->length});
    return id == PK_NONE ? keep(validation, NULL) : pk_name_text(&validation->functions, id).data;
}

bool pk_is_wanted(const pk_validation *validation, enum pk_rule_id rule,
                  const struct pk_name *name) {
    const pk_policy *policy = validation->options.policy;
    if (policy->has_severity[rule] && !policy->severities[rule])
        return false;
    return !name ||
           !pk_patterns_match(policy->ignored.list.items, policy->ignored.list.count, name);
}

bool pk_add_finding(const struct pk_subject *subject, struct pk_finding_details details,
                    const char *message, ...) {
    pk_validation *validation = subject->validation;
    if (!pk_is_wanted(validation, details.rule, details.name))
        return false;
    va_list args;
    va_start(args, message);
    struct pk_recorded_finding found = {
        .finding = {.severity =
                        details.severity ? details.severity : pk_rules[details.rule].severity,
                    .message = keep_formatted(validation, message, args),
                    .file = subject->file,
                    .function = details.name ? keep_name(validation, details.name) : NULL,
                    .line = details.line,
                    .counts = details.counts,
                    .percent = details.percent > 0 ? details.percent
                                                   : pk_percent(details.counts, subject->total),
                    .repairable = details.repairable},
        .rule = details.rule,
        .sequence = validation->found.count,
        .is_minor = details.severity == PK_NOTE};
    va_end(args);
    validation->out_of_memory |= !PK_ARRAY_PUSH(&validation->found, found);
    return true;
}

void pk_plan_rename(pk_validation *validation, enum pk_rule_id rule, struct pk_span from,
                    struct pk_span to) {
    struct pk_repair_plan *plan = &validation->plan;
    pk_name_id before = pk_names_add(&plan->spellings, from);
    pk_name_id after = pk_names_add(&plan->spellings, to);
    if (before == PK_NONE || after == PK_NONE || !PK_ARRAY_RESERVE(&plan->by_spelling, 2)) {
        validation->out_of_memory = true;
        return;
    }
    while (plan->by_spelling.count < plan->spellings.entries.count && !validation->out_of_memory)
        plan->by_spelling.items[plan->by_spelling.count++] = (struct pk_name_repair){PK_NONE};
    if (!validation->out_of_memory)
        plan->by_spelling.items[before] = (struct pk_name_repair){after, rule};
}

static enum pk_severity settled_severity(const pk_validation *validation,
                                         const struct pk_recorded_finding *found) {
    const pk_policy *policy = validation->options.policy;
    if (policy->has_severity[found->rule] && !found->is_minor)
        return policy->severities[found->rule];
    const struct pk_rule_info *rule = &pk_rules[found->rule];
    if (validation->result.purpose == PK_FOR_COVERAGE && rule->coverage_severity < rule->severity)
        return PK_MIN(found->finding.severity, rule->coverage_severity);
    return found->finding.severity;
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

static pk_error *make_groups(pk_validation *validation) {
    struct pk_validation_result *result = &validation->result;
    struct pk_finding *findings =
        pk_arena_allocate(&validation->arena, validation->found.count, sizeof *findings);
    struct pk_finding_group *groups =
        pk_arena_zeroed(&validation->arena, PK_RULE_COUNT, sizeof *groups);
    PK_TRY_ALLOC(findings && groups);
    struct pk_finding_group *group = NULL;
    for (size_t i = 0; i < validation->found.count; i++) {
        const struct pk_recorded_finding *found = &validation->found.items[i];
        findings[i] = found->finding;
        if (!found->finding.severity)
            continue;
        if (!group || group->rule != &pk_rules[found->rule]) {
            group = &groups[result->group_count++];
            *group = (struct pk_finding_group){&pk_rules[found->rule], found->finding.severity,
                                               .findings = &findings[i]};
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
    return pk_validation_text(validation, "%s%s%s%s%s%s", result->passed ? "" : "not ", state,
                              *errors || *warnings ? ", with " : "", errors,
                              *errors && *warnings ? " and " : "", warnings);
}

pk_error *pk_rank_findings(pk_validation *validation) {
    struct pk_validation_result *result = &validation->result;
    result->purpose = pk_purpose_of(validation);
    for (size_t i = 0; i < validation->found.count; i++)
        validation->found.items[i].finding.severity =
            settled_severity(validation, &validation->found.items[i]);
    if (validation->found.count)
        qsort(validation->found.items, validation->found.count, sizeof(struct pk_recorded_finding),
              by_rule_and_rank);
    PK_TRY(make_groups(validation));
    PK_ARRAY_FREE(&validation->found);
    for (size_t i = 0; i < result->group_count; i++) {
        enum pk_severity severity = result->groups[i].severity;
        result->worst = PK_MAX(result->worst, severity);
        result->errors += severity == PK_ERROR;
        result->warnings += severity == PK_WARNING;
        result->notes += severity == PK_NOTE;
    }
    result->passed = result->worst < (validation->options.strict ? PK_WARNING : PK_ERROR);
    result->verdict = verdict_of(validation);
    PK_TRY_ALLOC(!validation->out_of_memory);
    return NULL;
}
