#include "convert/merge/consume.h"
#include "model/contains.h"
#include "support/options.h"
#include "support/os/tree.h"
#include "support/os/walk.h"

static pk_error *note_file(struct pk_walk_entry *entry, void *files) {
    if (entry->list_errno)
        return pk_error_system(entry->list_errno, "list", entry->path);
    return entry->type == PK_REGULAR_FILE ? pk_file_set_add(files, pk_path_status(entry->path))
                                          : NULL;
}

/* A merge goes on where the file system has no locks, or where writing will fail anyway. */
static pk_error *tolerate(pk_error *error, bool consume) {
    if (consume || (error && pk_error_is_shortage(error)))
        return error;
    pk_error_free(error);
    return NULL;
}

/* A directory, or an output that is yet to be made, cannot hold a lock itself. */
static pk_error *lock_name_and_recover(pk_merger *merger, enum pk_file_type type) {
    struct pk_stored_output *stored = &merger->stored;
    bool consume = merger->options.consume;
    pk_error *error = pk_journal_new(merger->options.output, &stored->journal);
    if (error || (!consume && type != PK_DIRECTORY))
        return tolerate(error, consume);
    const char *lock_file = pk_arena_string(&stored->paths, pk_span_of(stored->journal->lock_file));
    PK_TRY_ALLOC(lock_file);
    PK_TRY(tolerate(pk_lock_with_file(&stored->name_lock, lock_file), consume));
    return stored->name_lock.held ? pk_journal_recover(stored->journal) : NULL;
}

pk_error *pk_stored_output_open(pk_merger *merger) {
    struct pk_stored_output *stored = &merger->stored;
    const char *path = merger->options.output;
    bool consume = merger->options.consume, named = path && strcmp(path, "-") != 0;
    enum pk_file_type type = named ? pk_path_status(path).type : PK_SPECIAL_FILE;
    if (consume && (type == PK_SPECIAL_FILE || strcmp(path, "/dev/stdout") == 0))
        return pk_error_new(PK_ERROR_USAGE, "inputs are only consumed into an output on disk");
    if (consume || type == PK_DIRECTORY) {
        PK_TRY(lock_name_and_recover(merger, type));
        type = pk_path_status(path).type;
    }
    if (type == PK_DIRECTORY)
        return pk_walk_directory(path, &stored->paths, note_file, &stored->files);
    if (type != PK_REGULAR_FILE)
        return NULL;
    PK_TRY(tolerate(pk_lock_existing(&stored->file_lock, path), consume));
    return pk_file_set_add(&stored->files, pk_path_status(path));
}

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
        error = pk_merger_finish(reader, out);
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

pk_error *pk_stored_output_check(pk_merger *merger, const pk_profile *sum,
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
    PK_TRY(tolerate(error, false));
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

pk_error *pk_merger_write(pk_merger *merger, const pk_profile *sum,
                          const struct pk_write_options *options, struct pk_written *written) {
    const char *path = merger->options.output;
    if (!path)
        return pk_error_new(PK_ERROR_USAGE, "the merge has no output");
    pk_input_guard *outer = pk_guard_enter(merger->guard);
    pk_current_guard->sync_outputs = merger->stored.is_input || merger->options.consume;
    pk_error *error = pk_stored_output_check(merger, sum, options);
    if (!error)
        error = merger->options.consume ? pk_consume_write(merger, sum, options, written)
                                        : pk_write_file(sum, path, options, written);
    pk_current_guard->sync_outputs = false;
    pk_guard_leave(outer);
    return error;
}

void pk_stored_output_close(struct pk_stored_output *stored) {
    pk_journal_free(stored->journal);
    pk_unlock(&stored->file_lock);
    pk_unlock(&stored->name_lock);
    pk_file_set_release(&stored->files);
    pk_arena_release(&stored->paths);
}
