/* LLVM's encoding of a list of names: chunks of ULEB plain size, ULEB compressed size (0 if stored
 * plain) and payload, in which the byte 0x01 separates the names. Zero bytes may pad the chunks. */
#ifndef PK_SUPPORT_IO_NAME_CHUNKS_H
#define PK_SUPPORT_IO_NAME_CHUNKS_H

#include "support/io/cursor.h"
#include "support/io/sink.h"

#define PK_NAME_SEPARATOR '\x01'

/* Consumes all of `in`, and appends the names to a memory sink, each ended by the separator. */
pk_error *pk_name_chunks_read_with(unsigned threads, struct pk_cursor *in, struct pk_sink *names);

static inline pk_error *pk_name_chunks_read(struct pk_cursor *in, struct pk_sink *names) {
    return pk_name_chunks_read_with(1, in, names);
}

/* Adds the size of the names to `*total`, and inflates nothing. */
pk_error *pk_name_chunks_measure(struct pk_cursor chunks, uint64_t *total);

/* Writes one chunk from names that each end with the separator; nothing if there are none. */
pk_error *pk_name_chunk_write(struct pk_span names, bool compress, struct pk_sink *out);

#endif
