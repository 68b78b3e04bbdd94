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

static const uint64_t powers_of_ten[] = {1,
                                         10,
                                         100,
                                         1000,
                                         10000,
                                         100000,
                                         1000000,
                                         10000000,
                                         100000000,
                                         1000000000,
                                         10000000000,
                                         100000000000,
                                         1000000000000,
                                         10000000000000,
                                         100000000000000,
                                         1000000000000000,
                                         10000000000000000,
                                         100000000000000000,
                                         1000000000000000000,
                                         10000000000000000000U};

void pk_put_decimal(struct pk_sink *out, uint64_t value) {
    if (value < 10) {
        pk_put_char(out, (char)('0' + value));
        return;
    }
    /* 1233 / 4096 is log10(2). The estimate is right or one too low. */
    size_t digits = (size_t)(64 - __builtin_clzll(value)) * 1233 / 4096;
    digits += value >= powers_of_ten[digits];
    char *to = pk_sink_claim(out, PK_MIN(digits, PK_SINK_SMALL)) + digits;
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--to = (char)('0' + pair % 10);
        *--to = (char)('0' + pair / 10);
    }
    *--to = (char)('0' + value % 10);
    if (value >= 10)
        *--to = (char)('0' + value / 10);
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
