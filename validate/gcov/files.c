/* The headers, summaries and keys of a tree's files. */
#include "model/gcov/summaries.h"
#include "support/sort.h"
#include "validate/gcov/checks.h"

static pk_error *check_idents(const struct pk_subject *about, const struct pk_gcov_unit *unit) {
    size_t count = 0;
    struct pk_keyed *idents = pk_allocate(unit->object.function_count, 2 * sizeof *idents);
    PK_TRY_ALLOC(idents);
    PK_EACH_GCOV_RECORD (record, unit)
        idents[count++] = (struct pk_keyed){record->data.ident, (uint64_t)(record - unit->records)};
    pk_sort_keyed_with(idents, count, idents + count);
    for (size_t i = 1; i < count; i++) {
        const struct pk_gcov_record *a = &unit->records[idents[i - 1].value],
                                    *b = &unit->records[idents[i].value];
        if (a->data.ident == b->data.ident && (a->data.lineno_checksum != b->data.lineno_checksum ||
                                               a->data.cfg_checksum != b->data.cfg_checksum))
            pk_add_finding(about, pk_gcda_finding(about, PK_RULE_GCDA_IDENT_REPEATED, b),
                           "its ident %" PRIu32 " is another function's too", b->data.ident);
    }
    free(idents);
    return NULL;
}

/* gcc gives every function of an object a record of each kind that any of them uses. */
static bool check_kinds(const struct pk_subject *about, const struct pk_gcov_unit *unit) {
    unsigned kinds = 0;
    PK_EACH_GCOV_RECORD (record, unit)
        kinds |= record->data.kinds;
    PK_EACH_GCOV_RECORD (record, unit) {
        unsigned missing = kinds & ~record->data.kinds & ((1U << PK_GCOV_CONDITIONS) - 1);
        if (missing && !about->validation->gcda_build)
            pk_add_finding(about, pk_gcda_finding(about, PK_RULE_GCDA_KINDS_MISSING, record),
                           "it has no %s record, unlike other functions of its object",
                           pk_gcov_kind_name((unsigned)__builtin_ctz(missing)));
    }
    return kinds >> PK_GCOV_TIME & 1;
}

/* gcov-tool merge-stream writes a summary of zeros. */
static void check_summary(const struct pk_subject *about, const struct pk_gcov_unit *unit) {
    uint64_t largest = pk_gcov_largest_arc(unit), sum_max = pk_gcov_sum_max(&unit->object);
    if (!pk_gcov_runs(&unit->object))
        pk_add_finding(
            about,
            PK_FINDING(GCDA_NO_SUMMARY, .counts = pk_gcov_unit_weight(about->profile, unit),
                       .repair = PK_REWRITE),
            unit->object.summary_count ? "its summary counts no run" : "it has no summary");
    else if (sum_max < PK_MIN(largest, pk_gcov_sum_max_limit(unit->object.summaries)))
        pk_add_finding(about, PK_FINDING(GCDA_SUM_MAX_LOW, .repair = PK_REWRITE),
                       "its sum_max is %" PRIu64 ", and its largest arc counter %" PRIu64, sum_max,
                       largest);
}

/* The version that more than half of the files have, if there is one. */
static const struct pk_gcov_unit *prevailing_unit(const struct pk_gcov *gcov) {
    const struct pk_gcov_unit *candidate = NULL;
    size_t votes = 0;
    PK_EACH_GCOV_UNIT (unit, gcov) {
        candidate = votes ? candidate : unit;
        votes = unit->object.version == candidate->object.version ? votes + 1 : votes - 1;
    }
    return candidate;
}

static void check_version(const struct pk_subject *about, const struct pk_gcov_unit *unit,
                          const struct pk_gcov_unit *usual) {
    const struct pk_validate_options *options = &about->validation->options;
    unsigned major = unit->release / 100, minor = unit->release % 100;
    const pk_profile *build = about->validation->gcda_build;
    /* A build of the stated release reports the same, and can offer a repair. */
    bool is_reported = build && build->gcov.units.items[0].release / 100 == options->gcc;
    if (options->gcc && options->gcc != major && !is_reported)
        pk_add_finding(
            about, PK_FINDING(GCDA_VERSION, .counts = pk_gcov_unit_weight(about->profile, unit)),
            "it is from GCC %u.%u, not from GCC %u", major, minor, options->gcc);
    else if (!options->gcc && !build && unit->object.version != usual->object.version)
        pk_add_finding(
            about, PK_FINDING(GCDA_VERSION, .counts = pk_gcov_unit_weight(about->profile, unit)),
            "it is from GCC %u.%u, and %s from GCC %u.%u", major, minor, usual->object.path,
            usual->release / 100, usual->release % 100);
}

pk_error *pk_check_gcda_files(const struct pk_subject *subject) {
    const struct pk_gcov *gcov = &subject->profile->gcov;
    const struct pk_gcov_unit *usual = prevailing_unit(gcov);
    size_t without_values = 0;
    PK_EACH_GCOV_UNIT (unit, gcov) {
        if (unit->is_copy)
            continue;
        struct pk_subject about = pk_about_unit(subject, unit);
        PK_TRY(check_idents(&about, unit));
        without_values += !check_kinds(&about, unit) && unit->object.function_count;
        check_summary(&about, unit);
        check_version(&about, unit, usual);
        if (unit->object.checksum && unit->object.checksum != pk_gcov_unit_checksum(unit))
            pk_add_finding(&about, PK_FINDING(GCDA_CHECKSUM, .name = NULL),
                           "its checksum is 0x%08" PRIx32
                           ", and that of its functions 0x%08" PRIx32,
                           unit->object.checksum, pk_gcov_unit_checksum(unit));
        if (unit->twin != PK_NONE && unit->object.function_count &&
            !subject->validation->gcda_build)
            pk_add_finding(&about,
                           PK_FINDING(GCDA_OBJECT_REPEATED,
                                      .counts = pk_gcov_unit_weight(subject->profile, unit)),
                           "it is from the same compilation as %s",
                           gcov->units.items[unit->twin].object.path);
    }
    if (without_values && !subject->validation->gcda_build)
        pk_add_finding(subject, PK_FINDING(GCDA_KINDS_MISSING, .severity = PK_WARNING),
                       "%zu object%s only arc counters", without_values,
                       without_values == 1 ? " has" : "s have");
    if (subject->validation->options.llvm && subject->purpose == PK_FOR_PGO)
        pk_add_finding(subject, PK_FINDING(COMPILER_CANNOT_READ, .name = NULL),
                       "it is a profile for gcc, which no release of LLVM reads");
    if (!gcov->is_solved && gcov->functions.count)
        pk_note_unchecked(subject,
                          "whether the counts make a valid flow, which takes the .gcno files");
    return NULL;
}
