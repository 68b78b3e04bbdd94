#include "formats/coverage/lcov.h"
#include "formats/coverage/problems.h"
#include "formats/format.h"

#include <profkit/convert.h>

/* A function without a record counts as never run. */
static pk_error *refuse_filters(pk_profile *profile, const struct pk_conversion *conversion) {
    (void)profile;
    if (!conversion->options->include.count && !conversion->options->exclude.count)
        return NULL;
    return pk_error_advise(
        pk_error_new(
            PK_ERROR_USAGE,
            "a tracefile would show the functions that are filtered out as if they never ran"),
        "choose source files instead");
}

static pk_error *negotiate(const pk_profile *profile, struct pk_writing *writing) {
    struct pk_coverage_options options;
    pk_options_load(&options, sizeof options, writing->options->coverage);
    if (profile->counters.flags & PK_IR_LEVEL)
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "an IR-level profile has no source regions"),
            "build with -fprofile-instr-generate -fcoverage-mapping, or -Cinstrument-coverage");
    if (!options.binaries.count)
        return pk_error_suggest(
            pk_error_new(
                PK_ERROR_NEEDS_INPUT,
                "the lines of a tracefile come from the coverage mappings of the programs"),
            PK_REMEDY_GIVE_BINARY, "name each program and library");
    /* A tracefile is a report, so nobody expects it to hold the rest of the profile. */
    writing->keeps = writing->uses;
    return NULL;
}

/* Only what changes the tracefile is worth a warning. The validator lists the rest. */
static void warn(const struct pk_coverage_problem *problem, void *listener) {
    if (problem->fault == PK_FAULT_COVERAGE_HARMLESS_MISMATCH ||
        problem->fault == PK_FAULT_COVERAGE_HIDDEN_BY_LLVM_COV ||
        problem->fault == PK_FAULT_COVERAGE_SHARED_RECORD)
        return;
    pk_diagnose(listener,
                PK_WARN(problem->fault, .file = problem->file,
                        .function = problem->name ? problem->name->text : NULL),
                "%s", problem->message);
}

static pk_error *check_related(const struct pk_coverage *coverage) {
    const struct pk_counters *counters = &coverage->profile->counters;
    for (size_t id = 0; id < counters->records.count; id++)
        if (coverage->name_uses[counters->records.items[id].name] & PK_NAME_IS_IN_BINARY)
            return NULL;
    if (!counters->records.count)
        return NULL;
    pk_error *error =
        pk_error_new(PK_ERROR_INCOMPATIBLE, "none of its functions is in the binaries");
    return pk_error_suggest(pk_error_in_file(error, coverage->profile->meta.origin),
                            PK_REMEDY_GIVE_BINARY, "name the programs that were run");
}

static pk_error *read_binaries(struct pk_coverage *coverage, struct pk_build_files *files,
                               const struct pk_listener *listener) {
    struct pk_coverage unread = *coverage;
    bool found_old_builds;
    PK_TRY(pk_build_files_list(files, coverage->options.binaries));
    PK_TRY(pk_coverage_read(coverage, files->list.items, files->list.count));
    PK_TRY(pk_coverage_pass_over_old_builds(coverage, files, listener, &found_old_builds));
    if (!found_old_builds)
        return NULL;
    pk_coverage_release(coverage);
    *coverage = unread;
    return pk_coverage_read(coverage, files->list.items, files->list.count);
}

static pk_error *write_lcov(const pk_profile *profile, const struct pk_writing *writing,
                            struct pk_sink *out) {
    const struct pk_write_options *options = writing->options;
    struct pk_listener listener = options->listener;
    struct pk_coverage coverage = {profile, .threads = options->threads};
    pk_options_load(&coverage.options, sizeof coverage.options, options->coverage);
    struct pk_build_files files = {0};
    pk_error *error = read_binaries(&coverage, &files, &listener);
    if (!error && !coverage.binaries.count)
        error = pk_error_advise(
            pk_error_in_file(pk_error_new(PK_ERROR_NEEDS_INPUT, "it has no coverage mapping"),
                             coverage.options.binaries.items[0]),
            "build with -fcoverage-mapping, or -Cinstrument-coverage");
    if (!error)
        error = check_related(&coverage);
    if (!error)
        error = pk_coverage_each_problem(&coverage, warn, &listener);
    if (!error)
        error = pk_lcov_put(out, &coverage, &listener);
    pk_coverage_release(&coverage);
    pk_build_files_release(&files);
    return error;
}

static const struct pk_format lcov = {
    .info = {"lcov", "a tracefile of source coverage, made with the programs' mappings",
             ".info .lcov", NULL, "yes", PK_COUNTERS},
    .adapt = refuse_filters,
    .negotiate = negotiate,
    .write = write_lcov,
};

const struct pk_format *const pk_coverage_formats[] = {&lcov, NULL};
