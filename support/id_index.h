/* An insert-only index from 64-bit keys to ids. It stores a digest of the key, not the key, so a
 * look-up yields candidates that the caller compares with what the ids stand for:
 *
 *     PK_EACH_CANDIDATE (id, &index, key)
 *         if (items[id].key == key) ...
 *
 * An index starts zeroed. Keys need not be hashes: they are mixed, with a seed that input cannot
 * know. */
#ifndef PK_SUPPORT_ID_INDEX_H
#define PK_SUPPORT_ID_INDEX_H

#include "support/base.h"

struct pk_index_slot {
    uint32_t digest;
    uint32_t id_plus_1;
};

struct pk_id_index {
    struct pk_index_slot *slots;
    size_t count;
    size_t mask;
};

extern const char pk_index_seed; /* its address differs from run to run */

/* The upper half of the result depends on every bit of `word`, and on the seed. */
static inline uint64_t pk_scramble(uint64_t word) {
    word = (word ^ (uintptr_t)&pk_index_seed ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return (word ^ word >> 32) * 0x8bb84b93962eacc9;
}

/* Folds two words into one key. */
static inline uint64_t pk_mix(uint64_t a, uint64_t b) {
    a = pk_scramble(a);
    return (a ^ a >> 29) + b;
}

uint64_t pk_hash_bytes(struct pk_span bytes);

static inline uint32_t pk_index_digest(uint64_t key) {
    return (uint32_t)(pk_scramble(key) >> 32);
}

/* The next id with this digest. `*position` starts as the digest. */
static inline uint32_t pk_index_next(const struct pk_id_index *index, uint32_t digest,
                                     uint32_t *position) {
    if (!index->slots)
        return PK_NONE;
    for (;;) {
        struct pk_index_slot slot = index->slots[(*position)++ & index->mask];
        if (!slot.id_plus_1 || slot.digest == digest)
            return slot.id_plus_1 - 1; /* PK_NONE at an empty slot */
    }
}

#define PK_EACH_CANDIDATE(id, index, key)                                                          \
    for (uint32_t wanted_digest = pk_index_digest(key), next_slot = wanted_digest, (id);           \
         ((id) = pk_index_next(index, wanted_digest, &next_slot)) != PK_NONE;)

/* The likeliest id for a key, or PK_NONE. */
static inline uint32_t pk_index_first(const struct pk_id_index *index, uint64_t key) {
    uint32_t position = pk_index_digest(key);
    return pk_index_next(index, position, &position);
}

static inline void pk_index_prefetch(const struct pk_id_index *index, uint64_t key) {
    if (index->slots)
        pk_prefetch(&index->slots[pk_index_digest(key) & index->mask]);
}

/* Makes room for `total` entries. These two give false when memory runs out. */
bool pk_index_reserve(struct pk_id_index *index, size_t total);
bool pk_index_add(struct pk_id_index *index, uint64_t key, size_t id);
void pk_index_clear(struct pk_id_index *index);
void pk_index_release(struct pk_id_index *index);

#endif
