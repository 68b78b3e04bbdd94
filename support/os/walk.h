/* Visits everything below a directory, depth first and in sorted order. Symbolic links are
 * followed, and a directory that is reached twice is listed once. */
#ifndef PK_SUPPORT_OS_WALK_H
#define PK_SUPPORT_OS_WALK_H

#include "support/os/file.h"

struct pk_walk_entry {
    const char *path;
    enum pk_file_type type; /* PK_NO_FILE for a dangling link */
    bool is_link;
    uint64_t inode; /* as listed, which costs no system call */
    int list_errno; /* set in a second visit to a directory that cannot be listed, the root too */
    bool skip;      /* the visitor sets this to stay out of a directory */
};

typedef pk_error *pk_walk_visitor(struct pk_walk_entry *entry, void *arg);

/* The part of each entry's path that names the root, with its slash. */
static inline size_t pk_root_length(const char *root) {
    return strlen(root) + !pk_span_ends_with(pk_span_of(root), "/");
}

/* The entries' paths are allocated in `paths`. A directory that cannot be listed is an error,
 * unless the visitor `takes_unlisted`. */
pk_error *pk_walk_directory(const char *root, bool takes_unlisted, struct pk_arena *paths,
                            pk_walk_visitor *visit, void *arg);

#endif
