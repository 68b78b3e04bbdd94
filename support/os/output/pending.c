#include "support/os/output/pending.h"

#include "support/os/tree.h"

struct walk {
    bool (*belongs)(const char *path);
    struct pk_arena *paths;
    pk_walk_visitor *visit;
    void *arg;
    const char *root, *pending; /* of the write that is being completed */
};

pk_error *pk_lock_pending(struct pk_lock *lock, struct pk_arena *arena, const char *root) {
    const char *path = pk_path_join(arena, root, PK_PENDING_FOLDER "-lock");
    PK_TRY_ALLOC(path);
    return pk_lock_with_file(lock, path);
}

/* The folder may have come in an archive, so it must not reach outside the tree or its files. */
static pk_error *move_pending(struct pk_walk_entry *entry, void *arg) {
    const struct walk *walk = arg;
    const char *to = pk_path_join(walk->paths, walk->root, entry->path + strlen(walk->pending) + 1);
    PK_TRY_ALLOC(to);
    if (entry->is_link ||
        (entry->type == PK_DIRECTORY ? pk_is_link(to) : !walk->belongs(entry->path)))
        return pk_error_in_file(pk_error_new(PK_ERROR_MALFORMED, "it is no part of a profile"),
                                entry->path);
    if (entry->type == PK_DIRECTORY)
        return pk_make_directory(to);
    return pk_path_status(entry->path).size ? pk_rename(entry->path, to) : pk_remove_file(to);
}

static pk_error *complete_write(struct walk *walk, const char *root) {
    walk->root = root;
    PK_TRY_ALLOC(walk->pending = pk_path_join(walk->paths, root, PK_PENDING_FOLDER));
    if (pk_path_status(walk->pending).type != PK_DIRECTORY || pk_is_link(walk->pending))
        return NULL;
    struct pk_lock lock = {0};
    pk_error *error = pk_lock_pending(&lock, walk->paths, root);
    /* The writer may have been alive, and have finished meanwhile. */
    if (!error && pk_path_status(walk->pending).type)
        error = pk_walk_directory(walk->pending, false, walk->paths, move_pending, walk);
    if (!error)
        error = pk_remove_tree(walk->pending);
    pk_unlock(&lock);
    return pk_error_advise(error,
                           "a write to this tree was interrupted and cannot be completed, so "
                           "remove " PK_PENDING_FOLDER " and write the tree again");
}

static pk_error *visit_whole(struct pk_walk_entry *entry, void *arg) {
    struct walk *walk = arg;
    PK_TRY(walk->visit(entry, walk->arg));
    bool is_entered = entry->type == PK_DIRECTORY && !entry->skip && !entry->list_errno;
    return is_entered ? complete_write(walk, entry->path) : NULL;
}

pk_error *pk_walk_whole_trees(const char *root, bool takes_unlisted,
                              bool (*belongs)(const char *path), struct pk_arena *paths,
                              pk_walk_visitor *visit, void *arg) {
    struct walk walk = {belongs, paths, visit, arg};
    PK_TRY(complete_write(&walk, root));
    return pk_walk_directory(root, takes_unlisted, paths, visit_whole, &walk);
}
