/* A set of 32-bit words that is closed under xor. It starts zeroed, and then holds only 0. */
#ifndef PK_SUPPORT_XOR_SPAN_H
#define PK_SUPPORT_XOR_SPAN_H

#include "support/base.h"

struct pk_xor_span {
    uint32_t basis[32]; /* no word has the top bit of an earlier one */
    size_t count;
};

/* What is left of `word` outside the span; 0 if the span holds it. */
static inline uint32_t pk_xor_span_reduce(const struct pk_xor_span *span, uint32_t word) {
    for (size_t i = 0; i < span->count; i++)
        word = PK_MIN(word, word ^ span->basis[i]);
    return word;
}

static inline void pk_xor_span_widen(struct pk_xor_span *span, uint32_t word) {
    word = pk_xor_span_reduce(span, word);
    if (word)
        span->basis[span->count++] = word;
}

#endif
