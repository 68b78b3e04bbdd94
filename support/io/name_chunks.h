/* LLVM's encoding of a list of names: chunks of ULEB plain size, ULEB compressed size (0 if stored
 * plain) and payload, in which the byte 0x01 separates the names. Zero bytes may pad the chunks. */
#ifndef PK_SUPPORT_IO_NAME_CHUNKS_H
#define PK_SUPPORT_IO_NAME_CHUNKS_H

#include "support/array.h"
#include "support/io/cursor.h"
#include "support/io/sink.h"

#define PK_NAME_SEPARATOR '\x01'

struct pk_name_chunk {
    struct pk_span payload;
    bool packed;
    uint64_t offset;    /* in the file */
    size_t start, size; /* in the text of all chunks, where a separator follows it */
};

/* Starts zeroed. */
struct pk_name_chunks {
    PK_ARRAY(struct pk_name_chunk) list;
    size_t text_size;
};

/* Consumes all of `in`, and appends the names to a memory sink, each ended by the separator. */
pk_error *pk_name_chunks_read(struct pk_cursor *in, struct pk_sink *names);
/* The same in steps. Free the list even after a failure. `text` has room for all the chunks. */
pk_error *pk_name_chunks_list(struct pk_cursor *in, struct pk_name_chunks *chunks);
pk_error *pk_name_chunk_unpack(const struct pk_name_chunk *chunk, char *text);

/* Adds the size of the names to `*total`, and inflates nothing. */
pk_error *pk_name_chunks_measure(struct pk_cursor in, uint64_t *total);

/* Writes one chunk from names that each end with the separator; nothing if there are none. */
pk_error *pk_name_chunk_write(struct pk_span names, bool compress, struct pk_sink *out);

#endif
