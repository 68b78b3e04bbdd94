#include "support/io/compress.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

/* The formats cannot expand their input more than this. */
enum { DEFLATE_MAX_RATIO = 1032, ZSTD_MAX_RATIO = 32768 };
enum { DEFLATE_LEVEL = 6, QUICK_DEFLATE_LEVEL = 1, ZSTD_STEP = 128 << 10 };

static uint64_t expansion_limit(size_t packed_size) {
    return PK_MAX(pk_saturating_multiply(packed_size, PK_MAX_EXPANSION), PK_FREE_EXPANSION);
}

static pk_error *too_large(uint64_t offset, size_t packed_size) {
    return pk_error_advise(
        pk_error_at_offset(PK_ERROR_LIMIT, offset,
                           "%zu compressed bytes expand past the limit of %" PRIu64 " bytes",
                           packed_size, expansion_limit(packed_size)),
        "if the file is genuine, store it uncompressed");
}

pk_error *pk_check_expansion(size_t packed_size, uint64_t plain_size, uint64_t offset) {
    return plain_size > expansion_limit(packed_size) ? too_large(offset, packed_size) : NULL;
}

static pk_error *check_stated_size(const char *method, unsigned max_ratio, struct pk_span packed,
                                   uint64_t plain_size, uint64_t offset) {
    if (plain_size / max_ratio > packed.size)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                  "%zu bytes of %s data cannot hold the stated %" PRIu64,
                                  packed.size, method, plain_size);
    return pk_check_expansion(packed.size, plain_size, offset);
}

static pk_error *not_as_stated(const char *method, size_t plain_size, uint64_t offset) {
    return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                              "the %s data is damaged or does not hold the stated %zu bytes",
                              method, plain_size);
}

pk_error *pk_zlib_check_size(struct pk_span packed, uint64_t plain_size, uint64_t offset) {
    return check_stated_size("zlib", DEFLATE_MAX_RATIO, packed, plain_size, offset);
}

pk_error *pk_zlib_inflate_to(struct pk_span packed, size_t plain_size, uint64_t offset,
                             char *plain) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    PK_TRY_ALLOC(inflater);
    enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, packed.data, packed.size, plain, plain_size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS ? NULL : not_as_stated("zlib", plain_size, offset);
}

pk_error *pk_zlib_inflate(struct pk_span packed, uint64_t plain_size, uint64_t offset,
                          struct pk_sink *plain) {
    PK_TRY(pk_zlib_check_size(packed, plain_size, offset));
    char *to = pk_sink_claim(plain, (size_t)plain_size);
    PK_TRY(pk_sink_finish(plain));
    return pk_zlib_inflate_to(packed, (size_t)plain_size, offset, to);
}

static pk_error *deflate_at(int level, struct pk_span plain, struct pk_sink *packed) {
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(level);
    PK_TRY_ALLOC(deflater);
    size_t bound = libdeflate_zlib_compress_bound(deflater, plain.size);
    if (pk_sink_make_room(packed, bound))
        packed->used += libdeflate_zlib_compress(deflater, plain.data, plain.size,
                                                 packed->data + packed->used, bound);
    libdeflate_free_compressor(deflater);
    return pk_sink_finish(packed);
}

pk_error *pk_zlib_deflate(struct pk_span plain, struct pk_sink *packed) {
    return deflate_at(DEFLATE_LEVEL, plain, packed);
}

pk_error *pk_zlib_deflate_quickly(struct pk_span plain, struct pk_sink *packed) {
    return deflate_at(QUICK_DEFLATE_LEVEL, plain, packed);
}

bool pk_is_zstd(struct pk_span bytes) {
    /* A file cut within the magic number is reported as a cut frame. */
    if (bytes.size < 4)
        return bytes.size && memcmp(bytes.data, "\x28\xb5\x2f", bytes.size) == 0;
    uint32_t magic = pk_load_u32(bytes.data, PK_LITTLE_ENDIAN);
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static pk_error *zstd_error(size_t status, size_t offset) {
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return pk_error_no_memory();
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return pk_error_advise(pk_error_at_offset(PK_ERROR_LIMIT, offset,
                                                  "its zstd window is past the limit of 128 MiB"),
                               "compress it without --long, or with --long=27");
    return pk_error_at_offset(PK_ERROR_MALFORMED, offset, "bad zstd data: %s",
                              ZSTD_getErrorName(status));
}

static pk_error *decompress_frames(ZSTD_DCtx *context, struct pk_span packed,
                                   struct pk_sink *plain) {
    uint64_t limit = expansion_limit(packed.size);
    unsigned long long stated = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (stated < ZSTD_CONTENTSIZE_ERROR && stated > limit)
        return too_large(0, packed.size);
    /* With room for the whole frame, zstd decodes in place and skips its window buffer. */
    size_t step = stated < ZSTD_CONTENTSIZE_ERROR && stated / PK_MAX_EXPANSION <= packed.size
                      ? (size_t)stated
                      : ZSTD_STEP;
    ZSTD_inBuffer in = {packed.data, packed.size, 0};
    for (;; step = ZSTD_STEP) {
        if (!pk_sink_make_room(plain, step))
            return pk_sink_finish(plain);
        ZSTD_outBuffer out = {plain->data, (size_t)PK_MIN(plain->capacity, limit + 1), plain->used};
        size_t wanted = ZSTD_decompressStream(context, &out, &in);
        plain->used = out.pos;
        if (ZSTD_isError(wanted))
            return zstd_error(wanted, in.pos);
        if (plain->used > limit)
            return too_large(0, packed.size);
        if (in.pos == in.size && wanted == 0)
            return NULL;
        if (in.pos == in.size && out.pos < out.size)
            return pk_error_at_offset(
                PK_ERROR_TRUNCATED, in.pos,
                "truncated in a zstd frame: expected at least %zu bytes, the file has %zu",
                in.size + 1, in.size);
    }
}

pk_error *pk_zstd_decompress(struct pk_span packed, struct pk_sink *plain) {
    ZSTD_DCtx *context = ZSTD_createDCtx();
    PK_TRY_ALLOC(context);
    pk_error *error = decompress_frames(context, packed, plain);
    ZSTD_freeDCtx(context);
    return error;
}

pk_error *pk_zstd_inflate(struct pk_span packed, uint64_t plain_size, uint64_t offset,
                          struct pk_sink *plain) {
    PK_TRY(check_stated_size("zstd", ZSTD_MAX_RATIO, packed, plain_size, offset));
    char *to = pk_sink_claim(plain, (size_t)plain_size);
    PK_TRY(pk_sink_finish(plain));
    size_t result = ZSTD_decompress(to, (size_t)plain_size, packed.data, packed.size);
    PK_TRY_ALLOC(ZSTD_getErrorCode(result) != ZSTD_error_memory_allocation);
    return result == plain_size ? NULL : not_as_stated("zstd", (size_t)plain_size, offset);
}

pk_error *pk_zstd_compress(struct pk_zstd_stream **stream, struct pk_span plain, bool last,
                           struct pk_sink *packed) {
    if (!*stream) {
        PK_TRY_ALLOC(*stream = (struct pk_zstd_stream *)ZSTD_createCCtx());
        ZSTD_CCtx_setParameter((ZSTD_CCtx *)*stream, ZSTD_c_checksumFlag, 1);
    }
    ZSTD_inBuffer in = {plain.data, plain.size, 0};
    size_t pending;
    do {
        if (!pk_sink_make_room(packed, ZSTD_STEP))
            return pk_sink_finish(packed);
        ZSTD_outBuffer out = {packed->data, packed->capacity, packed->used};
        pending = ZSTD_compressStream2((ZSTD_CCtx *)*stream, &out, &in,
                                       last ? ZSTD_e_end : ZSTD_e_continue);
        packed->used = out.pos;
        if (ZSTD_isError(pending))
            return zstd_error(pending, in.pos);
    } while (last ? pending != 0 : in.pos < in.size);
    return NULL;
}

void pk_zstd_pad(uint64_t plain_size, struct pk_sink *packed) {
    enum { LARGEST_FRAME = 1 << 20 };
    while (!packed->error && plain_size > expansion_limit((size_t)pk_sink_offset(packed))) {
        uint64_t missing = plain_size / PK_MAX_EXPANSION - pk_sink_offset(packed);
        uint32_t size = (uint32_t)PK_MIN(missing, LARGEST_FRAME);
        pk_put_u32(packed, ZSTD_MAGIC_SKIPPABLE_START);
        pk_put_u32(packed, size);
        pk_put_repeated(packed, ' ', size);
    }
}

void pk_zstd_stream_free(struct pk_zstd_stream *stream) {
    ZSTD_freeCCtx((ZSTD_CCtx *)stream);
}
