/* A file that is being written. A regular file is built beside its destination and renamed over it,
 * so any failure leaves the old file whole and no temporary file. One that no rename can replace,
 * such as a bind mount, is overwritten once the result is complete. "-", devices and FIFOs are
 * written directly, and a symbolic link is followed. The current input guard may refuse the
 * destination, or ask for it to be synced. */
#ifndef PK_SUPPORT_OS_OUTPUT_FILE_H
#define PK_SUPPORT_OS_OUTPUT_FILE_H

#include "support/os/file.h"

/* The names of all temporary files begin so, and scans pass over them. */
#define PK_OWN_FILE_PREFIX ".profkit-"

static inline bool pk_is_own_file(const char *path) {
    return pk_span_starts_with(pk_span_of(pk_base_name(path)), PK_OWN_FILE_PREFIX);
}

struct pk_output_file;
typedef pk_error *pk_output_filler(struct pk_output_file *file, void *arg);

pk_error *pk_output_file_make(const char *path, pk_output_filler *fill, void *arg);
/* For the filler; `file` is the pk_output_file. */
pk_error *pk_output_file_write(void *file, struct pk_span bytes);
/* Says how large the file will be. */
void pk_output_file_expect(void *file, uint64_t size);

/* Writes all of `bytes`; `path` is for the error. */
pk_error *pk_file_write(int fd, struct pk_span bytes, const char *path);
/* Like realpath on the last part of `path`, whose target need not exist. False with errno set. */
bool pk_follow_links(const char *path, char *destination, size_t size);
/* Gives the open file the owner and mode of the file at `path`, if there is one. */
void pk_copy_permissions(const char *path, int fd);

#endif
