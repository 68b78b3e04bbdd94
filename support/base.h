/* Small things that every layer uses. */
#ifndef PK_SUPPORT_BASE_H
#define PK_SUPPORT_BASE_H

#include <profkit/base.h>
#include <string.h>

#define PK_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PK_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PK_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define PK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* No id, wherever ids are 32 bits wide. */
#define PK_NONE UINT32_MAX

/* Borrowed bytes, not NUL-terminated. */
struct pk_span {
    const char *data;
    size_t size;
};

/* The arguments of "%.*s", cut so that a message stays readable. */
#define PK_SPAN_ARGS(span) (int)PK_MIN((span).size, 200), (span).data

static inline struct pk_span pk_span_of(const char *text) {
    return (struct pk_span){text, strlen(text)};
}

static inline struct pk_span pk_span_from(struct pk_span span, size_t start) {
    return (struct pk_span){span.data + start, span.size - start};
}

static inline bool pk_span_equal(struct pk_span a, struct pk_span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool pk_span_is(struct pk_span span, const char *text) {
    return pk_span_equal(span, pk_span_of(text));
}

static inline bool pk_span_starts_with(struct pk_span span, const char *prefix) {
    size_t size = strlen(prefix);
    return span.size >= size && memcmp(span.data, prefix, size) == 0;
}

static inline bool pk_span_ends_with(struct pk_span span, const char *suffix) {
    size_t size = strlen(suffix);
    return span.size >= size && memcmp(span.data + span.size - size, suffix, size) == 0;
}

/* The last `byte` in the span, or NULL. */
static inline const char *pk_span_last(struct pk_span span, char byte) {
    while (span.size && span.data[span.size - 1] != byte)
        span.size--;
    return span.size ? span.data + span.size - 1 : NULL;
}

/* Bytewise, a prefix first. */
static inline int pk_span_compare(struct pk_span a, struct pk_span b) {
    size_t common = PK_MIN(a.size, b.size);
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : PK_COMPARE(a.size, b.size);
}

/* Without the empty statement, GCC drops calls to a function that does nothing but prefetch. */
static inline void pk_prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* Starts fetching up to 1 KiB, and the last byte. A short span, as most are, takes no branch that
 * could be mispredicted. */
static inline void pk_prefetch_span(struct pk_span span) {
    size_t last = span.size - (span.size > 0);
    for (size_t at = 0; at < 192; at += 64)
        pk_prefetch(span.data + PK_MIN(at, last));
    for (size_t at = 192; at < PK_MIN(last, 1024); at += 64)
        pk_prefetch(span.data + at);
    pk_prefetch(span.data + last);
}

static inline uint64_t pk_saturating_add(uint64_t a, uint64_t b) {
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t pk_saturating_multiply(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline size_t pk_padding_to_8(uint64_t size) {
    return (size_t)(-size & 7);
}

/* For allocations. Where size_t is narrower, too large a size then fails and does not wrap. */
static inline size_t pk_clamp_size(uint64_t size) {
    return (size_t)PK_MIN(size, SIZE_MAX);
}

/* Fills a current options struct from one that support/options.h has checked, or from NULL. */
static inline void pk_options_load(void *current, size_t size, const void *given) {
    memset(current, 0, size);
    if (given)
        memcpy(current, given, PK_MIN(*(const size_t *)given, size));
    *(size_t *)current = size;
}

#endif
