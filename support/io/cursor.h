/* All binary input is read through a cursor, which knows its end and its byte order. Its first
 * failure sticks and later reads give zero, so a parser checks once for each record. */
#ifndef PK_SUPPORT_IO_CURSOR_H
#define PK_SUPPORT_IO_CURSOR_H

#include "support/error.h"
#include "support/io/endian.h"

enum pk_cursor_fault { PK_CURSOR_SOUND, PK_CURSOR_SHORT, PK_CURSOR_BAD_NUMBER };

struct pk_cursor {
    const char *at;
    const char *end;
    const char *origin; /* offset 0 in messages */
    enum pk_byte_order order;
    bool nested; /* its end is that of a section, so running past it is not truncation */
    enum pk_cursor_fault fault;
    uint64_t fault_offset;
    uint64_t fault_needed;
    size_t stored_size; /* of the file, to limit what its zlib streams expand to; 0 if unknown */
};

static inline struct pk_cursor pk_cursor_over(struct pk_span bytes, enum pk_byte_order order) {
    return (struct pk_cursor){
        .at = bytes.data, .end = bytes.data + bytes.size, .origin = bytes.data, .order = order};
}

static inline size_t pk_cursor_left(const struct pk_cursor *in) {
    return (size_t)(in->end - in->at);
}

static inline struct pk_span pk_cursor_rest(const struct pk_cursor *in) {
    return (struct pk_span){in->at, pk_cursor_left(in)};
}

static inline uint64_t pk_cursor_offset(const struct pk_cursor *in) {
    return (uint64_t)(in->at - in->origin);
}

static inline bool pk_cursor_failed(const struct pk_cursor *in) {
    return PK_UNLIKELY(in->fault != PK_CURSOR_SOUND);
}

static inline void pk_cursor_fail(struct pk_cursor *in, enum pk_cursor_fault fault,
                                  uint64_t needed) {
    if (!in->fault) {
        in->fault = fault;
        in->fault_offset = pk_cursor_offset(in);
        in->fault_needed = needed;
    }
    in->at = in->end;
}

/* Describes the failure, with the expected and the actual size. `what` was being read. */
PK_MAKES_ERROR pk_error *pk_cursor_error(const struct pk_cursor *in, const char *what);

static inline pk_error *pk_cursor_check(const struct pk_cursor *in, const char *what) {
    return pk_cursor_failed(in) ? pk_cursor_error(in, what) : NULL;
}

/* Empty on failure. */
static inline struct pk_span pk_take_bytes(struct pk_cursor *in, uint64_t size) {
    if (PK_UNLIKELY(size > pk_cursor_left(in))) {
        pk_cursor_fail(in, PK_CURSOR_SHORT, size);
        return (struct pk_span){in->at, 0};
    }
    struct pk_span bytes = {in->at, (size_t)size};
    in->at += size;
    return bytes;
}

static inline struct pk_span pk_take_array(struct pk_cursor *in, uint64_t count, size_t size) {
    return pk_take_bytes(in, pk_saturating_multiply(count, size));
}

/* A cursor over the next `size` bytes. If they are missing, both cursors fail. */
static inline struct pk_cursor pk_take_section(struct pk_cursor *in, uint64_t size) {
    struct pk_span bytes = pk_take_bytes(in, size);
    struct pk_cursor section = *in;
    if (!pk_cursor_failed(in)) {
        section.at = bytes.data;
        section.end = bytes.data + bytes.size;
        section.nested = true;
    }
    return section;
}

/* Moves to an offset from the origin. */
static inline void pk_cursor_seek(struct pk_cursor *in, uint64_t offset) {
    if (!pk_cursor_failed(in)) {
        in->at = in->origin;
        pk_take_bytes(in, offset);
    }
}

/* Gives `count` if that many items of at least `size` bytes can follow; else fails and gives 0.
 * Every count from the input passes through here before it sizes a loop or an allocation. */
static inline size_t pk_cursor_admit(struct pk_cursor *in, uint64_t count, size_t size) {
    uint64_t needed = pk_saturating_multiply(count, size);
    if (PK_UNLIKELY(needed > pk_cursor_left(in))) {
        pk_cursor_fail(in, PK_CURSOR_SHORT, needed);
        return 0;
    }
    return (size_t)count;
}

static inline uint8_t pk_take_u8(struct pk_cursor *in) {
    struct pk_span bytes = pk_take_bytes(in, 1);
    return bytes.size ? (uint8_t)bytes.data[0] : 0;
}

static inline uint16_t pk_take_u16(struct pk_cursor *in) {
    struct pk_span bytes = pk_take_bytes(in, 2);
    return bytes.size ? pk_load_u16(bytes.data, in->order) : 0;
}

static inline uint32_t pk_take_u32(struct pk_cursor *in) {
    struct pk_span bytes = pk_take_bytes(in, 4);
    return bytes.size ? pk_load_u32(bytes.data, in->order) : 0;
}

static inline uint64_t pk_take_u64(struct pk_cursor *in) {
    struct pk_span bytes = pk_take_bytes(in, 8);
    return bytes.size ? pk_load_u64(bytes.data, in->order) : 0;
}

static inline pk_error *pk_cursor_check_header(const struct pk_cursor *in) {
    return pk_error_with_fault(pk_cursor_check(in, "the header"), PK_FAULT_HEADER_CUT);
}

static inline uint64_t pk_take_uleb(struct pk_cursor *in) {
    uint64_t value = 0;
    const char *at = in->at;
    for (unsigned shift = 0; at < in->end; shift += 7) {
        uint8_t byte = (uint8_t)*at++;
        if (PK_UNLIKELY(shift == 63 && byte > 1)) {
            pk_cursor_fail(in, PK_CURSOR_BAD_NUMBER, 0);
            return 0;
        }
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            in->at = at;
            return value;
        }
    }
    pk_cursor_fail(in, PK_CURSOR_SHORT, pk_cursor_left(in) + 1);
    return 0;
}

/* A NUL-terminated string, without the NUL. */
static inline struct pk_span pk_take_string(struct pk_cursor *in) {
    size_t length = strnlen(in->at, pk_cursor_left(in));
    struct pk_span bytes = pk_take_bytes(in, length + 1);
    return (struct pk_span){bytes.data, bytes.size ? length : 0};
}

#endif
