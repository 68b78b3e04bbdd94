/* A tree that shares its directory with other files cannot be replaced by one rename. So the
 * complete new tree first becomes a folder of pending files inside that directory, and is moved
 * out of there file by file. An empty file in that folder stands for one that has to go. From the
 * moment that the folder exists, any process can complete the write. */
#ifndef PK_SUPPORT_OS_OUTPUT_PENDING_H
#define PK_SUPPORT_OS_OUTPUT_PENDING_H

#include "support/os/lock.h"
#include "support/os/output/file.h"
#include "support/os/walk.h"

#define PK_PENDING_FOLDER PK_OWN_FILE_PREFIX "pending"

/* Waits for the right to move pending files into `root`. */
pk_error *pk_lock_pending(struct pk_lock *lock, struct pk_arena *arena, const char *root);

/* pk_walk_directory for readers. Before it lists a directory, it waits for a write that is moving
 * files into it, or completes one that was killed. It changes only files that belong. */
pk_error *pk_walk_whole_trees(const char *root, bool takes_unlisted,
                              bool (*belongs)(const char *path), struct pk_arena *paths,
                              pk_walk_visitor *visit, void *arg);

#endif
