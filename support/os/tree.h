/* Moving and removing files so that a crash leaves a state that can be told apart. */
#ifndef PK_SUPPORT_OS_TREE_H
#define PK_SUPPORT_OS_TREE_H

#include "support/os/file.h"

/* The absolute path without links. All but its last part has to exist. */
pk_error *pk_real_path(struct pk_arena *arena, const char *path, const char **out);
/* Both give NULL without memory. */
char *pk_parent_directory(struct pk_arena *arena, const char *path);
/* A word that no earlier call in any process has given. */
char *pk_unique_word(struct pk_arena *arena);
bool pk_is_link(const char *path);

/* It may exist already. */
pk_error *pk_make_directory(const char *path);
pk_error *pk_rename(const char *from, const char *to);
/* Fails with EEXIST if there is another file at `to`. */
pk_error *pk_rename_to_free_name(const char *from, const char *to);
/* A file that does not exist is no error, for either. The second follows no link. */
pk_error *pk_remove_file(const char *path);
pk_error *pk_remove_tree(const char *path);

/* Syncs a directory and all directories below it. */
pk_error *pk_sync_tree(const char *path);
/* Moves a file over `to`, or each file of a directory to its place below `to`, keeping the owner
 * and mode of what it replaces, and syncs the names. After a crash it can be called again. */
pk_error *pk_move_over(const char *from, const char *to);

#endif
