/* Small changes to valid inputs. AFL++ stacks many changes on a few inputs, which in a short run
 * seldom leaves a profile sound enough to reach the check on one wrong index or count. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static const uint64_t edges[] = {0,
                                 1,
                                 2,
                                 255,
                                 256,
                                 65535,
                                 65536,
                                 INT32_MAX,
                                 UINT32_MAX,
                                 1ULL << 32,
                                 1ULL << 55,
                                 1ULL << 61,
                                 INT64_MAX,
                                 UINT64_MAX - 2,
                                 UINT64_MAX - 1,
                                 UINT64_MAX};

static size_t below(size_t count) {
    return (size_t)random() % count;
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static struct pk_span line_around(struct pk_span text, size_t at) {
    size_t start = at, end = at;
    while (start && text.data[start - 1] != '\n')
        start--;
    while (end < text.size && text.data[end++] != '\n')
        continue;
    return (struct pk_span){text.data + start, end - start};
}

/* These two append the input up to the change, and the change, and give where the input resumes. */
static size_t nudge_text(struct pk_span text, size_t at, struct pk_sink *out) {
    if (below(2)) {
        struct pk_span line = line_around(text, at);
        at = (size_t)(line.data - text.data);
        pk_put_bytes(out, text.data, at);
        if (below(3))
            pk_put_span(out, line_around(text, below(text.size)));
        return at + (below(2) ? line.size : 0);
    }
    while (at < text.size && !is_digit(text.data[at]))
        at++;
    pk_put_bytes(out, text.data, at);
    pk_put_decimal(out, below(2) ? below(10) : edges[below(PK_COUNT_OF(edges))]);
    while (at < text.size && is_digit(text.data[at]))
        at++;
    return at;
}

static size_t nudge_bytes(struct pk_span bytes, size_t at, struct pk_sink *out) {
    size_t width = (size_t)1 << below(4);
    width = width <= bytes.size ? width : 1;
    at = PK_MIN(at, bytes.size - width) / width * width;
    uint64_t old = 0, other = 0;
    memcpy(&old, bytes.data + at, width);
    memcpy(&other, bytes.data + below(bytes.size / width) * width, width);
    const uint64_t values[] = {old + 1, old - 1,   old ^ 1ULL << below(8 * width),
                               other,   below(40), edges[below(PK_COUNT_OF(edges))]};
    pk_put_bytes(out, bytes.data, at);
    pk_put_bytes(out, &values[below(PK_COUNT_OF(values))], width);
    return at + width;
}

void fuzz_nudge(struct pk_sink *input) {
    do {
        struct pk_span bytes = pk_sink_bytes(input);
        if (!bytes.size)
            return;
        size_t at = below(bytes.size);
        bool is_text = !memchr(bytes.data + at, 0, PK_MIN(bytes.size - at, 64)) && below(4);
        struct pk_sink out = {0};
        size_t resume = is_text ? nudge_text(bytes, at, &out) : nudge_bytes(bytes, at, &out);
        pk_put_span(&out, pk_span_from(bytes, resume));
        pk_sink_release(input);
        *input = out;
    } while (below(2));
}
