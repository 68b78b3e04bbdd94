/* Integers of 128 bits, which C11 lacks. Sums wrap, so they also serve as two's complement. */
#ifndef PK_SUPPORT_WIDE_H
#define PK_SUPPORT_WIDE_H

#include "support/base.h"

struct pk_wide {
    uint64_t low, high;
};

static inline struct pk_wide pk_wide_add(struct pk_wide a, struct pk_wide b) {
    return (struct pk_wide){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

static inline struct pk_wide pk_wide_subtract(struct pk_wide a, struct pk_wide b) {
    return (struct pk_wide){a.low - b.low, a.high - b.high - (a.low < b.low)};
}

static inline struct pk_wide pk_wide_product(uint64_t a, uint64_t b) {
    uint64_t first = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    uint64_t second = (uint32_t)a * (b >> 32) + (uint32_t)first;
    return (struct pk_wide){a * b, (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)};
}

/* Rounds down, and stops at UINT64_MAX. */
static inline uint64_t pk_wide_quotient(struct pk_wide a, uint64_t divisor) {
    if (!a.high || a.high >= divisor)
        return a.high ? UINT64_MAX : a.low / divisor;
    for (int bit = 0; bit < 64; bit++) {
        bool carry = a.high >> 63;
        a = pk_wide_add(a, a);
        if (carry || a.high >= divisor)
            a = (struct pk_wide){a.low + 1, a.high - divisor};
    }
    return a.low;
}

#endif
