#include "support/os/walk.h"

#include <dirent.h>
#include <errno.h>

struct walk {
    struct pk_arena *paths;
    pk_walk_visitor *visit;
    void *arg;
    bool takes_unlisted;
    PK_ARRAY(struct pk_walk_entry) pending; /* a stack: the last is next */
    struct pk_file_set listed;
};

static pk_error *push(struct walk *walk, const char *directory, const struct dirent *found) {
    if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
        return NULL;
    struct pk_walk_entry entry = {pk_path_join(walk->paths, directory, found->d_name),
                                  PK_REGULAR_FILE, found->d_type == DT_LNK, found->d_ino};
    if (found->d_type != DT_REG)
        entry.type = pk_path_status(entry.path).type;
    PK_TRY_ALLOC(entry.path && PK_ARRAY_PUSH(&walk->pending, entry));
    return NULL;
}

static int last_first(const void *a, const void *b) {
    return strcmp(((const struct pk_walk_entry *)b)->path, ((const struct pk_walk_entry *)a)->path);
}

static pk_error *report_unlisted(const struct walk *walk, const char *path, int list_errno) {
    if (!walk->takes_unlisted)
        return pk_error_system(list_errno, "list", path);
    return walk->visit(&(struct pk_walk_entry){path, PK_DIRECTORY, .list_errno = list_errno},
                       walk->arg);
}

static pk_error *list(struct walk *walk, const char *path) {
    struct pk_file_status status = pk_path_status(path);
    if (pk_file_set_has(&walk->listed, status))
        return NULL;
    PK_TRY(pk_file_set_add(&walk->listed, status));
    DIR *directory = opendir(path);
    if (!directory)
        return report_unlisted(walk, path, errno);
    size_t first = walk->pending.count;
    pk_error *error = NULL;
    for (struct dirent *found; !error && (errno = 0, found = readdir(directory));)
        error = push(walk, path, found);
    if (!error && errno)
        error = report_unlisted(walk, path, errno);
    closedir(directory);
    if (walk->pending.count > first)
        qsort(walk->pending.items + first, walk->pending.count - first, sizeof *walk->pending.items,
              last_first);
    return error;
}

pk_error *pk_walk_directory(const char *root, bool takes_unlisted, struct pk_arena *paths,
                            pk_walk_visitor *visit, void *arg) {
    struct walk walk = {paths, visit, arg, takes_unlisted};
    pk_error *error = list(&walk, root);
    while (!error && walk.pending.count) {
        struct pk_walk_entry entry = walk.pending.items[--walk.pending.count];
        error = visit(&entry, arg);
        if (!error && entry.type == PK_DIRECTORY && !entry.skip)
            error = list(&walk, entry.path);
    }
    PK_ARRAY_FREE(&walk.pending);
    pk_file_set_release(&walk.listed);
    return error;
}
