/* The pk_put_* encodings that are too long to be inline. */
#include "support/io/sink.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void pk_put_u64s(struct pk_sink *out, const uint64_t *values, size_t count) {
    if (out->order == PK_HOST_ORDER) {
        pk_put_bytes(out, values, count * sizeof *values);
        return;
    }
    for (size_t i = 0; i < count; i++)
        pk_put_u64(out, values[i]);
}

void pk_put_repeated(struct pk_sink *out, char byte, size_t count) {
    char *to = pk_sink_claim(out, count);
    if (to)
        memset(to, byte, count);
}

enum { DECIMAL_ROOM = 32, MOST_TRIPLES = 7 };

/* The three digits of each number below 1000, and how many of them are leading zeros. */
#define TRIPLE(a, b, c)                                                                            \
    { '0' + (a), '0' + (b), '0' + (c), (a) ? 0 : (b) ? 1 : 2 }
#define TEN_TRIPLES(a, b)                                                                          \
    TRIPLE(a, b, 0), TRIPLE(a, b, 1), TRIPLE(a, b, 2), TRIPLE(a, b, 3), TRIPLE(a, b, 4),           \
        TRIPLE(a, b, 5), TRIPLE(a, b, 6), TRIPLE(a, b, 7), TRIPLE(a, b, 8), TRIPLE(a, b, 9)
#define HUNDRED_TRIPLES(a)                                                                         \
    TEN_TRIPLES(a, 0), TEN_TRIPLES(a, 1), TEN_TRIPLES(a, 2), TEN_TRIPLES(a, 3), TEN_TRIPLES(a, 4), \
        TEN_TRIPLES(a, 5), TEN_TRIPLES(a, 6), TEN_TRIPLES(a, 7), TEN_TRIPLES(a, 8),                \
        TEN_TRIPLES(a, 9)
static const char triples[1000][4] = {HUNDRED_TRIPLES(0), HUNDRED_TRIPLES(1), HUNDRED_TRIPLES(2),
                                      HUNDRED_TRIPLES(3), HUNDRED_TRIPLES(4), HUNDRED_TRIPLES(5),
                                      HUNDRED_TRIPLES(6), HUNDRED_TRIPLES(7), HUNDRED_TRIPLES(8),
                                      HUNDRED_TRIPLES(9)};

/* Gives the end of the number, and writes a few bytes past it. Counts are too random for a branch
 * on each digit. */
static inline char *spell_decimal(char *to, uint64_t value) {
    uint16_t later[MOST_TRIPLES];
    size_t count = 0;
    for (; value >= 1000; value /= 1000)
        later[count++] = (uint16_t)(value % 1000);
    uint32_t first = pk_load_u32(triples[value], PK_LITTLE_ENDIAN), zeros = first >> 24;
    pk_store_u32(to, first >> 8 * zeros, PK_LITTLE_ENDIAN);
    for (to += 3 - zeros; count; to += 3)
        memcpy(to, triples[later[--count]], sizeof triples[0]);
    return to;
}

static inline bool has_room(struct pk_sink *out, size_t size) {
    return size < out->capacity - out->used || pk_sink_make_room(out, size);
}

void pk_put_decimal(struct pk_sink *out, uint64_t value) {
    if (has_room(out, DECIMAL_ROOM))
        out->used = (size_t)(spell_decimal(out->data + out->used, value) - out->data);
}

void pk_put_decimals(struct pk_sink *out, const uint64_t *values, size_t count,
                     const char *separator) {
    enum { AT_ONCE = 64 };
    const char between[] = {separator[0], separator[1]};
    size_t length = between[1] ? 2 : 1;
    for (size_t done = 0; done < count && has_room(out, (size_t)AT_ONCE * DECIMAL_ROOM);) {
        char *to = out->data + out->used;
        for (size_t end = PK_MIN(count, done + AT_ONCE); done < end; done++) {
            to = spell_decimal(to, values[done]);
            memcpy(to, between, sizeof between);
            to += length;
        }
        out->used = (size_t)(to - out->data) - (done == count ? length : 0);
    }
}

void pk_put_format(struct pk_sink *out, const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0) {
        pk_sink_fail(out, pk_error_no_memory());
        return;
    }
    pk_put_bytes(out, text, (size_t)length);
    free(text);
}

void pk_put_hex(struct pk_sink *out, uint64_t value) {
    size_t digits = (size_t)(67 - __builtin_clzll(value | 1)) / 4;
    char *to = pk_sink_claim(out, 2 + digits);
    to[0] = '0';
    to[1] = 'x';
    for (; digits; value >>= 4)
        to[1 + digits--] = "0123456789abcdef"[value & 15];
}

void pk_put_real(struct pk_sink *out, double value, int digits) {
    if (value >= 0 && value < 0x1p53 && value == (double)(uint64_t)value) {
        pk_put_decimal(out, (uint64_t)value);
        return;
    }
    char text[48];
    int size = snprintf(text, sizeof text, "%.*g", digits, value);
    /* The program that links the library may have set a locale. */
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    pk_put_bytes(out, text, (size_t)size);
}
