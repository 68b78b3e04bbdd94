/* All output goes through a sink. A zeroed sink collects in memory, little-endian; one with a
 * `drain` passes its bytes on in large pieces. The first failure sticks and later output is
 * discarded, so a writer checks once, at the end. */
#ifndef PK_SUPPORT_IO_SINK_H
#define PK_SUPPORT_IO_SINK_H

#include "support/error.h"
#include "support/io/endian.h"

enum { PK_SINK_SMALL = 64 };

struct pk_sink {
    char *data;
    size_t used;
    size_t capacity;
    uint64_t drained;
    enum pk_byte_order order;
    pk_error *(*drain)(void *arg, struct pk_span bytes);
    void (*expect)(void *arg, uint64_t size); /* may be NULL */
    void *drain_arg;
    pk_error *error;
    char discard[PK_SINK_SMALL];
};

/* Drains or grows until `size` bytes fit; false after a failure. */
bool pk_sink_make_room(struct pk_sink *out, size_t size);
/* Drains what is left and hands over the first failure. A memory sink keeps its bytes. */
pk_error *pk_sink_finish(struct pk_sink *out);
void pk_sink_release(struct pk_sink *out);
/* Takes over `error`, which may be NULL, as the sink's failure. */
void pk_sink_fail(struct pk_sink *out, pk_error *error);

static inline uint64_t pk_sink_offset(const struct pk_sink *out) {
    return out->drained + out->used;
}

/* A writer that knows its size, or a lower bound, says so first. A file is then quicker to write.
 */
static inline void pk_sink_expect(const struct pk_sink *out, uint64_t size) {
    if (out->expect)
        out->expect(out->drain_arg, size);
}

/* What a memory sink holds. */
static inline struct pk_span pk_sink_bytes(const struct pk_sink *out) {
    return (struct pk_span){out->data ? out->data : "", out->used};
}

/* The next `size` bytes, for the caller to fill. After a failure, NULL if `size` is above
 * PK_SINK_SMALL. */
static inline char *pk_sink_claim(struct pk_sink *out, size_t size) {
    if (PK_UNLIKELY(size >= out->capacity - out->used) && !pk_sink_make_room(out, size))
        return size <= PK_SINK_SMALL ? out->discard : NULL;
    out->used += size;
    return out->data + out->used - size;
}

void pk_put_large(struct pk_sink *out, const void *bytes, size_t size);

static inline void pk_put_bytes(struct pk_sink *out, const void *bytes, size_t size) {
    if (PK_UNLIKELY(size >= out->capacity - out->used)) {
        pk_put_large(out, bytes, size);
    } else if (size) {
        memcpy(out->data + out->used, bytes, size);
        out->used += size;
    }
}

static inline void pk_put_span(struct pk_sink *out, struct pk_span bytes) {
    pk_put_bytes(out, bytes.data, bytes.size);
}

static inline void pk_put_text(struct pk_sink *out, const char *text) {
    pk_put_bytes(out, text, strlen(text));
}

static inline void pk_put_char(struct pk_sink *out, char byte) {
    *pk_sink_claim(out, 1) = byte;
}

static inline void pk_put_u8(struct pk_sink *out, uint8_t value) {
    pk_put_char(out, (char)value);
}

static inline void pk_put_u16(struct pk_sink *out, uint16_t value) {
    pk_store_u16(pk_sink_claim(out, 2), value, out->order);
}

static inline void pk_put_u32(struct pk_sink *out, uint32_t value) {
    pk_store_u32(pk_sink_claim(out, 4), value, out->order);
}

static inline void pk_put_u64(struct pk_sink *out, uint64_t value) {
    pk_store_u64(pk_sink_claim(out, 8), value, out->order);
}

static inline size_t pk_uleb_size(uint64_t value) {
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

static inline void pk_put_uleb(struct pk_sink *out, uint64_t value) {
    size_t size = pk_uleb_size(value);
    char *to = pk_sink_claim(out, PK_MIN(size, PK_SINK_SMALL));
    for (; value >= 0x80; value >>= 7)
        *to++ = (char)(value | 0x80);
    *to = (char)value;
}

void pk_put_u64s(struct pk_sink *out, const uint64_t *values, size_t count);
void pk_put_repeated(struct pk_sink *out, char byte, size_t count);
void pk_put_decimal(struct pk_sink *out, uint64_t value);
/* `separator` goes between the numbers, and has one or two characters. */
void pk_put_decimals(struct pk_sink *out, const uint64_t *values, size_t count,
                     const char *separator);
/* With so many significant digits, and a full stop in any locale. */
void pk_put_real(struct pk_sink *out, double value, int digits);
/* 0x and lower-case digits. */
void pk_put_hex(struct pk_sink *out, uint64_t value);
/* Convenient and slow: not for output that grows with the profile. */
PK_PRINTF(2, 3) void pk_put_format(struct pk_sink *out, const char *format, ...);

#endif
