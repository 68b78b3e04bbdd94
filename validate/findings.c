/* Collecting findings. */
#include "validate/validation.h"

#include <stdarg.h>

PK_PRINTF(2, 0)
static const char *keep_formatted(struct pk_findings *findings, const char *format, va_list args) {
    const char *kept = pk_arena_vformat(&findings->arena, format, args);
    findings->out_of_memory |= !kept;
    return kept ? kept : "";
}

const char *pk_validation_text(const pk_validation *validation, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = keep_formatted(validation->findings, format, args);
    va_end(args);
    return text;
}

static pk_name_id keep_name(struct pk_findings *findings, struct pk_span name) {
    pk_name_id id = name.data ? pk_names_add(&findings->names, name) : PK_NONE;
    findings->out_of_memory |= name.data && id == PK_NONE;
    return id;
}

bool pk_is_wanted(const pk_validation *validation, enum pk_rule_id rule,
                  const struct pk_name *name) {
    const pk_policy *policy = validation->options.policy;
    if (policy->has_severity[rule] && !policy->severities[rule])
        return false;
    return !name || !pk_patterns_match(&policy->ignored, name, NULL, NULL);
}

void pk_add_finding(const struct pk_subject *subject, struct pk_finding_details details,
                    const char *message, ...) {
    struct pk_findings *findings = subject->validation->findings;
    const struct pk_name *name = details.name;
    if (!pk_is_wanted(subject->validation, details.rule, name))
        return;
    enum pk_severity severity =
        details.severity ? details.severity : pk_rules[details.rule].severity;
    va_list args;
    va_start(args, message);
    struct pk_recorded_finding found = {
        .finding = {.severity = details.is_hidden ? 0 : severity,
                    .message = details.is_hidden ? "" : keep_formatted(findings, message, args),
                    .file = subject->file,
                    .line = details.line,
                    .counts = details.counts,
                    .percent = details.percent > 0 ? details.percent
                                                   : pk_percent(details.counts, subject->total),
                    .repairable = details.repair && details.repair != PK_DROP_RECORD,
                    .remedy = details.remedy},
        .rule = details.rule,
        .repair = details.repair,
        .name = name ? keep_name(findings, (struct pk_span){name->text, name->length}) : PK_NONE,
        .new_name = keep_name(findings, details.new_name),
        .record = details.record,
        .sequence = findings->list.count,
        .is_minor = details.severity == PK_NOTE};
    va_end(args);
    if (found.name != PK_NONE)
        found.finding.function = pk_name_text(&findings->names, found.name).data;
    else if (name)
        found.finding.function = pk_validation_text(subject->validation, "%" PRIu64, name->guid);
    findings->out_of_memory |= !PK_ARRAY_PUSH(&findings->list, found);
}

bool pk_has_finding(const pk_validation *validation, enum pk_rule_id rule) {
    for (size_t i = 0; i < validation->findings->list.count; i++)
        if (validation->findings->list.items[i].rule == rule)
            return true;
    return false;
}

void pk_note_unchecked(const struct pk_subject *subject, const char *text) {
    struct pk_findings *findings = subject->validation->findings;
    findings->out_of_memory |= !PK_ARRAY_PUSH(&findings->unchecked, text);
}

void pk_set_fit(const struct pk_subject *subject, struct pk_build_fit fit) {
    subject->validation->findings->fit = fit;
    subject->validation->findings->has_fit = true;
}
