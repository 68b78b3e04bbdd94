#include "formats/gcov/gcov.h"

#include <stdio.h>

static void describe_readers(const pk_profile *profile, char *text, size_t size) {
    const struct pk_gcov_unit *unit = profile->gcov.units.items;
    if (profile->gcov.units.count && !unit->object.summary_last)
        snprintf(text, size, "gcc -fprofile-use and gcov, of GCC %u.%u only", unit->release / 100,
                 unit->release % 100);
    else
        snprintf(text, size, "the gcov of the compiler that made it");
}

/* A file is for exactly the release that made it; only a repair moves it to another. */
static pk_error *negotiate(const pk_profile *profile, struct pk_writing *writing) {
    writing->version = profile->gcov.units.count ? profile->gcov.units.items[0].release / 100 : 0;
    if (writing->options->version && writing->options->version != writing->version)
        return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                            "a profile of GCC %u cannot be written for GCC %u",
                                            writing->version, writing->options->version),
                               "rebase it onto a build by that release");
    return NULL;
}

static const struct pk_format gcda = {
    .info = {.name = "gcda",
             .summary = "the counters of gcc or of clang --coverage: a .gcda, or a tree of them",
             .extensions = ".gcda",
             .reads = "4.8-16",
             .writes = "4.8-16",
             .kinds = PK_GCOV,
             .binary = true},
    .default_for = PK_GCOV,
    .describe_readers = describe_readers,
    .probe = pk_gcda_probe,
    .read = pk_gcda_read,
    .negotiate = negotiate,
    .write = pk_gcda_write,
    .write_tree = pk_gcov_write_tree,
    .finish = pk_gcov_finish,
};

static const struct pk_format gcfn = {
    .info = {.name = "gcfn",
             .summary = "a stream of paths and .gcda files, as gcov-tool merge-stream takes it",
             .extensions = ".gcfn",
             .reads = "yes",
             .writes = "yes",
             .kinds = PK_GCOV,
             .binary = true},
    .traits = PK_FORMAT_FOR_TOOLS,
    .readers = PK_NO_COMPILER_READS "convert it to a tree",
    .probe = pk_gcfn_probe,
    .read = pk_gcfn_read,
    .negotiate = negotiate,
    .write = pk_gcfn_write,
};

const struct pk_format *const pk_gcov_formats[] = {&gcda, &gcfn, NULL};
