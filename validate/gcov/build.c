/* What gcc will say when it compiles a build with a tree, and how much of the tree it will use. */
#include "formats/gcov/build.h"
#include "validate/gcov/checks.h"

enum outcome { UNMATCHED, LOST, APPLIES };

struct comparison {
    const struct pk_subject *subject;
    struct pk_gcov_match match;
    struct pk_build_fit fit;
    enum pk_severity missing_severity, unmatched_severity;
    bool reports;        /* the first pass only weighs, since the weights decide the severities */
    uint8_t *outcomes;   /* by function of the tree */
    uint32_t *positions; /* likewise, by record of the unit at hand */
    uint64_t missing;
    bool has_unchecked_arcs;
};

static void report_location(const struct comparison *comparison,
                            const struct pk_gcov_unit_match *unit) {
    const struct pk_subject *subject = comparison->subject;
    const char *written = unit->built->object.path, *name = unit->names.items[0];
    bool is_data = unit->built->source == PK_GCOV_FROM_DATA;
    if (!unit->trained) {
        pk_add_finding(subject, PK_FINDING(GCDA_NOT_FOUND, .severity = PK_WARNING),
                       "it has no file for %s; that object was not part of the training", written);
        return;
    }
    struct pk_subject about = pk_about_unit(subject, unit->trained);
    struct pk_finding_details details =
        PK_FINDING(GCDA_NOT_FOUND, .repair = PK_REWRITE,
                   .counts = pk_gcov_unit_weight(subject->profile, unit->trained));
    if (unit->location == PK_GCOV_PERHAPS_FOUND) {
        details.severity = PK_WARNING;
        pk_add_finding(&about, details, "-fprofile-use=DIR finds it only if %s",
                       unit->built->release < PK_GCC(9, 0) ? "the object is named by just this path"
                       : strchr(unit->trained->object.path, '/')
                           ? "the object is named by an absolute path"
                           : "-fprofile-prefix-path is the object's directory");
    } else if (unit->location == PK_GCOV_MISPLACED && is_data) {
        pk_add_finding(&about, details, "the new build's file is %s", written);
    } else if (unit->location == PK_GCOV_MISPLACED) {
        pk_add_finding(&about, details,
                       "gcc will look for %s, or under -fprofile-use=DIR for DIR/%s", written,
                       name);
    }
}

static struct pk_finding_details about_pair(const struct comparison *comparison,
                                            enum pk_rule_id rule,
                                            const struct pk_gcov_record *trained,
                                            const struct pk_gcov_record *built) {
    const pk_profile *tree = comparison->match.tree, *build = comparison->match.build;
    bool by_tree = trained && trained->is_named && !built->is_named;
    return (struct pk_finding_details){rule,
                                       by_tree ? &tree->names.entries.items[trained->name]
                                               : &build->names.entries.items[built->name],
                                       trained ? pk_gcov_weight(tree, trained) : 0,
                                       .repair = trained ? PK_REWRITE : PK_NO_REPAIR};
}

static void report_change(const struct comparison *comparison, const struct pk_subject *about,
                          enum pk_gcov_change change, const struct pk_gcov_record *trained,
                          const struct pk_gcov_record *built) {
    static const struct {
        enum pk_rule_id rule;
        const char *message;
    } rows[] = {
        [PK_GCOV_UNCHANGED] = {PK_RULE_GCDA_LINES_MOVED,
                               "its line or the path of its source has changed"},
        [PK_GCOV_OTHER_ARCS_COUNTED] = {PK_RULE_GCDA_ARCS_DIFFER,
                                        "the build counts other arcs of it"},
        [PK_GCOV_OTHER_FLOW] = {PK_RULE_GCDA_FLOW_CHANGED, "its control flow has changed"},
        [PK_GCOV_OTHER_SITES] = {PK_RULE_GCDA_FLOW_CHANGED,
                                 "its number of value sites has changed"},
        [PK_GCOV_KIND_MISSING] = {PK_RULE_GCDA_KINDS_MISSING,
                                  "the build has a kind of counter for it that the file lacks"},
    };
    struct pk_finding_details details = about_pair(comparison, rows[change].rule, trained, built);
    details.repair = change == PK_GCOV_KIND_MISSING ? PK_NO_REPAIR : details.repair;
    pk_add_finding(about, details, "%s", rows[change].message);
}

/* Gives whether gcc, once it has found the file, takes the function's counts without complaint. */
static bool compare_function(struct comparison *comparison, const struct pk_subject *about,
                             const struct pk_gcov_unit_match *unit, size_t index) {
    const struct pk_gcov_record *built = &unit->built->records[index];
    struct pk_gcov_partner partner = unit->partners[index];
    uint32_t taken = partner.by_ident != PK_NONE ? partner.by_ident : partner.record;
    const struct pk_gcov_record *trained = taken == PK_NONE ? NULL : &unit->trained->records[taken];
    enum pk_gcov_change change =
        trained ? pk_gcov_change_of(unit, trained, built) : PK_GCOV_UNCHANGED;
    if (partner.by_ident == PK_NONE) {
        struct pk_finding_details details =
            about_pair(comparison, PK_RULE_GCDA_FUNCTION_MISSING, trained, built);
        details.severity = trained ? comparison->missing_severity : 0;
        details.repair = pk_gcov_can_carry(change) ? details.repair : PK_NO_REPAIR;
        if (comparison->reports)
            pk_add_finding(
                about, details, "%s",
                !trained ? "the file has no record of it"
                : !pk_gcov_can_carry(change)
                    ? "its record has another ident, and its code has changed"
                : partner.is_guessed
                    ? "the record that seems to be its own has another ident"
                    : "its record has another ident, since its source or object has moved");
        comparison->missing = pk_saturating_add(comparison->missing, details.counts);
        return false;
    }
    bool applies = !change && trained->data.lineno_checksum == built->data.lineno_checksum;
    comparison->has_unchecked_arcs |= applies && !(trained->graph && built->graph) &&
                                      unit->trained->object.stamp != unit->built->object.stamp;
    comparison->fit.mismatched_functions += !applies && comparison->reports;
    if (!applies && comparison->reports)
        report_change(comparison, about, change, trained, built);
    return applies;
}

static bool check_version(const struct comparison *comparison, const struct pk_subject *about,
                          const struct pk_gcov_unit_match *unit) {
    const struct pk_gcov_unit *trained = unit->trained, *built = unit->built;
    if (trained->object.version == built->object.version)
        return true;
    bool has_graphs = pk_gcov_has_graphs(trained) && pk_gcov_has_graphs(built);
    if (comparison->reports)
        pk_add_finding(about,
                       PK_FINDING(GCDA_VERSION,
                                  .counts = pk_gcov_unit_weight(about->profile, trained),
                                  .repair = has_graphs ? PK_REWRITE : PK_NO_REPAIR),
                       "it is from GCC %u.%u, and the build from GCC %u.%u", trained->release / 100,
                       trained->release % 100, built->release / 100, built->release % 100);
    return false;
}

static void compare_unit(struct comparison *comparison, const struct pk_gcov_unit_match *unit) {
    if (comparison->reports && unit->location != PK_GCOV_FOUND)
        report_location(comparison, unit);
    const struct pk_gcov_unit *trained = unit->trained;
    if (!trained)
        return;
    struct pk_subject about = pk_about_unit(comparison->subject, trained);
    bool is_read = check_version(comparison, &about, unit);
    bool is_used = about.purpose != PK_FOR_PGO ||
                   (unit->location >= PK_GCOV_PERHAPS_FOUND && trained->object.summary_count);
    size_t next = trained->first_function;
    PK_EACH_GCOV_RECORD (record, trained)
        comparison->positions[record - trained->records] = (uint32_t)next++;
    PK_EACH_GCOV_RECORD (built, unit->built) {
        size_t index = (size_t)(built - unit->built->records);
        bool applies = is_read && compare_function(comparison, &about, unit, index) && is_used;
        struct pk_gcov_partner partner = unit->partners[index];
        uint32_t record = partner.by_ident != PK_NONE ? partner.by_ident : partner.record;
        if (record != PK_NONE) {
            uint8_t *outcome = &comparison->outcomes[comparison->positions[record]];
            *outcome = applies || *outcome == APPLIES ? APPLIES : LOST;
        }
    }
}

static uint64_t weigh_outcomes(struct comparison *comparison) {
    const pk_profile *tree = comparison->match.tree;
    uint64_t unmatched = 0;
    for (size_t i = 0; i < tree->gcov.functions.count; i++) {
        uint64_t weight =
            pk_gcov_weight(tree, pk_gcov_record_at(&tree->gcov, tree->gcov.functions.items[i]));
        pk_fit_add(&comparison->fit, weight, comparison->outcomes[i] == APPLIES);
        unmatched = pk_saturating_add(unmatched, comparison->outcomes[i] == UNMATCHED ? weight : 0);
    }
    return unmatched;
}

static void report_unmatched(const struct comparison *comparison) {
    const struct pk_subject *subject = comparison->subject;
    const struct pk_gcov *tree = &subject->profile->gcov;
    PK_EACH_GCOV_UNIT (unit, tree) {
        struct pk_subject about = pk_about_unit(subject, unit);
        uint64_t weight = unit->is_copy ? 0 : pk_gcov_unit_weight(subject->profile, unit);
        bool is_taken = comparison->match.is_taken[unit - tree->units.items];
        if (weight && !is_taken)
            pk_add_finding(&about,
                           PK_FINDING(UNMATCHED_FUNCTIONS, .counts = weight,
                                      .severity = comparison->unmatched_severity),
                           "the build has no such object");
        size_t next = unit->first_function;
        PK_EACH_GCOV_RECORD (record, unit) {
            if (!weight || !is_taken || comparison->outcomes[next++] != UNMATCHED)
                continue;
            struct pk_finding_details details =
                pk_gcda_finding(subject, PK_RULE_UNMATCHED_FUNCTIONS, record);
            details.severity = comparison->unmatched_severity;
            if (details.counts)
                pk_add_finding(&about, details, "the build's object has no such function");
        }
    }
}

static pk_error *compare(struct comparison *comparison) {
    const struct pk_subject *subject = comparison->subject;
    const struct pk_gcov *tree = &subject->profile->gcov;
    struct pk_gcov_match *match = &comparison->match;
    PK_TRY(pk_gcov_match(subject->profile, subject->validation->gcda_build, match));
    size_t most = 0;
    PK_EACH_GCOV_UNIT (unit, tree)
        most = PK_MAX(most, unit->object.function_count);
    comparison->outcomes = pk_scratch(subject, tree->functions.count, sizeof *comparison->outcomes);
    comparison->positions = pk_scratch(subject, most, sizeof *comparison->positions);
    PK_TRY_ALLOC(comparison->outcomes && comparison->positions);
    for (size_t i = 0; i < match->count; i++)
        compare_unit(comparison, &match->units[i]);
    uint64_t unmatched = weigh_outcomes(comparison), total = comparison->fit.counts;
    enum pk_severity missing_severity =
        pk_grade_loss(subject, PK_RULE_STALE_FUNCTIONS, pk_percent(comparison->missing, total));
    comparison->missing_severity = PK_MAX(missing_severity, PK_WARNING);
    comparison->unmatched_severity =
        pk_grade_loss(subject, PK_RULE_UNMATCHED_FUNCTIONS, pk_percent(unmatched, total));
    comparison->reports = true;
    for (size_t i = 0; i < match->count; i++)
        compare_unit(comparison, &match->units[i]);
    report_unmatched(comparison);
    pk_set_fit(subject, comparison->fit);
    if (comparison->has_unchecked_arcs)
        pk_note_unchecked(
            subject,
            "whether both builds count the same arcs, which takes the .gcno files of both");
    return NULL;
}

pk_error *pk_check_gcda_build(const struct pk_subject *subject) {
    if (!subject->validation->gcda_build)
        return NULL;
    struct comparison comparison = {subject};
    pk_error *error = compare(&comparison);
    pk_gcov_match_release(&comparison.match);
    return error;
}

pk_error *pk_gcda_build_read(pk_validation *validation) {
    struct pk_strings paths = validation->options.against;
    PK_TRY(pk_gcov_read_build(paths, pk_read_one_file, &validation->gcda_build));
    if (validation->gcda_build->gcov.units.count)
        return NULL;
    return pk_error_advise(
        pk_error_in_file(
            pk_error_new(PK_ERROR_NEEDS_INPUT, "it has no code that gcc has instrumented"),
            paths.items[0]),
        "give a program or objects built with -fprofile-generate, which need not be run, or .gcno "
        "files; with -flto, give the program");
}
