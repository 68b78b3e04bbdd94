/* Writing one output through a sink. A name that ends in .zst is compressed. */
#ifndef PK_SUPPORT_IO_OUTPUT_H
#define PK_SUPPORT_IO_OUTPUT_H

#include "support/io/sink.h"
#include "support/os/output/file.h"

typedef pk_error *pk_output_writer(struct pk_sink *out, void *arg);

pk_error *pk_output_write(const char *path, pk_output_writer *produce, void *arg);

#endif
