/* What readers and merges report carries a rule's id, so nothing is checked twice. */
#include "validate/validation.h"

/* A fault belongs to the rule that has its id, unless it is listed here. */
enum pk_rule_id pk_rule_of_fault(enum pk_fault fault, enum pk_rule_id otherwise) {
    switch (fault) {
    case PK_FAULT_NONE:
        return otherwise;
    case PK_FAULT_SITE_COUNT_CONFLICT:
    case PK_FAULT_BITMAP_SIZE_CONFLICT:
        return PK_RULE_COUNTER_COUNT_CONFLICT;
    case PK_FAULT_CHECKSUM_MISMATCH:
        return PK_RULE_CHECKSUM_CONFLICT;
    case PK_FAULT_MISSING_SUMMARY:
    case PK_FAULT_BAD_OFFSET_TABLE:
    case PK_FAULT_STRAY_METADATA:
        return PK_RULE_BAD_SAMPLE_TABLES;
    default:
        for (size_t i = 0; i < PK_RULE_COUNT; i++)
            if (strcmp(pk_fault_id(fault), pk_rules[i].id) == 0)
                return (enum pk_rule_id)i;
        return otherwise;
    }
}

static enum pk_rule_id rule_of_code(enum pk_error_code code) {
    switch (code) {
    case PK_ERROR_SYSTEM:
    case PK_ERROR_IMPOSSIBLE: /* a reader that this build leaves out */
        return PK_RULE_UNREADABLE_FILE;
    case PK_ERROR_EMPTY:
        return PK_RULE_EMPTY_INPUT;
    case PK_ERROR_UNRECOGNIZED:
        return PK_RULE_NOT_A_PROFILE;
    case PK_ERROR_TRUNCATED:
        return PK_RULE_TRUNCATED_FILE;
    case PK_ERROR_VERSION:
        return PK_RULE_VERSION_UNKNOWN;
    case PK_ERROR_NEEDS_INPUT:
        return PK_RULE_COMPANION_MISSING;
    case PK_ERROR_INCOMPATIBLE:
    case PK_ERROR_LOSSY:
        return PK_RULE_INPUTS_INCOMPATIBLE;
    default:
        return PK_RULE_MALFORMED_FILE;
    }
}

struct pk_subject pk_about_file(const struct pk_subject *subject, const char *file) {
    struct pk_subject about = *subject;
    if (file)
        about.file = pk_validation_text(subject->validation, "%s", file);
    return about;
}

pk_error *pk_add_fault_finding_as(const struct pk_subject *subject, enum pk_rule_id rule,
                                  pk_error *fault) {
    const struct pk_error_details *details = fault ? pk_error_details(fault) : NULL;
    if (!fault || details->code == PK_ERROR_NO_MEMORY || details->code == PK_ERROR_USAGE)
        return fault;
    struct pk_finding_details finding = {rule, .line = details->line};
    /* The function goes into the message: ignoring it must not hide a file that is lost whole. */
    const char *where = details->function
                            ? pk_validation_text(subject->validation, "%.200s: ", details->function)
                            : "";
    if (details->offset != PK_NO_OFFSET && details->offset && !details->line)
        where = pk_validation_text(subject->validation, "offset %" PRIu64 ": %s", details->offset,
                                   where);
    /* The rule has general advice of its own, and a validation accepts no loss. */
    const char *advice = details->code == PK_ERROR_LOSSY ? NULL : pk_error_own_advice(fault);
    finding.remedy = advice ? details->remedy : PK_REMEDY_NONE;
    struct pk_subject about = pk_about_file(subject, details->file);
    pk_add_finding(&about, finding, "%s%s%s%s", where, details->cause, advice ? "; " : "",
                   advice ? advice : "");
    pk_error_free(fault);
    return NULL;
}

pk_error *pk_add_fault_finding(const struct pk_subject *subject, pk_error *fault) {
    if (!fault)
        return NULL;
    const struct pk_error_details *details = pk_error_details(fault);
    return pk_add_fault_finding_as(
        subject, pk_rule_of_fault(details->fault, rule_of_code(details->code)), fault);
}

static void receive(const struct pk_diagnostic *diagnostic, void *arg) {
    const struct pk_subject *subject = arg;
    enum pk_rule_id rule = pk_rule_of_fault(diagnostic->fault, PK_RULE_INPUT_ODDITY);
    /* Saturated counts are found by their value, in a file as in a sum. */
    if (diagnostic->severity == PK_NOTE || rule == PK_RULE_COUNTER_SATURATED)
        return;
    const char *function = diagnostic->function;
    struct pk_name name = {function, function ? strlen(function) : 0};
    bool loses_data = rule == PK_RULE_COUNTER_COUNT_CONFLICT || rule == PK_RULE_CHECKSUM_CONFLICT;
    struct pk_finding_details finding = {rule, function ? &name : NULL,
                                         .remedy = diagnostic->remedy};
    if (pk_rules[rule].repair && !loses_data)
        finding.repair = rule == PK_RULE_TEXT_KIND_MISSING ? PK_MARK_IR : PK_REWRITE;
    struct pk_subject about = pk_about_file(subject, diagnostic->file);
    pk_add_finding(&about, finding, "%s", diagnostic->message);
    subject->validation->findings->lost_data |= loses_data;
}

struct pk_listener pk_subject_listener(struct pk_subject *subject) {
    return (struct pk_listener){receive, subject};
}
