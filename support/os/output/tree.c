#include "support/os/output/tree.h"

#include "support/os/guard.h"
#include "support/os/output/file.h"
#include "support/os/output/pending.h"
#include "support/os/output/signals.h"
#include "support/os/parallel.h"
#include "support/os/tree.h"
#include "support/os/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILES_PER_TASK = 32 };

typedef PK_ARRAY(const char *) path_list;

struct move {
    const char *from, *to;
};

struct job {
    const struct pk_output_tree *tree;
    const char *root; /* absolute, and without links */
    size_t root_length;
    bool exists, is_mixed;
    bool sync; /* the output holds the only copy of what was read */
    struct pk_arena arena;
    struct pk_held_signals signals;
    struct pk_lock lock;
    struct pk_id_index by_path; /* of the new files */
    struct pk_file_set replaced_folders;
    path_list stale;
    const char *stage, *fresh, *old; /* the temporary folder, and the two that it holds */
    const char **staged;             /* by index */
    path_list made;                  /* folders in the output, to remove after a failure */
    PK_ARRAY(struct move) moves;
};

static struct pk_file_status entry_status(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return (struct pk_file_status){0};
    return (struct pk_file_status){S_ISDIR(status.st_mode) ? PK_DIRECTORY : PK_REGULAR_FILE,
                                   (uint64_t)status.st_dev, status.st_ino};
}

static bool is_replaced(const struct job *job, const char *path) {
    const char *below = path + job->root_length;
    PK_EACH_CANDIDATE (id, &job->by_path, pk_hash_bytes(pk_span_of(below)))
        if (strcmp(job->tree->paths.items[id], below) == 0)
            return true;
    return false;
}

/* Links are not followed, since what they lead to is no part of the output. */
static pk_error *survey_entry(struct pk_walk_entry *entry, void *arg) {
    struct job *job = arg;
    bool is_temporary = pk_is_own_file(entry->path);
    entry->skip = entry->is_link || is_temporary;
    if (entry->type == PK_DIRECTORY && !entry->skip)
        return NULL;
    if (entry->type == PK_DIRECTORY || is_temporary || !job->tree->belongs(entry->path)) {
        job->is_mixed = true;
    } else if (is_replaced(job, entry->path)) {
        PK_TRY(pk_input_guard_check(entry->path));
        const char *folder = pk_parent_directory(&job->arena, entry->path);
        PK_TRY_ALLOC(folder);
        PK_TRY(pk_file_set_add(&job->replaced_folders, pk_path_status(folder)));
    } else {
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&job->stale, entry->path));
    }
    return NULL;
}

/* Among other files, one counts as left over only beside a file that is replaced. */
static pk_error *check_stale(struct job *job, const struct pk_file_set *inputs) {
    for (size_t i = 0; i < job->stale.count; i++) {
        const char *path = job->stale.items[i], *folder = pk_parent_directory(&job->arena, path);
        PK_TRY_ALLOC(folder);
        if (pk_file_set_has(inputs, entry_status(path)) ||
            !job->tree->may_remove(path, job->tree->arg) ||
            (job->is_mixed && !pk_file_set_has(&job->replaced_folders, pk_path_status(folder))))
            return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                                "replacing the tree would delete %s, which does "
                                                "not look like part of an earlier result",
                                                path + job->root_length),
                                   "name a new directory, or remove that file first");
        PK_TRY(pk_input_guard_check(path));
    }
    return NULL;
}

static pk_error *survey(struct job *job) {
    const struct pk_output_tree *tree = job->tree;
    for (size_t i = 0; i < tree->paths.count; i++)
        PK_TRY_ALLOC(
            pk_index_add(&job->by_path, pk_hash_bytes(pk_span_of(tree->paths.items[i])), i));
    PK_TRY(pk_walk_whole_trees(job->root, false, tree->belongs, &job->arena, survey_entry, job));
    struct pk_file_set inputs = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && job->stale.count && i < tree->inputs.count; i++)
        if (tree->inputs.items[i])
            error = pk_file_set_add(&inputs, pk_path_status(tree->inputs.items[i]));
    if (!error)
        error = check_stale(job, &inputs);
    pk_file_set_release(&inputs);
    return error;
}

/* Makes the folders on the way to `path` that follow its first `known` bytes. */
static pk_error *make_folders(struct job *job, const char *path, size_t known, path_list *made) {
    for (const char *slash = path + known; (slash = strchr(slash + 1, '/'));) {
        const char *folder =
            pk_arena_string(&job->arena, (struct pk_span){path, (size_t)(slash - path)});
        PK_TRY_ALLOC(folder && (!made || PK_ARRAY_RESERVE(made, 1)));
        bool is_new = mkdir(folder, 0777) == 0;
        if (!is_new && errno != EEXIST)
            return pk_error_system(errno, "create", folder);
        if (is_new && made)
            made->items[made->count++] = folder;
    }
    return NULL;
}

static bool in_same_folder(const char *a, const char *b) {
    size_t size = (size_t)(pk_base_name(a) - a);
    return size == (size_t)(pk_base_name(b) - b) && memcmp(a, b, size) == 0;
}

static pk_error *write_file(struct job *job, size_t index, struct pk_sink *out) {
    const char *name = job->tree->paths.items[index];
    out->used = 0;
    PK_TRY(job->tree->produce(out, index, job->tree->arg));
    PK_TRY(pk_sink_finish(out));
    int fd = open(job->staged[index], O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return pk_error_system(errno, "create", name);
    pk_error *error = pk_file_write(fd, pk_sink_bytes(out), name);
    if (!error && job->sync && fsync(fd) != 0)
        error = pk_error_system(errno, "write", name);
    if (close(fd) != 0 && !error)
        error = pk_error_system(errno, "write", name);
    return error;
}

static pk_error *write_files(void *arg, size_t task) {
    struct job *job = arg;
    struct pk_sink out = {0};
    pk_error *error = pk_signals_check(&job->signals, job->root);
    size_t end = PK_MIN((task + 1) * FILES_PER_TASK, job->tree->paths.count);
    for (size_t i = task * FILES_PER_TASK; !error && i < end; i++)
        error = write_file(job, i, &out);
    pk_sink_release(&out);
    return error;
}

/* Whoever completes a killed write has to know which files go; see pending.h. */
static pk_error *mark_stale_files(struct job *job) {
    for (size_t i = 0; i < job->stale.count; i++) {
        const char *name = job->stale.items[i] + job->root_length;
        const char *mark = pk_path_join(&job->arena, job->fresh, name);
        PK_TRY_ALLOC(mark);
        PK_TRY(make_folders(job, mark, strlen(job->fresh), NULL));
        int fd = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0)
            return pk_error_system(errno, "create", name);
        close(fd);
    }
    return NULL;
}

static pk_error *fill_stage(struct job *job) {
    struct pk_strings paths = job->tree->paths;
    job->fresh = pk_path_join(&job->arena, job->stage, "new");
    job->old = pk_path_join(&job->arena, job->stage, "old");
    job->staged = pk_arena_allocate(&job->arena, paths.count, sizeof *job->staged);
    PK_TRY_ALLOC(job->fresh && job->old && job->staged);
    if (mkdir(job->fresh, 0777) != 0)
        return pk_error_system(errno, "create", job->root);
    for (size_t i = 0; i < paths.count; i++) {
        PK_TRY_ALLOC(job->staged[i] = pk_path_join(&job->arena, job->fresh, paths.items[i]));
        if (!i || !in_same_folder(paths.items[i - 1], paths.items[i]))
            PK_TRY(make_folders(job, job->staged[i], strlen(job->fresh), NULL));
    }
    PK_TRY(pk_parallel_tasks(
        job->tree->threads, (paths.count + FILES_PER_TASK - 1) / FILES_PER_TASK, write_files, job));
    if (job->is_mixed)
        PK_TRY(mark_stale_files(job));
    if (job->sync)
        PK_TRY(pk_sync_tree(job->fresh));
    return pk_signals_check(&job->signals, job->root);
}

static pk_error *move(struct job *job, const char *from, const char *to) {
    PK_TRY_ALLOC(from && to && PK_ARRAY_RESERVE(&job->moves, 1));
    if (rename(from, to) != 0)
        return pk_error_system(errno, "replace", job->root);
    job->moves.items[job->moves.count++] = (struct move){from, to};
    return NULL;
}

static pk_error *set_aside(struct job *job, const char *path) {
    return move(job, path,
                pk_arena_format(&job->arena, "%s/old-%zu", job->stage, job->moves.count));
}

static pk_error *move_files_in(struct job *job) {
    const char *pending = pk_path_join(&job->arena, job->root, PK_PENDING_FOLDER);
    /* Without locks the result is as good, unless another process reads it just now. */
    pk_error_free(pk_lock_pending(&job->lock, &job->arena, job->root));
    PK_TRY(move(job, job->fresh, pending));
    if (job->sync)
        PK_TRY(pk_sync_directory(job->root));
    for (size_t i = 0; i < job->stale.count; i++)
        PK_TRY(set_aside(job, job->stale.items[i]));
    for (size_t i = 0; i < job->tree->paths.count; i++) {
        const char *name = job->tree->paths.items[i],
                   *path = pk_path_join(&job->arena, job->root, name);
        PK_TRY_ALLOC(path);
        enum pk_file_type type = entry_status(path).type;
        if (type == PK_DIRECTORY)
            return pk_error_system(EISDIR, "replace", path);
        PK_TRY(type ? set_aside(job, path)
                    : make_folders(job, path, job->root_length - 1, &job->made));
        PK_TRY(move(job, pk_path_join(&job->arena, pending, name), path));
    }
    return move(job, pending, job->fresh);
}

static pk_error *swap_directories(struct job *job) {
    if (job->exists) {
        int fd = open(job->fresh, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return pk_error_system(errno, "replace", job->root);
        pk_copy_permissions(job->root, fd);
        close(fd);
#ifdef RENAME_EXCHANGE
        if (renameat2(AT_FDCWD, job->fresh, AT_FDCWD, job->root, RENAME_EXCHANGE) == 0)
            return NULL;
#endif
        PK_TRY(move(job, job->root, job->old));
    }
    return move(job, job->fresh, job->root);
}

/* False if something stays in the temporary folder that belongs in the output. It stops at a
 * failure, so that a mixture keeps its folder of pending files. */
static bool undo(struct job *job) {
    for (size_t i = job->moves.count; i-- > 0;)
        if (rename(job->moves.items[i].to, job->moves.items[i].from) != 0)
            return false;
    return true;
}

/* Only files of the output's kind go, so one that appeared in the old tree meanwhile is not lost.
 */
static pk_error *remove_entry(struct pk_walk_entry *entry, void *arg) {
    struct job *job = arg;
    entry->skip = entry->is_link;
    if (entry->type == PK_DIRECTORY && !entry->is_link)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&job->made, entry->path));
    else if (job->is_mixed || job->tree->belongs(entry->path))
        unlink(entry->path);
    return NULL;
}

static void remove_folders(struct job *job) {
    while (job->made.count)
        rmdir(job->made.items[--job->made.count]);
}

static bool make_stage(struct job *job, const char *folder) {
    char *stage = pk_path_join(&job->arena, folder, PK_OWN_FILE_PREFIX "tmp-XXXXXX");
    errno = ENOMEM;
    return (job->stage = stage ? mkdtemp(stage) : NULL) != NULL;
}

/* A working directory or a mount point has to stay, and so has one whose parent is closed to us. */
static bool can_swap(struct job *job, const char *parent) {
    const char *here = NULL;
    pk_error_free(pk_real_path(&job->arena, ".", &here));
    size_t size = job->root_length - 1;
    bool is_in_use =
        here && strncmp(here, job->root, size) == 0 && (!here[size] || here[size] == '/');
    return !job->is_mixed && !is_in_use && access(job->root, W_OK) == 0 &&
           pk_path_status(parent).device == pk_path_status(job->root).device;
}

static pk_error *replace_tree(struct job *job) {
    const char *parent = pk_parent_directory(&job->arena, job->root);
    PK_TRY_ALLOC(parent);
    if (!((!job->exists || can_swap(job, parent)) && make_stage(job, parent))) {
        job->is_mixed = true;
        if (!job->exists || !make_stage(job, job->root))
            return pk_error_system(errno, "create", job->root);
    }
    pk_error *error = fill_stage(job);
    if (!error)
        error = job->is_mixed ? move_files_in(job) : swap_directories(job);
    if (error && !undo(job))
        return pk_error_advise(error,
                               "the old files are in a folder named " PK_OWN_FILE_PREFIX "tmp-*");
    if (error)
        remove_folders(job);
    else if (job->sync)
        error = job->is_mixed ? pk_sync_tree(job->root) : pk_sync_directory(parent);
    job->made.count = 0;
    pk_error_free(pk_walk_directory(job->stage, true, &job->arena, remove_entry, job));
    remove_folders(job);
    rmdir(job->stage);
    return error;
}

static pk_error *locate(struct job *job, const char *root) {
    enum pk_file_type type = pk_path_status(root).type;
    if (type && type != PK_DIRECTORY)
        return pk_error_advise(pk_error_system(ENOTDIR, "write a tree to", root),
                               "remove that file, or name a directory");
    job->exists = type == PK_DIRECTORY;
    PK_TRY(pk_real_path(&job->arena, root, &job->root));
    job->root_length = pk_root_length(job->root);
    return job->exists ? survey(job) : NULL;
}

pk_error *pk_output_tree_write(const char *root, const struct pk_output_tree *tree) {
    struct job job = {tree, .sync = pk_current_guard && pk_current_guard->sync_outputs};
    pk_error *error = locate(&job, root);
    if (!error) {
        pk_signals_hold(&job.signals);
        error = replace_tree(&job);
        pk_unlock(&job.lock);
        pk_signals_release(&job.signals);
    }
    PK_ARRAY_FREE(&job.stale);
    PK_ARRAY_FREE(&job.made);
    PK_ARRAY_FREE(&job.moves);
    pk_index_release(&job.by_path);
    pk_file_set_release(&job.replaced_folders);
    pk_arena_release(&job.arena);
    return error;
}
