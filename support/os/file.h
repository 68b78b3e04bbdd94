/* Files by name and by descriptor. */
#ifndef PK_SUPPORT_OS_FILE_H
#define PK_SUPPORT_OS_FILE_H

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"
#include "support/id_index.h"

enum pk_file_type { PK_NO_FILE, PK_REGULAR_FILE, PK_DIRECTORY, PK_SPECIAL_FILE };

struct pk_file_status {
    enum pk_file_type type; /* PK_NO_FILE also if the file cannot be reached */
    uint64_t device, inode, size;
    uint64_t modified_ns;
};

/* Follows symbolic links. */
struct pk_file_status pk_path_status(const char *path);
struct pk_file_status pk_file_status(int fd);

static inline bool pk_same_file(struct pk_file_status a, struct pk_file_status b) {
    return a.type && b.type && a.device == b.device && a.inode == b.inode;
}

static inline bool pk_file_changed(struct pk_file_status before, struct pk_file_status after) {
    return before.size != after.size || before.modified_ns != after.modified_ns;
}

/* Starts zeroed. */
struct pk_file_set {
    PK_ARRAY(struct pk_file_status) files;
    struct pk_id_index index;
};

/* Its index in `files`, or PK_NONE. */
uint32_t pk_file_set_find(const struct pk_file_set *set, struct pk_file_status file);
static inline bool pk_file_set_has(const struct pk_file_set *set, struct pk_file_status file) {
    return pk_file_set_find(set, file) != PK_NONE;
}
pk_error *pk_file_set_add(struct pk_file_set *set, struct pk_file_status file);
void pk_file_set_release(struct pk_file_set *set);

static inline const char *pk_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* NULL without memory. */
char *pk_path_join(struct pk_arena *arena, const char *directory, const char *name);

/* Opens for reading; "-" is standard input. */
pk_error *pk_file_open(const char *path, int *fd);
/* `*got` is 0 only at the end of the file. */
pk_error *pk_file_read(int fd, char *buffer, size_t size, size_t *got);
void pk_file_close(int fd);

/* Returns once the names in a directory are on disk. */
pk_error *pk_sync_directory(const char *path);

#endif
