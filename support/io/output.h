/* Writing one output. A regular file is built beside its destination and renamed over it, so any
 * failure leaves the old file whole and no temporary file. "-", devices and FIFOs are written
 * directly, a symbolic link is followed, and a name that ends in .zst is compressed. */
#ifndef PK_SUPPORT_IO_OUTPUT_H
#define PK_SUPPORT_IO_OUTPUT_H

#include "support/io/sink.h"

#define PK_TEMPORARY_PREFIX ".profkit-tmp-"

typedef pk_error *pk_output_writer(struct pk_sink *out, void *arg);

pk_error *pk_output_write(const char *path, pk_output_writer *produce, void *arg);

#endif
