/* The pk_put_* encodings that are too long to be inline. */
#include "support/sink.h"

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

void pk_put_decimal(struct pk_sink *out, uint64_t value) {
    size_t digits = 1;
    for (uint64_t power = 10; digits < 20 && value >= power; power *= 10)
        digits++;
    char *to = pk_sink_claim(out, digits) + digits;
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
