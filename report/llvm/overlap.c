/* Reading the two sides of `overlap`, at once. */
#include "report/llvm/overlap.h"

#include "support/options.h"
#include "support/os/parallel.h"

struct loading {
    struct pk_overlap_job *job;
    struct pk_read_options read;
    struct pk_diag_log logs[PK_SIDES];
};

static pk_error *load_side(void *arg, size_t side) {
    struct loading *loading = arg;
    struct pk_read_options read = loading->read;
    read.listener = pk_diag_log_listener(&loading->logs[side]);
    /* Each run in a raw test file is compared with the whole of the base. */
    read.keep_repeats = side == PK_TEST;
    return pk_listing_read(loading->job->paths[side], &read, &loading->job->profiles[side]);
}

static pk_error *load(struct pk_overlap_job *job) {
    struct loading loading = {job};
    PK_TRY(pk_take_read_options(&loading.read, job->options.read));
    job->listener = loading.read.listener;
    pk_error *error = pk_parallel_tasks(loading.read.threads, PK_SIDES, load_side, &loading);
    for (size_t side = 0; side < PK_SIDES; side++)
        pk_diag_log_flush(&loading.logs[side], &loading.read.listener);
    PK_TRY(error);
    const pk_profile *base = job->profiles[PK_BASE], *test = job->profiles[PK_TEST];
    if (!(base->kinds & test->kinds & (PK_COUNTERS | PK_SAMPLES)))
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE,
                         "cannot compare the %s data of %s with the %s data of %s",
                         pk_kinds_name(base->kinds), job->paths[PK_BASE],
                         pk_kinds_name(test->kinds), job->paths[PK_TEST]),
            "name two instrumentation profiles, or two sample profiles");
    if ((base->samples.flags | test->samples.flags) & PK_SAMPLE_MD5)
        for (size_t side = 0; side < PK_SIDES; side++)
            PK_TRY_ALLOC(pk_names_index_guids(&job->profiles[side]->names, loading.read.threads));
    return NULL;
}

static pk_error *overlap(const char *base, const char *test, struct pk_destination to,
                         const struct pk_llvm_overlap_options *options) {
    struct pk_overlap_job job = {.paths = {base, test}};
    PK_TRY(PK_TAKE_OPTIONS(&job.options, options));
    pk_error *error = load(&job);
    if (!error)
        error =
            pk_listing_write(to, job.options.escape,
                             (job.profiles[PK_BASE]->kinds & PK_SAMPLES) ? pk_list_sample_overlap
                                                                         : pk_list_counter_overlap,
                             &job);
    for (size_t side = 0; side < PK_SIDES; side++)
        pk_profile_free(job.profiles[side]);
    return error;
}

pk_error *pk_llvm_overlap(const char *base, const char *test, const char *output,
                          const struct pk_llvm_overlap_options *options) {
    return overlap(base, test, pk_to_file(output), options);
}

pk_error *pk_llvm_overlap_memory(const char *base, const char *test,
                                 const struct pk_llvm_overlap_options *options, char **text,
                                 size_t *size) {
    return overlap(base, test, pk_to_memory(text, size), options);
}
