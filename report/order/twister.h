/* The 32-bit Mersenne Twister. Most users here draw few numbers or none, so it is seeded at the
 * first draw and advances one word at a time. */
#ifndef PK_REPORT_ORDER_TWISTER_H
#define PK_REPORT_ORDER_TWISTER_H

#include "support/base.h"

enum { PK_TWISTER_WORDS = 624, PK_TWISTER_REACH = 397 };

struct pk_twister {
    uint32_t words[PK_TWISTER_WORDS];
    uint32_t seeded, next;
};

static inline void pk_twister_start(struct pk_twister *twister, uint32_t seed) {
    twister->words[0] = seed;
    twister->seeded = 1;
    twister->next = 0;
}

static inline uint32_t pk_twister_draw(struct pk_twister *twister) {
    uint32_t *words = twister->words, at = twister->next;
    uint32_t needed = PK_MIN(at + PK_TWISTER_REACH + 1, PK_TWISTER_WORDS), seeded = twister->seeded;
    for (uint32_t word = words[seeded - 1]; seeded < needed; seeded++)
        words[seeded] = word = 1812433253U * (word ^ word >> 30) + seeded;
    twister->seeded = seeded;
    twister->next = (at + 1) % PK_TWISTER_WORDS;
    uint32_t word = (words[at] & 0x80000000U) | (words[twister->next] & 0x7fffffffU);
    word = words[(at + PK_TWISTER_REACH) % PK_TWISTER_WORDS] ^ word >> 1 ^ (word & 1) * 0x9908b0dfU;
    words[at] = word;
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680U;
    word ^= word << 15 & 0xefc60000U;
    return word ^ word >> 18;
}

#endif
