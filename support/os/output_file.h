/* A file that is being written. A regular file is built beside its destination and renamed over it,
 * so any failure leaves the old file whole and no temporary file. "-", devices and FIFOs are
 * written directly, and a symbolic link is followed. */
#ifndef PK_SUPPORT_OS_OUTPUT_FILE_H
#define PK_SUPPORT_OS_OUTPUT_FILE_H

#include "support/os/file.h"

#define PK_TEMPORARY_PREFIX ".profkit-tmp-"

struct pk_output_file;
typedef pk_error *pk_output_filler(struct pk_output_file *file, void *arg);

pk_error *pk_output_file_make(const char *path, pk_output_filler *fill, void *arg);
/* For the filler; `file` is the pk_output_file. */
pk_error *pk_output_file_write(void *file, struct pk_span bytes);

#endif
