#include "formats/format.h"
#include "support/source.h"
#include <profkit/merge.h>

struct pk_merger {
    struct pk_merge_options options;
    struct pk_merge_counts counts;
    pk_profile *result;
};

pk_error *pk_merger_new(const struct pk_merge_options *options, pk_merger **out) {
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    pk_options_load(&(*out)->options, sizeof *options, options);
    return pk_profile_new(0, &(*out)->result);
}

pk_error *pk_merger_add_file(pk_merger *merger, const char *path, uint64_t weight) {
    struct pk_merge_step step = {
        .weight = weight, .lossy = merger->options.lossy, .listener = &merger->options.listener};
    struct pk_read_options options;
    pk_options_load(&options, sizeof options, merger->options.read);
    options.listener = merger->options.listener;
    pk_profile *input;
    PK_TRY(pk_read_file(path, &options, &input));
    merger->counts.queued = ++merger->counts.merged;
    if (!merger->result->kinds && weight == 1) {
        pk_profile_replace(merger->result, input);
        return NULL;
    }
    pk_error *error = pk_profile_check_merge(merger->result, input, &step);
    if (!error)
        error = pk_profile_merge(merger->result, input, &step);
    pk_profile_free(input);
    return error;
}

pk_error *pk_merger_add_list(pk_merger *merger, const char *path) {
    (void)merger;
    return pk_error_new(PK_ERROR_USAGE, "%s: lists are not read", path);
}

pk_error *pk_merger_finish(pk_merger *merger, pk_profile **out) {
    struct pk_merge_step step = {.lossy = merger->options.lossy,
                                 .listener = &merger->options.listener};
    PK_TRY(pk_profile_settle(merger->result, &step));
    PK_TRY_ALLOC(pk_names_seal(&merger->result->names, 0));
    *out = merger->result;
    merger->result = NULL;
    return NULL;
}

const struct pk_merge_counts *pk_merger_counts(const pk_merger *merger) {
    return &merger->counts;
}

void pk_merger_free(pk_merger *merger) {
    if (merger)
        pk_profile_free(merger->result);
    free(merger);
}
