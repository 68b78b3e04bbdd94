/* The bytes of one input: a file, a pipe or "-", with any zstd wrapper removed. Large files may
 * be mapped. If one shrinks meanwhile, the lost bytes read as zeros and pk_source_verdict says so;
 * a parser therefore stays within bounds even if bytes that it has checked turn to zero. */
#ifndef PK_SUPPORT_IO_SOURCE_H
#define PK_SUPPORT_IO_SOURCE_H

#include "support/io/sink.h"
#include "support/os/file.h"

/* Starts zeroed. It can be opened again after closing, and then reuses its buffer. */
struct pk_source {
    struct pk_span bytes;
    size_t stored_size; /* with the wrapper */
    const char *path;
    struct pk_mapping *mapping;
    struct pk_sink buffer;
    struct pk_file_status status; /* when it was opened */
    bool may_be_replaced;         /* set by the caller, to keep it from the input guard */
};

/* `path` is borrowed until the source is closed. A failed open needs no close. It waits for a
 * runtime that is rewriting the file. */
pk_error *pk_source_open(struct pk_source *source, const char *path);
/* Borrows `bytes`; `path` names them in messages and may be NULL. */
pk_error *pk_source_open_memory(struct pk_source *source, struct pk_span bytes, const char *path);
/* For a list, policy or dump: also refuses what pk_refuse_foreign knows. */
pk_error *pk_source_open_text(struct pk_source *source, const char *path);

/* Gives `outcome`, the result of parsing, with the file named; or, if the file changed, an error
 * that says so in its place. The source stays open. */
pk_error *pk_source_verdict(const struct pk_source *source, pk_error *outcome);
void pk_source_close(struct pk_source *source);
void pk_source_release(struct pk_source *source);

/* Calls pk_source_verdict and then pk_source_release. */
static inline pk_error *pk_source_finish(struct pk_source *source, pk_error *outcome) {
    pk_error *verdict = pk_source_verdict(source, outcome);
    pk_source_release(source);
    return verdict;
}

#endif
