/* Reading a directory as the sum of its profiles. */
#include "convert/merge/merger.h"
#include "support/options.h"

static pk_error *sum_directory(pk_merger *merger, const char *path, pk_profile **out) {
    PK_TRY(pk_merger_add_file(merger, path, 1));
    PK_TRY(pk_merger_finish(merger, out));
    PK_TRY_ALLOC((*out)->meta.origin = pk_arena_string(&(*out)->arena, pk_span_of(path)));
    return NULL;
}

pk_error *pk_read_path(const char *path, const struct pk_read_options *options, pk_profile **out) {
    if (strcmp(path, "-") == 0 || pk_path_status(path).type != PK_DIRECTORY)
        return pk_read_file(path, options, out);
    struct pk_read_options read;
    *out = NULL;
    PK_TRY(pk_take_read_options(&read, options));
    struct pk_merge_options merge = {sizeof merge, &read, .threads = read.threads,
                                     .listener = read.listener};
    pk_merger *merger;
    PK_TRY(pk_merger_new(&merge, &merger));
    pk_error *error = sum_directory(merger, path, out);
    pk_merger_free(merger);
    if (error) {
        pk_profile_free(*out);
        *out = NULL;
    }
    return pk_error_in_file(error, path);
}
