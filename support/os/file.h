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
};

/* Follows symbolic links. */
struct pk_file_status pk_path_status(const char *path);
struct pk_file_status pk_file_status(int fd);

static inline bool pk_same_file(struct pk_file_status a, struct pk_file_status b) {
    return a.type && b.type && a.device == b.device && a.inode == b.inode;
}

/* Starts zeroed. */
struct pk_file_set {
    PK_ARRAY(struct pk_file_status) files;
    struct pk_id_index index;
};

bool pk_file_set_has(const struct pk_file_set *set, struct pk_file_status file);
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

#endif
