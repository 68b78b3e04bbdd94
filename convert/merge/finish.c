/* Finishing a merge and writing its sum, without losing what the output holds. */
#include "convert/merge/consume.h"
#include "convert/merge/shares.h"
#include "model/contains.h"
#include "support/options.h"

static pk_error *read_stored(const pk_merger *merger, pk_profile **out) {
    struct pk_read_options read = merger->read;
    read.size = sizeof read;
    read.format = NULL;
    read.kinds = 0;
    struct pk_merge_options options = {sizeof options, &read, .threads = merger->options.threads,
                                       .allow_no_input = true};
    pk_merger *reader;
    PK_TRY(pk_merger_new(&options, &reader));
    /* Set only now, since this merger must not wait for the lock. */
    reader->options.output = merger->options.output;
    pk_error *error = pk_merger_add_file(reader, merger->options.output, 1);
    if (!error && reader->queue.inputs.count)
        error = pk_merger_sum(reader);
    if (!error) {
        *out = reader->result;
        reader->result = NULL;
    }
    pk_merger_free(reader);
    return error;
}

/* A format may round counts or leave out hashes, so the sum gets a second chance as it would be
 * read back. */
static pk_error *contains_once_written(const pk_merger *merger, const pk_profile *sum,
                                       const struct pk_write_options *given, const pk_profile *old,
                                       bool *contains) {
    struct pk_write_options write;
    PK_TRY(pk_take_write_options(&write, given));
    write.size = sizeof write;
    write.listener = (struct pk_listener){0};
    struct pk_read_options read = {sizeof read, .threads = merger->options.threads};
    void *data = NULL;
    size_t size;
    pk_profile *written = NULL;
    pk_error *error = pk_output_format(sum, merger->options.output, &write, &write.format);
    if (!error)
        error = pk_write_memory(sum, &write, &data, &size);
    if (!error)
        error = pk_read_memory(data, size, &read, &written);
    if (!error)
        error = pk_profile_contains(written, old, contains);
    pk_profile_free(written);
    free(data);
    return error;
}

/* If a scan left the output out, refuses a sum that lacks some of its counts. */
static pk_error *check_output(pk_merger *merger, const pk_profile *sum,
                              const struct pk_write_options *write) {
    if (!merger->queue.left_out_output || merger->stored.is_input || merger->options.consume)
        return NULL;
    pk_profile *old = NULL;
    pk_error *error = read_stored(merger, &old);
    bool readable = !error, contains = readable && !old;
    if (old)
        error = pk_profile_contains(sum, old, &contains);
    if (!error && !contains)
        error = contains_once_written(merger, sum, write, old, &contains);
    pk_profile_free(old);
    if (error && pk_error_is_shortage(error))
        return error;
    pk_error_free(error);
    if (contains)
        return NULL;
    error = pk_error_new(PK_ERROR_INCOMPATIBLE, "the output lies among the inputs, and %s",
                         readable ? "holds counts that the new sum lacks"
                                  : "is not a readable profile");
    return pk_error_advise(
        pk_error_in_file(error, merger->options.output),
        readable ? "name it as an input too to add to it, or remove it to start afresh"
                 : "name another output, or remove it to start afresh");
}

pk_error *pk_merger_finish(pk_merger *merger, pk_profile **out) {
    *out = NULL;
    pk_input_guard *outer = pk_guard_enter(merger->guard);
    pk_error *error = pk_apply_shares(merger);
    merger->has_journal = !error && merger->options.consume;
    if (merger->has_journal)
        error = pk_consume_begin(merger);
    if (!error)
        error = pk_merger_sum(merger);
    if (!error && !merger->options.check_output_on_write)
        error = check_output(merger, merger->result, NULL);
    pk_guard_leave(outer);
    PK_TRY(error);
    *out = merger->result;
    merger->result = NULL;
    return NULL;
}

pk_error *pk_merger_write(pk_merger *merger, const pk_profile *sum,
                          const struct pk_write_options *options, struct pk_written *written) {
    const char *path = merger->options.output;
    if (!path)
        return pk_error_new(PK_ERROR_USAGE, "the merge has no output");
    pk_input_guard *outer = pk_guard_enter(merger->guard);
    pk_current_guard->sync_outputs = merger->stored.is_input || merger->options.consume;
    pk_error *error = check_output(merger, sum, options);
    if (!error)
        error = merger->options.consume ? pk_consume_write(merger, sum, options, written)
                                        : pk_write_file(sum, path, options, written);
    pk_current_guard->sync_outputs = false;
    pk_guard_leave(outer);
    return error;
}
