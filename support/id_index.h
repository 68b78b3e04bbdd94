/* An insert-only index from 64-bit keys to ids. It stores a digest of the key, not the key, so a
 * look-up yields candidates that the caller compares with what the ids stand for:
 *
 *     struct pk_probe probe = pk_index_probe(&index, key);
 *     for (uint32_t id; (id = pk_index_next(&index, &probe)) != PK_NONE;)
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

struct pk_probe {
    size_t slot;
    uint32_t digest;
};

extern const char pk_index_seed; /* its address differs from run to run */

/* Folds two words into one key. */
static inline uint64_t pk_mix(uint64_t a, uint64_t b) {
    uint64_t seed = (uintptr_t)&pk_index_seed;
    pk_u128 product = (pk_u128)(a ^ seed ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + b;
}

uint64_t pk_hash_bytes(struct pk_span bytes);

static inline struct pk_probe pk_index_probe(const struct pk_id_index *index, uint64_t key) {
    uint32_t digest = (uint32_t)((pk_mix(key, 0) * 0x8bb84b93962eacc9) >> 32);
    return (struct pk_probe){digest & index->mask, digest};
}

static inline uint32_t pk_index_next(const struct pk_id_index *index, struct pk_probe *probe) {
    if (!index->slots)
        return PK_NONE;
    for (;;) {
        struct pk_index_slot slot = index->slots[probe->slot];
        if (!slot.id_plus_1)
            return PK_NONE;
        probe->slot = (probe->slot + 1) & index->mask;
        if (slot.digest == probe->digest)
            return slot.id_plus_1 - 1;
    }
}

static inline void pk_index_prefetch(const struct pk_id_index *index, uint64_t key) {
    if (index->slots)
        pk_prefetch(&index->slots[pk_index_probe(index, key).slot]);
}

/* Makes room for `total` entries. These two give false when memory runs out. */
bool pk_index_reserve(struct pk_id_index *index, size_t total);
bool pk_index_add(struct pk_id_index *index, uint64_t key, size_t id);
void pk_index_clear(struct pk_id_index *index);
void pk_index_release(struct pk_id_index *index);

#endif
