#include "convert/merge/stored.h"

#include "convert/merge/journal.h"
#include "formats/gcov/gcov.h"
#include "support/os/output/pending.h"
#include "support/os/tree.h"
#include "support/os/walk.h"

static pk_error *note_file(struct pk_walk_entry *entry, void *files) {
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
static pk_error *lock_name_and_recover(struct pk_stored_output *stored, const char *path,
                                       bool consume) {
    pk_error *error = pk_journal_new(path, &stored->journal);
    if (error)
        return tolerate(error, consume);
    const char *lock_file = pk_arena_string(&stored->paths, pk_span_of(stored->journal->lock_file));
    PK_TRY_ALLOC(lock_file);
    PK_TRY(tolerate(pk_lock_with_file(&stored->name_lock, lock_file), consume));
    return stored->name_lock.held ? pk_journal_recover(stored->journal) : NULL;
}

pk_error *pk_stored_output_open(struct pk_stored_output *stored, const char *path, bool consume) {
    bool named = path && strcmp(path, "-") != 0;
    enum pk_file_type type = named ? pk_path_status(path).type : PK_SPECIAL_FILE;
    if (consume && (type == PK_SPECIAL_FILE || strcmp(path, "/dev/stdout") == 0))
        return pk_error_new(PK_ERROR_USAGE, "inputs are only consumed into an output on disk");
    if (consume || type == PK_DIRECTORY) {
        PK_TRY(lock_name_and_recover(stored, path, consume));
        type = pk_path_status(path).type;
    }
    if (type == PK_DIRECTORY)
        return pk_walk_whole_trees(path, false, pk_is_gcda_path, &stored->paths, note_file,
                                   &stored->files);
    if (type != PK_REGULAR_FILE)
        return NULL;
    PK_TRY(tolerate(pk_lock_existing(&stored->file_lock, path), consume));
    return pk_file_set_add(&stored->files, pk_path_status(path));
}

void pk_stored_output_close(struct pk_stored_output *stored) {
    pk_journal_free(stored->journal);
    pk_unlock(&stored->file_lock);
    pk_unlock(&stored->name_lock);
    pk_file_set_release(&stored->files);
    pk_arena_release(&stored->paths);
}
