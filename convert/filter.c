/* Keeps the functions whose names match. */
#include "convert/steps.h"
#include "model/names/name_filter.h"

struct tally {
    struct pk_filter *filter;
    size_t tested, passed;
};

static bool passes_and_counts(const struct pk_name *name, void *arg) {
    struct tally *tally = arg;
    bool passes = pk_filter_passes(name, tally->filter);
    tally->tested++;
    tally->passed += passes;
    return passes;
}

pk_error *pk_step_filter(pk_profile *profile, const struct pk_conversion *conversion) {
    const struct pk_convert_options *options = conversion->options;
    if (!options->include.count && !options->exclude.count)
        return NULL;
    struct pk_filter *filter;
    PK_TRY(pk_filter_new(options->include, options->exclude, &filter));
    struct tally tally = {filter};
    pk_error *error = pk_gcov_check_filter(profile, pk_filter_passes, filter);
    if (!error)
        error = pk_profile_retain(profile, passes_and_counts, &tally);
    if (!error)
        error = pk_filter_check(filter);
    if (!error && tally.tested && !tally.passed)
        pk_diagnose(
            &options->listener, PK_WARN(PK_FAULT_NO_FUNCTIONS, .file = NULL),
            "no function passes the filters, so the output is empty; patterns match mangled names");
    pk_filter_free(filter);
    return error;
}
