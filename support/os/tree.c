#include "support/os/tree.h"

#include "support/os/output/file.h"
#include "support/os/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

char *pk_parent_directory(struct pk_arena *arena, const char *path) {
    size_t length = (size_t)(pk_base_name(path) - path);
    return pk_arena_string(arena, length ? (struct pk_span){path, length} : pk_span_of("./"));
}

pk_error *pk_real_path(struct pk_arena *arena, const char *path, const char **out) {
    char real[PATH_MAX], target[PATH_MAX];
    if (realpath(path, real)) {
        PK_TRY_ALLOC(*out = pk_arena_string(arena, pk_span_of(real)));
        return NULL;
    }
    if (errno != ENOENT || !pk_follow_links(path, target, sizeof target))
        return pk_error_system(errno, "find", path);
    for (size_t end = strlen(target); end > 1 && target[end - 1] == '/';)
        target[--end] = '\0';
    const char *parent = pk_parent_directory(arena, target);
    PK_TRY_ALLOC(parent);
    if (!realpath(parent, real))
        return pk_error_system(errno, "create", path);
    PK_TRY_ALLOC(*out = pk_path_join(arena, real, pk_base_name(target)));
    return NULL;
}

char *pk_unique_word(struct pk_arena *arena) {
    static atomic_uint calls;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return pk_arena_format(arena, "%llx.%lx.%lx.%x", (unsigned long long)now.tv_sec,
                           (unsigned long)now.tv_nsec, (unsigned long)getpid(), calls++);
}

bool pk_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

pk_error *pk_make_directory(const char *path) {
    return mkdir(path, 0777) == 0 || errno == EEXIST ? NULL
                                                     : pk_error_system(errno, "create", path);
}

pk_error *pk_rename(const char *from, const char *to) {
    return rename(from, to) == 0 ? NULL : pk_error_system(errno, "move", from);
}

pk_error *pk_rename_to_free_name(const char *from, const char *to) {
#ifdef RENAME_NOREPLACE
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return NULL;
#endif
    /* Both names are there if an earlier call was killed between its two steps. */
    int fault = link(from, to) == 0 ? 0 : errno;
    if (fault && !pk_same_file(pk_path_status(from), pk_path_status(to)))
        return pk_error_system(fault, "move", from);
    return pk_remove_file(from);
}

pk_error *pk_remove_file(const char *path) {
    return unlink(path) == 0 || errno == ENOENT ? NULL : pk_error_system(errno, "remove", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

pk_error *pk_remove_tree(const char *path) {
    return nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT
               ? NULL
               : pk_error_system(errno, "remove", path);
}

static pk_error *sync_entry(struct pk_walk_entry *entry, void *arg) {
    (void)arg;
    entry->skip = entry->is_link;
    return entry->type == PK_DIRECTORY ? pk_sync_directory(entry->path) : NULL;
}

pk_error *pk_sync_tree(const char *path) {
    struct pk_arena paths = {0};
    pk_error *error = pk_walk_directory(path, false, &paths, sync_entry, NULL);
    pk_arena_release(&paths);
    return error ? error : pk_sync_directory(path);
}

struct move {
    size_t from_length;
    const char *to;
    struct pk_arena paths;
};

static pk_error *move_file(const char *from, const char *to) {
    int fd = open(from, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return pk_error_system(errno, "move", from);
    pk_copy_permissions(to, fd);
    close(fd);
    return rename(from, to) == 0 ? NULL : pk_error_system(errno, "replace", to);
}

static pk_error *move_entry(struct pk_walk_entry *entry, void *arg) {
    struct move *move = arg;
    const char *to = pk_path_join(&move->paths, move->to, entry->path + move->from_length + 1);
    PK_TRY_ALLOC(to);
    return entry->type == PK_DIRECTORY ? pk_make_directory(to) : move_file(entry->path, to);
}

pk_error *pk_move_over(const char *from, const char *to) {
    struct move move = {strlen(from), to};
    bool is_tree = pk_path_status(from).type == PK_DIRECTORY;
    pk_error *error = is_tree ? pk_make_directory(to) : move_file(from, to);
    if (!error && is_tree)
        error = pk_walk_directory(from, false, &move.paths, move_entry, &move);
    if (!error && is_tree)
        error = pk_sync_tree(to);
    const char *parent = pk_parent_directory(&move.paths, to);
    if (!error)
        error = parent ? pk_sync_directory(parent) : pk_error_no_memory();
    pk_arena_release(&move.paths);
    return error;
}
