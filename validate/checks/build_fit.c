/* How much of a profile a build will use, and why it loses the rest. */
#include "formats/instr/releases.h"
#include "model/names/identity.h"
#include "validate/build/matching.h"
#include "validate/checks/checks.h"

/* A program also holds the runtime and the standard library, which nobody instruments. */
enum { FEWEST_DEFINED = 100, FEWEST_LINKED = 5000 };

static struct pk_span partner_name(const struct pk_matching *matching,
                                   const struct pk_claim *claim) {
    return pk_name_text(&matching->build->names, matching->build->list.items[claim->partner].name);
}

static struct pk_finding_details details_for(const struct pk_matching *matching,
                                             const struct pk_claim *claim, enum pk_rule_id rule) {
    return (struct pk_finding_details){rule, pk_subject_name(matching->subject, claim->name),
                                       claim->weight, pk_percent(claim->weight, matching->total)};
}

static enum pk_severity grade(const struct pk_matching *matching, enum pk_fate fate,
                              enum pk_rule_id rule) {
    const struct pk_subject *subject = matching->subject;
    uint64_t lost = 0;
    for (size_t id = 0; id < matching->claims.count; id++) {
        const struct pk_claim *claim = &matching->claims.items[id];
        if (claim->fate == fate &&
            pk_is_wanted(subject->validation, rule, pk_subject_name(subject, claim->name)))
            lost = pk_saturating_add(lost, claim->weight);
    }
    bool is_guess =
        !matching->has_hashes && !matching->is_unrelated && (subject->profile->kinds & PK_COUNTERS);
    enum pk_severity severity = pk_grade_loss(subject, rule, pk_percent(lost, matching->total));
    return is_guess && severity == PK_ERROR ? PK_WARNING : severity;
}

static void report_stale(const struct pk_matching *matching, const struct pk_claim *claim,
                         enum pk_severity severity) {
    const struct pk_subject *subject = matching->subject;
    const struct pk_program_record *function = &matching->build->list.items[claim->partner];
    struct pk_finding_details details = details_for(matching, claim, PK_RULE_STALE_FUNCTIONS);
    details.severity = severity;
    if (pk_name_guid(&matching->build->names, function->name) != details.name->guid)
        pk_add_finding(subject, details,
                       "its control flow has changed, and so has the spelling of its name");
    else if (function->hash == claim->hash)
        pk_add_finding(subject, details,
                       "it has %" PRIu32 " counters, and %" PRIu32 " in the build",
                       claim->counter_count, function->counter_count);
    else
        pk_add_finding(subject, details, "its control flow has changed");
}

static enum pk_rule_id cause_of(const struct pk_matching *matching, struct pk_span old,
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

static void report_renamed(const struct pk_matching *matching, const struct pk_claim *claim) {
    const struct pk_subject *subject = matching->subject;
    const pk_profile *profile = subject->profile;
    unsigned llvm = subject->validation->target.llvm;
    struct pk_span old = pk_name_text(&profile->names, claim->name);
    struct pk_span now = partner_name(matching, claim);
    struct pk_finding_details details = details_for(matching, claim, cause_of(matching, old, now));
    /* The rules on names have reported these. */
    if (details.rule == PK_RULE_STATIC_NAME_DELIMITER &&
        ((llvm && llvm < PK_SEMICOLON_RELEASE) || pk_name_split(old).separator == ':'))
        return;
    if (claim->is_certain &&
        (matching->has_hashes ||
         ((profile->kinds & PK_SAMPLES) && details.rule == PK_RULE_NAME_SUFFIX_MISMATCH)))
        details.repair = PK_RENAME;
    details.new_name = now;
    details.is_hidden = !claim->weight;
    if (!claim->is_certain)
        pk_add_finding(subject, details, "more than one function could be it under a new name");
    else if (details.rule == PK_RULE_STATIC_PATH_MISMATCH)
        pk_add_finding(subject, details, "the build spells its file '%.*s'",
                       PK_SPAN_ARGS(pk_name_split(now).file));
    else if (details.rule == PK_RULE_RUST_SYMBOL_HASH_DRIFT)
        pk_add_finding(subject, details, "its symbol hash or codegen unit has changed");
    else
        pk_add_finding(subject, details, "the build calls it '%.*s'", PK_SPAN_ARGS(now));
}

static void report_losses(const struct pk_matching *matching) {
    enum pk_severity stale = grade(matching, PK_STALE, PK_RULE_STALE_FUNCTIONS);
    enum pk_severity gone = grade(matching, PK_GONE, PK_RULE_UNMATCHED_FUNCTIONS);
    for (size_t id = 0; id < matching->claims.count; id++) {
        const struct pk_claim *claim = &matching->claims.items[id];
        if (claim->fate == PK_STALE) {
            report_stale(matching, claim, stale);
        } else if (claim->fate == PK_RENAMED) {
            report_renamed(matching, claim);
        } else if (claim->fate == PK_GONE && claim->weight) {
            struct pk_finding_details details =
                details_for(matching, claim, PK_RULE_UNMATCHED_FUNCTIONS);
            details.severity = gone;
            pk_add_finding(matching->subject, details, "it is not in the build");
        }
    }
}

/* Reports a build that can use none of the profile, whatever their names. */
static bool kinds_differ(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    const pk_profile *profile = subject->profile;
    bool is_ir = profile->counters.flags & PK_IR_LEVEL;
    bool has_probes = profile->samples.flags & PK_SAMPLE_PROBES;
    if (profile->samples.records.count && has_probes != (build->code.probed.list.count > 0)) {
        pk_add_finding(subject, PK_FINDING(PROBE_MODE_MISMATCH, .name = NULL),
                       "the %s has pseudo probes, and the %s has none",
                       has_probes ? "profile" : "build", has_probes ? "build" : "profile");
        return true;
    }
    if (profile->counters.records.count && build->is_ir != build->is_front_end &&
        build->is_ir != is_ir) {
        pk_add_finding(subject, PK_FINDING(MIXED_PROFILE_KINDS, .name = NULL),
                       "the profile is %s, and the build is instrumented %s",
                       is_ir ? "IR-level" : "front-end",
                       is_ir ? "by the front end" : "at IR level");
        return true;
    }
    return false;
}

static void check_instrumentation(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    size_t defined = build->code.defined.names.entries.count;
    size_t records = subject->profile->counters.records.count;
    if (!build->code.instrumented.list.count)
        pk_add_finding(
            subject, PK_FINDING(BUILD_NOT_INSTRUMENTED, .name = NULL),
            "only symbols are compared; an instrumented build shows changed paths and control "
            "flow too");
    if (records && defined >= (build->code.is_linked ? FEWEST_LINKED : FEWEST_DEFINED) &&
        pk_percent(records, defined) < pk_threshold(subject, PK_INSTRUMENTED_PERCENT))
        pk_add_finding(subject, PK_FINDING(UNDER_INSTRUMENTED, .name = NULL),
                       "it has %zu record%s, and the build defines %zu functions", records,
                       pk_plural(records), defined);
}

pk_error *pk_check_build(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    if (!build || !pk_build_lists_functions(build))
        return NULL;
    struct pk_matching matching = {subject};
    pk_error *error = pk_match_build(&matching);
    bool unusable = !error && kinds_differ(subject);
    struct pk_build_fit fit = {.mismatched_functions = matching.mismatched,
                               .is_misread = pk_misreading_compiler(subject),
                               .by_names_only = !matching.has_hashes && !unusable};
    for (size_t id = 0; !error && id < matching.claims.count; id++)
        pk_fit_add(&fit, matching.claims.items[id].weight,
                   !unusable && matching.claims.items[id].fate == PK_APPLIES);
    matching.total = fit.counts;
    if (!error && !unusable)
        pk_report_unseen(&matching, &fit);
    if (fit.functions)
        pk_set_fit(subject, fit);
    if (!error && !unusable)
        report_losses(&matching);
    if (!error && (subject->profile->kinds & PK_COUNTERS))
        check_instrumentation(subject);
    pk_matching_release(&matching);
    return error;
}
