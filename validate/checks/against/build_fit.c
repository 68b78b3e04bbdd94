/* How much of a profile a build will use, and how much of the build gets a profile. */
#include "validate/build/matching.h"
#include "validate/checks/checks.h"

/* A program also holds the runtime and the standard library, which nobody instruments. */
enum { FEWEST_DEFINED = 100, FEWEST_LINKED = 5000 };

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

static struct pk_build_fit measure(const struct pk_matching *matching, bool is_usable) {
    struct pk_build_fit fit = {.by_names_only = !matching->has_hashes && is_usable,
                               .is_misread = pk_misreading_compiler(matching->subject)};
    uint64_t unknown = 0;
    for (size_t id = 0; id < matching->lookups.count; id++) {
        const struct pk_lookup *lookup = &matching->lookups.items[id];
        pk_fit_add(&fit, lookup->weight, is_usable && lookup->outcome == PK_APPLIES);
        if (is_usable && lookup->outcome == PK_CANNOT_TELL)
            unknown = pk_saturating_add(unknown, lookup->weight);
    }
    fit.unknown_percent = pk_percent(unknown, fit.counts);
    for (size_t id = 0; id < matching->build->list.count; id++) {
        fit.mismatched_functions += matching->states[id] == PK_MISMATCHED;
        fit.build_functions += matching->has_hashes && matching->states[id] != PK_NOT_COMPARED;
        fit.profiled_functions +=
            matching->has_hashes && is_usable && matching->states[id] == PK_GETS_COUNTS;
    }
    return fit;
}

static void note_unchecked(const struct pk_matching *matching) {
    const struct pk_subject *subject = matching->subject;
    if (matching->skipped_stages & PK_FIRST_STAGE)
        pk_note_unchecked(
            subject, "the first-stage records, since no build with -fprofile-generate was given");
    if (matching->skipped_stages & PK_SECOND_STAGE)
        pk_note_unchecked(
            subject,
            "the context-sensitive records, since no program with -fcs-profile-generate was given");
}

/* Sampling misses most functions, so only a counter profile is expected to have them all. */
static void report_new_functions(const struct pk_matching *matching) {
    const struct pk_program_records *build = matching->build;
    for (size_t id = 0; id < build->list.count; id++)
        if (matching->states[id] == PK_NO_PROFILE)
            pk_add_finding(
                matching->subject,
                PK_FINDING(NEW_FUNCTIONS,
                           .name = &build->names.entries.items[build->list.items[id].name]),
                "the profile has no record of it");
}

/* A build without any site was made with -disable-vp, which says nothing of the optimised build.
 * The compiler adapts to the profile's vtable sites, and skips functions that never ran. */
static void check_value_sites(const struct pk_matching *matching) {
    static const enum pk_value_kind_id kinds[] = {PK_INDIRECT_CALL, PK_MEMOP_SIZE};
    const struct pk_program_records *build = matching->build;
    bool has_sites = false;
    for (size_t id = 0; id < build->list.count; id++)
        has_sites |= build->list.items[id].site_counts[kinds[0]] ||
                     build->list.items[id].site_counts[kinds[1]];
    for (size_t id = 0; has_sites && id < matching->lookups.count; id++) {
        const struct pk_lookup *lookup = &matching->lookups.items[id];
        for (size_t i = 0;
             lookup->outcome == PK_APPLIES && lookup->weight && i < PK_COUNT_OF(kinds); i++) {
            unsigned ours = lookup->data->site_counts[kinds[i]],
                     theirs = build->list.items[lookup->counterpart].site_counts[kinds[i]];
            if (ours == theirs)
                continue;
            pk_add_finding(matching->subject,
                           PK_FINDING(VALUE_SITES_DIFFER,
                                      .name = pk_subject_name(matching->subject, lookup->name),
                                      .counts = lookup->weight),
                           "it has %u %s site%s, and %u in the build", ours,
                           pk_value_kinds[kinds[i]].name, pk_plural(ours), theirs);
            break;
        }
    }
}

static pk_error *compare_with_build(struct pk_matching *matching) {
    const struct pk_subject *subject = matching->subject;
    PK_TRY(pk_look_up_all(matching));
    PK_TRY(pk_find_renames(matching));
    PK_TRY(pk_reconsider_absent(matching));
    bool is_usable = !kinds_differ(subject);
    struct pk_build_fit fit = measure(matching, is_usable);
    if (fit.functions)
        pk_set_fit(subject, fit);
    note_unchecked(matching);
    if (is_usable)
        pk_report_losses(matching, &fit);
    if (!(subject->profile->kinds & PK_COUNTERS))
        return NULL;
    if (is_usable && matching->has_hashes)
        report_new_functions(matching);
    if (is_usable && matching->has_hashes && (subject->profile->counters.flags & PK_IR_LEVEL))
        check_value_sites(matching);
    check_instrumentation(subject);
    return NULL;
}

pk_error *pk_check_build(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    if (!build || !pk_build_lists_functions(build))
        return NULL;
    struct pk_matching matching = {subject};
    pk_error *error = compare_with_build(&matching);
    pk_matching_release(&matching);
    return error;
}
