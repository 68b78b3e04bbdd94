/* The coverage mapping of an object, joined with a profile and written as a tracefile. */
#include "formats/coverage/lcov.h"
#include "formats/coverage/problems.h"
#include "tests/fuzz/fuzz.h"

/* A region can span millions of lines, which would only make the target slow. */
enum { ENOUGH_OUTPUT = 1 << 18 };

static pk_error *stop_when_enough(void *arg, struct pk_span bytes) {
    size_t *total = arg;
    *total += bytes.size;
    return *total > ENOUGH_OUTPUT ? pk_error_new(PK_ERROR_LIMIT, "that is enough output") : NULL;
}

static void check_problem(const struct pk_coverage_problem *problem, void *arg) {
    (void)arg;
    if (!problem->fault || !*problem->message)
        fuzz_fail("a coverage problem is empty");
}

static void check_counts(const struct pk_function_regions *function) {
    for (uint32_t id = 0; id < function->view_count; id++)
        for (uint32_t i = 0; i < function->views[id].region_count; i++)
            if (function->views[id].regions[i].count > INT64_MAX)
                fuzz_fail("the count of a region has underflowed");
}

static pk_error *add_object(struct pk_object *object, void *covmap) {
    return pk_covmap_add_object(covmap, object, NULL, 1);
}

static pk_error *export(struct pk_coverage *coverage, const struct pk_covmap *covmap) {
    PK_TRY(pk_coverage_start(coverage));
    PK_TRY(pk_coverage_add(coverage, covmap, "first"));
    PK_TRY(pk_coverage_add(coverage, covmap, "second"));
    PK_TRY(pk_coverage_finish(coverage));
    for (size_t id = 0; id < coverage->functions.count; id++) {
        if (coverage->functions.items[id].binary)
            fuzz_fail("a binary that is given twice is counted twice");
        check_counts(&coverage->functions.items[id].regions);
    }
    PK_TRY(pk_coverage_each_problem(coverage, check_problem, NULL));
    size_t written = 0;
    struct pk_sink out = {.drain = stop_when_enough, .drain_arg = &written};
    pk_sink_fail(&out, pk_lcov_put(&out, coverage, NULL));
    pk_error *error = pk_sink_finish(&out);
    pk_sink_release(&out);
    return error;
}

void fuzz_run_coverage(const struct fuzz_input *input) {
    pk_profile *profile;
    if (!fuzz_succeeded(pk_read_memory(input->first.data, input->first.size, NULL, &profile)))
        return;
    const struct pk_source source = {input->second, input->second.size};
    struct pk_covmap covmap = {0};
    struct pk_coverage coverage = {profile, .threads = 1};
    if (fuzz_succeeded(pk_each_object(&source, add_object, &covmap)))
        fuzz_succeeded(export(&coverage, &covmap));
    pk_coverage_release(&coverage);
    pk_covmap_release(&covmap);
    pk_profile_free(profile);
}
