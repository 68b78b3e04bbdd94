/* Reporting the functions whose counts a build will not use, each with its cause. */
#include "validate/build/matching.h"

#include "formats/instr/releases.h"
#include "model/counters/edge_order.h"
#include "model/names/demangle.h"
#include "model/names/identity.h"
#include "validate/checks/checks.h"

/* An edit of the source seldom changes so many functions. */
enum { FEWEST_WIDELY_STALE = 3, WIDELY_STALE_PERCENT = 10 };

struct losses {
    const struct pk_matching *matching;
    const struct pk_build_fit *fit;
    /* For functions whose hash differs, and for those that the compiler does not find by name. */
    enum pk_severity stale_severity, name_severity;
    const char *stale_cause;
};

static struct pk_span new_name_of(const struct pk_matching *matching,
                                  const struct pk_lookup *lookup) {
    return pk_name_text(&matching->build->names,
                        matching->build->list.items[lookup->counterpart].name);
}

static enum pk_rule_id cause_of_rename(const struct pk_matching *matching, struct pk_span old,
                                       struct pk_span now) {
    struct pk_name_parts ours = pk_name_split(old), theirs = pk_name_split(now);
    bool same_file = !matching->has_hashes || pk_span_equal(ours.file, theirs.file);
    if (same_file && pk_span_equal(ours.function, theirs.function))
        return PK_RULE_STATIC_NAME_DELIMITER;
    if (pk_is_rust_name(old) &&
        !(same_file &&
          pk_span_equal(pk_canonical_name(ours.function, PK_CUT_KNOWN), theirs.function)))
        return PK_RULE_RUST_SYMBOL_HASH_DRIFT;
    return same_file ? PK_RULE_NAME_SUFFIX_MISMATCH : PK_RULE_STATIC_PATH_MISMATCH;
}

/* PK_RULE_COUNT if nothing is to be reported here. */
static enum pk_rule_id rule_of(const struct pk_matching *matching, const struct pk_lookup *lookup) {
    struct pk_span old = pk_name_text(&matching->subject->profile->names, lookup->name);
    switch (lookup->outcome) {
    case PK_STALE:
        return PK_RULE_STALE_FUNCTIONS;
    case PK_ABSENT:
    case PK_NEVER_SOUGHT:
        return PK_RULE_UNMATCHED_FUNCTIONS;
    case PK_CANNOT_TELL:
        return PK_RULE_BUILD_CANNOT_TELL;
    case PK_REDECLARED:
        return PK_RULE_DECLARATION_CHANGED;
    case PK_RENAMED:
        return cause_of_rename(matching, old, new_name_of(matching, lookup));
    default:
        return PK_RULE_COUNT;
    }
}

static void grade(struct losses *losses) {
    const struct pk_matching *matching = losses->matching;
    const struct pk_subject *subject = matching->subject;
    uint64_t stale = 0, not_found = 0;
    for (size_t id = 0; id < matching->lookups.count; id++) {
        const struct pk_lookup *lookup = &matching->lookups.items[id];
        enum pk_rule_id rule = rule_of(matching, lookup);
        bool by_name = rule == PK_RULE_UNMATCHED_FUNCTIONS || rule == PK_RULE_DECLARATION_CHANGED ||
                       rule == PK_RULE_NAME_SUFFIX_MISMATCH;
        uint64_t *sum = by_name ? &not_found : &stale;
        if ((by_name || rule == PK_RULE_STALE_FUNCTIONS) &&
            pk_is_wanted(subject->validation, rule, pk_subject_name(subject, lookup->name)))
            *sum = pk_saturating_add(*sum, lookup->weight);
    }
    losses->stale_severity =
        pk_grade_loss(subject, PK_RULE_STALE_FUNCTIONS, pk_percent(stale, losses->fit->counts));
    losses->name_severity = pk_grade_loss(subject, PK_RULE_UNMATCHED_FUNCTIONS,
                                          pk_percent(not_found, losses->fit->counts));
    /* Symbols do not show a function that was inlined everywhere. */
    if (!matching->has_hashes && !matching->is_unrelated && (subject->profile->kinds & PK_COUNTERS))
        losses->name_severity = PK_MIN(losses->name_severity, PK_WARNING);
}

/* Only a raw profile tells the release of its compiler; others tell at most the side of LLVM 18. */
static const char *cause_of_staleness(const struct losses *losses) {
    const pk_validation *validation = losses->matching->subject->validation;
    const struct pk_target *compiler = &validation->build_compiler;
    unsigned trained = validation->profile->counters.producer.raw_version;
    size_t stale = losses->fit->mismatched_functions,
           found = stale + losses->fit->profiled_functions;
    if (compiler->name && (pk_counters_misread_by(validation->profile, compiler->edge_order) ||
                           (trained && compiler->raw_version && trained != compiler->raw_version)))
        return pk_validation_text(
            validation, "the compiler has changed, and %s gives it another hash", compiler->name);
    if (validation->build->is_ir && validation->build->is_front_end)
        return validation->profile->counters.flags & PK_IR_LEVEL
                   ? "it is in a part of the build that the front end instruments, or has changed"
                   : "it is in a part of the build that is instrumented at IR level, or has "
                     "changed";
    if (stale >= FEWEST_WIDELY_STALE && pk_percent(stale, found) >= (double)WIDELY_STALE_PERCENT)
        return pk_validation_text(validation,
                                  "%zu of %zu functions have another control flow, as when the "
                                  "compiler or its flags change",
                                  stale, found);
    return "its control flow has changed";
}

static void report_stale(const struct losses *losses, const struct pk_lookup *lookup,
                         struct pk_finding_details details) {
    const struct pk_matching *matching = losses->matching;
    const struct pk_program_record *function = &matching->build->list.items[lookup->counterpart];
    bool is_renamed =
        pk_function_key(pk_name_of(&matching->build->names, function->name), PK_SAME_FUNCTION) !=
        pk_function_key(*details.name, PK_SAME_FUNCTION);
    details.severity = losses->stale_severity;
    if (lookup->data && function->hash == lookup->hash)
        pk_add_finding(matching->subject, details,
                       "it has %" PRIu32 " counters, and %" PRIu32 " in the build",
                       lookup->data->counter_count, function->counter_count);
    else
        pk_add_finding(matching->subject, details, "%s%s", losses->stale_cause,
                       is_renamed ? "; its name is spelled otherwise too" : "");
}

static void report_redeclared(const struct pk_subject *subject, struct pk_span old,
                              struct pk_finding_details details) {
    struct pk_span file = pk_name_split(details.new_name).file;
    struct pk_demangled buffer;
    if (!pk_differ_in_linkage_only(old, details.new_name))
        pk_add_finding(subject, details, "its signature is now '%.*s'",
                       PK_SPAN_ARGS(pk_demangle(pk_symbol_of(details.new_name), &buffer)));
    else if (file.size)
        pk_add_finding(subject, details, "it is now static, in '%.*s'", PK_SPAN_ARGS(file));
    else
        pk_add_finding(subject, details, "it is no longer static");
}

static void report_renamed(const struct losses *losses, const struct pk_lookup *lookup,
                           struct pk_finding_details details) {
    const struct pk_matching *matching = losses->matching;
    const struct pk_subject *subject = matching->subject;
    unsigned llvm = subject->validation->target.llvm;
    struct pk_span old = pk_name_text(&subject->profile->names, lookup->name),
                   now = new_name_of(matching, lookup);
    /* The rules on names have reported these. */
    if (details.rule == PK_RULE_STATIC_NAME_DELIMITER &&
        ((llvm && llvm < PK_SEMICOLON_RELEASE) || pk_name_split(old).separator == ':'))
        return;
    if (lookup->is_certain &&
        (matching->has_hashes || (!lookup->data && details.rule == PK_RULE_NAME_SUFFIX_MISMATCH)))
        details.repair = PK_RENAME;
    if (details.rule == PK_RULE_NAME_SUFFIX_MISMATCH)
        details.severity = PK_MAX(losses->name_severity, PK_WARNING);
    else if (details.rule == PK_RULE_DECLARATION_CHANGED)
        details.severity = losses->name_severity;
    details.new_name = now;
    details.is_hidden = !lookup->weight;
    if (!lookup->is_certain)
        pk_add_finding(subject, details, "more than one function could be it under a new name");
    else if (details.rule == PK_RULE_DECLARATION_CHANGED)
        report_redeclared(subject, old, details);
    else if (details.rule == PK_RULE_STATIC_PATH_MISMATCH)
        pk_add_finding(subject, details, "the build spells its file '%.*s'",
                       PK_SPAN_ARGS(pk_name_split(now).file));
    else if (details.rule == PK_RULE_RUST_SYMBOL_HASH_DRIFT)
        pk_add_finding(subject, details, "its symbol hash or codegen unit has changed");
    else
        pk_add_finding(subject, details, "the build calls it '%.*s'", PK_SPAN_ARGS(now));
}

static void report_unknown(const struct losses *losses, const struct pk_lookup *lookup,
                           struct pk_finding_details details) {
    const struct pk_subject *subject = losses->matching->subject;
    if (losses->fit->unknown_percent < pk_threshold(subject, PK_UNMATCHED_WARNING_PERCENT))
        details.severity = PK_NOTE;
    if (details.counts)
        pk_add_finding(subject, details, "cannot tell, since %s", lookup->doubt);
}

void pk_report_losses(const struct pk_matching *matching, const struct pk_build_fit *fit) {
    struct losses losses = {matching, fit};
    grade(&losses);
    losses.stale_cause = cause_of_staleness(&losses);
    for (size_t id = 0; id < matching->lookups.count; id++) {
        const struct pk_lookup *lookup = &matching->lookups.items[id];
        struct pk_finding_details details = {
            rule_of(matching, lookup), pk_subject_name(matching->subject, lookup->name),
            lookup->weight, pk_percent(lookup->weight, fit->counts)};
        if (details.rule == PK_RULE_STALE_FUNCTIONS) {
            report_stale(&losses, lookup, details);
        } else if (details.rule == PK_RULE_UNMATCHED_FUNCTIONS) {
            details.severity = losses.name_severity;
            if (lookup->weight)
                pk_add_finding(matching->subject, details, "%s",
                               lookup->outcome == PK_ABSENT
                                   ? "it is not in the build"
                                   : "the compiler does not look it up under this name");
        } else if (details.rule == PK_RULE_BUILD_CANNOT_TELL) {
            report_unknown(&losses, lookup, details);
        } else if (details.rule != PK_RULE_COUNT) {
            report_renamed(&losses, lookup, details);
        }
    }
}
