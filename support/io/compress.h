/* zlib streams inside profiles, and zstd around them. */
#ifndef PK_SUPPORT_IO_COMPRESS_H
#define PK_SUPPORT_IO_COMPRESS_H

#include "support/io/sink.h"

/* Output past PK_FREE_EXPANSION bytes may be at most PK_MAX_EXPANSION times its input. */
enum { PK_FREE_EXPANSION = 256 << 20, PK_MAX_EXPANSION = 200 };
/* Deflate cannot take fewer bytes than this past that limit. */
enum { PK_NEVER_EXPANDS_TOO_FAR = 128 << 10 };

/* Refuses an expansion above PK_MAX_EXPANSION. For a file with many streams, check their running
 * total too. */
pk_error *pk_check_expansion(size_t packed_size, uint64_t plain_size, uint64_t offset);

/* The running total of inflated bytes, for streams that several readers find in one file. */
struct pk_expansion {
    size_t stored_size; /* with any zstd wrapper, so that layers cannot multiply their ratios */
    uint64_t total;
};

static inline pk_error *pk_expansion_add(struct pk_expansion *expansion, uint64_t plain_size,
                                         uint64_t offset) {
    expansion->total = pk_saturating_add(expansion->total, plain_size);
    return pk_check_expansion(expansion->stored_size, expansion->total, offset);
}

/* Appends exactly `plain_size` bytes to a memory sink. `offset` places the stream in messages. */
pk_error *pk_zlib_inflate(struct pk_span packed, uint64_t plain_size, uint64_t offset,
                          struct pk_sink *plain);
/* The two steps of pk_zlib_inflate, for a caller that inflates many streams in parallel. */
pk_error *pk_zlib_check_size(struct pk_span packed, uint64_t plain_size, uint64_t offset);
pk_error *pk_zlib_inflate_to(struct pk_span packed, size_t plain_size, uint64_t offset,
                             char *plain);
/* Appends a zlib stream to a memory sink. */
pk_error *pk_zlib_deflate(struct pk_span plain, struct pk_sink *packed);
/* The same, several times as fast and somewhat larger. */
pk_error *pk_zlib_deflate_quickly(struct pk_span plain, struct pk_sink *packed);

bool pk_is_zstd(struct pk_span bytes);
pk_error *pk_zstd_decompress(struct pk_span packed, struct pk_sink *plain);
/* As pk_zlib_inflate. */
pk_error *pk_zstd_inflate(struct pk_span packed, uint64_t plain_size, uint64_t offset,
                          struct pk_sink *plain);

/* Compresses a stream piece by piece. `*stream` starts as NULL. */
struct pk_zstd_stream;
pk_error *pk_zstd_compress(struct pk_zstd_stream **stream, struct pk_span plain, bool last,
                           struct pk_sink *packed);
/* Appends skippable frames to a finished stream, if it would otherwise expand past the limit. */
void pk_zstd_pad(uint64_t plain_size, struct pk_sink *packed);
void pk_zstd_stream_free(struct pk_zstd_stream *stream);

#endif
