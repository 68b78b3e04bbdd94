/* The 32-bit Mersenne Twister. Most users here draw few numbers or none, so it is seeded only as
 * far as needed, and makes its numbers in small batches. */
#ifndef PK_REPORT_ORDER_TWISTER_H
#define PK_REPORT_ORDER_TWISTER_H

#include "support/base.h"

enum { PK_TWISTER_WORDS = 624, PK_TWISTER_REACH = 397, PK_TWISTER_BATCH = 16 };

struct pk_twister {
    uint32_t words[2 * PK_TWISTER_WORDS]; /* the state, and after it the next state */
    uint32_t seeded, next;
    uint32_t batch[PK_TWISTER_BATCH];
    size_t drawn; /* of the batch */
};

/* Each word of a seeded state waits for a multiplication of the one before, so several states take
 * hardly longer than one. These are the words that the first batch needs. */
enum { PK_SEEDS_AT_ONCE = 7, PK_SEEDED_WORDS = PK_TWISTER_REACH + PK_TWISTER_BATCH };
typedef uint32_t pk_seeded_words[PK_SEEDED_WORDS];

static inline uint32_t pk_next_seeded_word(uint32_t word, uint32_t index) {
    return 1812433253U * (word ^ word >> 30) + index;
}

static inline void pk_twister_seed(const uint32_t *seeds, pk_seeded_words *states) {
    uint32_t words[PK_SEEDS_AT_ONCE];
    memcpy(words, seeds, sizeof words);
    for (uint32_t i = 0; i < PK_SEEDED_WORDS; i++)
#pragma GCC unroll 8
        for (size_t state = 0; state < PK_SEEDS_AT_ONCE; state++)
            words[state] = pk_next_seeded_word(states[state][i] = words[state], i + 1);
}

static inline void pk_twister_start(struct pk_twister *twister, const pk_seeded_words words) {
    memcpy(twister->words, words, sizeof(pk_seeded_words));
    twister->seeded = PK_SEEDED_WORDS;
    twister->next = 0;
    twister->drawn = PK_TWISTER_BATCH;
}

static inline void pk_twister_refill(struct pk_twister *twister) {
    uint32_t *words = twister->words, seeded = twister->seeded;
    if (twister->next == PK_TWISTER_WORDS) {
        memcpy(words, words + PK_TWISTER_WORDS, PK_TWISTER_WORDS * sizeof *words);
        twister->next = 0;
    }
    uint32_t needed = PK_MIN(twister->next + PK_TWISTER_REACH + PK_TWISTER_BATCH, PK_TWISTER_WORDS);
    for (uint32_t word = words[seeded - 1]; seeded < needed; seeded++)
        words[seeded] = word = pk_next_seeded_word(word, seeded);
    twister->seeded = seeded;
    words += twister->next;
    for (size_t i = 0; i < PK_TWISTER_BATCH; i++) {
        uint32_t word = (words[i] & 0x80000000U) | (words[i + 1] & 0x7fffffffU);
        words[i + PK_TWISTER_WORDS] =
            words[i + PK_TWISTER_REACH] ^ word >> 1 ^ (-(word & 1) & 0x9908b0dfU);
    }
    memcpy(twister->batch, words + PK_TWISTER_WORDS, sizeof twister->batch);
    for (size_t i = 0; i < PK_TWISTER_BATCH; i++) {
        uint32_t word = twister->batch[i] ^ twister->batch[i] >> 11;
        word ^= word << 7 & 0x9d2c5680U;
        word ^= word << 15 & 0xefc60000U;
        twister->batch[i] = word ^ word >> 18;
    }
    twister->next += PK_TWISTER_BATCH;
    twister->drawn = 0;
}

static inline uint32_t pk_twister_draw(struct pk_twister *twister) {
    if (twister->drawn == PK_TWISTER_BATCH)
        pk_twister_refill(twister);
    return twister->batch[twister->drawn++];
}

#endif
