/* What gcc will say when it compiles a build with a tree, and how much of the tree it will use. */
#include "formats/gcov/build.h"
#include "validate/gcov/checks.h"

enum fate { UNMATCHED, LOST, APPLIES };

struct judging {
    const struct pk_subject *subject;
    struct pk_gcov_match match;
    struct pk_build_fit fit;
    enum pk_severity of_missing, of_unmatched;
    bool reports;        /* the first pass only weighs, since the weights decide the severities */
    uint8_t *fates;      /* by function of the tree */
    uint32_t *positions; /* likewise, by record of the unit at hand */
    uint64_t missing;
    bool has_blind_spot;
};

static void report_location(const struct judging *judging, const struct pk_gcov_unit_match *unit) {
    const struct pk_subject *subject = judging->subject;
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

static struct pk_finding_details about_pair(const struct judging *judging, enum pk_rule_id rule,
                                            const struct pk_gcov_record *trained,
                                            const struct pk_gcov_record *built) {
    const pk_profile *tree = judging->match.tree, *build = judging->match.build;
    bool by_tree = trained && trained->is_named && !built->is_named;
    return (struct pk_finding_details){rule,
                                       by_tree ? &tree->names.entries.items[trained->name]
                                               : &build->names.entries.items[built->name],
                                       trained ? pk_gcov_weight(tree, trained) : 0,
                                       .repair = trained ? PK_REWRITE : PK_NO_REPAIR};
}

static void report_change(const struct judging *judging, const struct pk_subject *about,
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
    struct pk_finding_details details = about_pair(judging, rows[change].rule, trained, built);
    details.repair = change == PK_GCOV_KIND_MISSING ? PK_NO_REPAIR : details.repair;
    pk_add_finding(about, details, "%s", rows[change].message);
}

/* Gives whether gcc, once it has found the file, takes the function's counts without complaint. */
static bool judge_function(struct judging *judging, const struct pk_subject *about,
                           const struct pk_gcov_unit_match *unit, size_t index) {
    const struct pk_gcov_record *built = &unit->built->records[index];
    struct pk_gcov_partner partner = unit->partners[index];
    uint32_t taken = partner.by_ident != PK_NONE ? partner.by_ident : partner.record;
    const struct pk_gcov_record *trained = taken == PK_NONE ? NULL : &unit->trained->records[taken];
    enum pk_gcov_change change =
        trained ? pk_gcov_change_of(unit, trained, built) : PK_GCOV_UNCHANGED;
    if (partner.by_ident == PK_NONE) {
        struct pk_finding_details details =
            about_pair(judging, PK_RULE_GCDA_FUNCTION_MISSING, trained, built);
        details.severity = trained ? judging->of_missing : 0;
        details.repair = pk_gcov_can_carry(change) ? details.repair : PK_NO_REPAIR;
        if (judging->reports)
            pk_add_finding(
                about, details, "%s",
                !trained ? "the file has no record of it"
                : !pk_gcov_can_carry(change)
                    ? "its record has another ident, and its code has changed"
                : partner.is_guessed
                    ? "the record that seems to be its own has another ident"
                    : "its record has another ident, since its source or object has moved");
        judging->missing = pk_saturating_add(judging->missing, details.counts);
        return false;
    }
    bool applies = !change && trained->data.lineno_checksum == built->data.lineno_checksum;
    judging->has_blind_spot |= applies && !(trained->graph && built->graph) &&
                               unit->trained->object.stamp != unit->built->object.stamp;
    judging->fit.mismatched_functions += !applies && judging->reports;
    if (!applies && judging->reports)
        report_change(judging, about, change, trained, built);
    return applies;
}

static bool check_version(const struct judging *judging, const struct pk_subject *about,
                          const struct pk_gcov_unit_match *unit) {
    const struct pk_gcov_unit *trained = unit->trained, *built = unit->built;
    if (trained->object.version == built->object.version)
        return true;
    bool has_graphs = pk_gcov_has_graphs(trained) && pk_gcov_has_graphs(built);
    if (judging->reports)
        pk_add_finding(about,
                       PK_FINDING(GCDA_VERSION,
                                  .counts = pk_gcov_unit_weight(about->profile, trained),
                                  .repair = has_graphs ? PK_REWRITE : PK_NO_REPAIR),
                       "it is from GCC %u.%u, and the build from GCC %u.%u", trained->release / 100,
                       trained->release % 100, built->release / 100, built->release % 100);
    return false;
}

static void judge_unit(struct judging *judging, const struct pk_gcov_unit_match *unit) {
    if (judging->reports && unit->location != PK_GCOV_FOUND)
        report_location(judging, unit);
    const struct pk_gcov_unit *trained = unit->trained;
    if (!trained)
        return;
    struct pk_subject about = pk_about_unit(judging->subject, trained);
    bool is_read = check_version(judging, &about, unit);
    bool is_used = about.purpose != PK_FOR_PGO ||
                   (unit->location >= PK_GCOV_PERHAPS_FOUND && trained->object.summary_count);
    size_t next = trained->first_function;
    PK_EACH_GCOV_RECORD (record, trained)
        judging->positions[record - trained->records] = (uint32_t)next++;
    PK_EACH_GCOV_RECORD (built, unit->built) {
        size_t index = (size_t)(built - unit->built->records);
        bool applies = is_read && judge_function(judging, &about, unit, index) && is_used;
        struct pk_gcov_partner partner = unit->partners[index];
        uint32_t record = partner.by_ident != PK_NONE ? partner.by_ident : partner.record;
        if (record != PK_NONE) {
            uint8_t *fate = &judging->fates[judging->positions[record]];
            *fate = applies || *fate == APPLIES ? APPLIES : LOST;
        }
    }
}

static uint64_t weigh_fates(struct judging *judging) {
    const pk_profile *tree = judging->match.tree;
    uint64_t unmatched = 0;
    for (size_t i = 0; i < tree->gcov.functions.count; i++) {
        uint64_t weight =
            pk_gcov_weight(tree, pk_gcov_record_at(&tree->gcov, tree->gcov.functions.items[i]));
        pk_fit_add(&judging->fit, weight, judging->fates[i] == APPLIES);
        unmatched = pk_saturating_add(unmatched, judging->fates[i] == UNMATCHED ? weight : 0);
    }
    return unmatched;
}

static void report_unmatched(const struct judging *judging) {
    const struct pk_subject *subject = judging->subject;
    const struct pk_gcov *tree = &subject->profile->gcov;
    PK_EACH_GCOV_UNIT (unit, tree) {
        struct pk_subject about = pk_about_unit(subject, unit);
        uint64_t weight = unit->is_copy ? 0 : pk_gcov_unit_weight(subject->profile, unit);
        bool is_taken = judging->match.is_taken[unit - tree->units.items];
        if (weight && !is_taken)
            pk_add_finding(&about,
                           PK_FINDING(UNMATCHED_FUNCTIONS, .counts = weight,
                                      .severity = judging->of_unmatched),
                           "the build has no such object");
        size_t next = unit->first_function;
        PK_EACH_GCOV_RECORD (record, unit) {
            if (!weight || !is_taken || judging->fates[next++] != UNMATCHED)
                continue;
            struct pk_finding_details details =
                pk_gcda_finding(subject, PK_RULE_UNMATCHED_FUNCTIONS, record);
            details.severity = judging->of_unmatched;
            if (details.counts)
                pk_add_finding(&about, details, "the build's object has no such function");
        }
    }
}

static pk_error *judge(struct judging *judging) {
    const struct pk_subject *subject = judging->subject;
    const struct pk_gcov *tree = &subject->profile->gcov;
    struct pk_gcov_match *match = &judging->match;
    PK_TRY(pk_gcov_match(subject->profile, subject->validation->gcda_build, match));
    size_t most = 0;
    PK_EACH_GCOV_UNIT (unit, tree)
        most = PK_MAX(most, unit->object.function_count);
    judging->fates = pk_arena_zeroed(&match->arena, tree->functions.count, sizeof *judging->fates);
    judging->positions = pk_arena_allocate(&match->arena, most, sizeof *judging->positions);
    PK_TRY_ALLOC(judging->fates && judging->positions);
    for (size_t i = 0; i < match->count; i++)
        judge_unit(judging, &match->units[i]);
    uint64_t unmatched = weigh_fates(judging), total = judging->fit.counts;
    enum pk_severity of_missing =
        pk_grade_loss(subject, PK_RULE_STALE_FUNCTIONS, pk_percent(judging->missing, total));
    judging->of_missing = PK_MAX(of_missing, PK_WARNING);
    judging->of_unmatched =
        pk_grade_loss(subject, PK_RULE_UNMATCHED_FUNCTIONS, pk_percent(unmatched, total));
    judging->reports = true;
    for (size_t i = 0; i < match->count; i++)
        judge_unit(judging, &match->units[i]);
    report_unmatched(judging);
    pk_set_fit(subject, judging->fit);
    if (judging->has_blind_spot)
        pk_note_unchecked(
            subject,
            "whether both builds count the same arcs, which takes the .gcno files of both");
    return NULL;
}

pk_error *pk_check_gcda_build(const struct pk_subject *subject) {
    if (!subject->validation->gcda_build)
        return NULL;
    struct judging judging = {subject};
    pk_error *error = judge(&judging);
    pk_gcov_match_release(&judging.match);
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
        "files; "
        "with -flto, give the program");
}
