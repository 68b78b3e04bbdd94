/* Where a report goes: to a file, or into memory. */
#ifndef PK_SUPPORT_IO_DESTINATION_H
#define PK_SUPPORT_IO_DESTINATION_H

#include "support/io/output.h"

struct pk_destination {
    const char *path; /* NULL: memory, or without `text` nowhere */
    char **text;
    size_t *size; /* may be NULL */
};

static inline struct pk_destination pk_to_file(const char *path) {
    return (struct pk_destination){path};
}

/* Clears the results, so that they are defined after any failure. */
struct pk_destination pk_to_memory(char **text, size_t *size);

pk_error *pk_write_to(struct pk_destination to, pk_output_writer *produce, void *arg);

#endif
