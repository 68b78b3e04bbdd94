#include "support/id_index.h"

#include "support/os/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

const char pk_index_seed = 0;

uint64_t pk_hash_bytes(struct pk_span bytes) {
    return XXH3_64bits(bytes.data, bytes.size);
}

static void place(struct pk_id_index *index, struct pk_index_slot entry) {
    size_t slot = entry.digest & index->mask;
    while (index->slots[slot].id_plus_1)
        slot = (slot + 1) & index->mask;
    index->slots[slot] = entry;
}

static bool grow(struct pk_id_index *index, size_t total) {
    if (total > PK_NONE / 2)
        return false;
    size_t size = 16;
    while (size < 2 * total)
        size *= 2;
    struct pk_id_index grown = {pk_allocate(size, sizeof *grown.slots), index->count, size - 1};
    if (!grown.slots)
        return false;
    /* A fresh page of calloc's that is read first and written later faults twice, and the second
     * fault interrupts every other thread. */
    memset(grown.slots, 0, size * sizeof *grown.slots);
    for (size_t i = 0; index->slots && i <= index->mask; i++)
        if (index->slots[i].id_plus_1)
            place(&grown, index->slots[i]);
    free(index->slots);
    *index = grown;
    return true;
}

bool pk_index_reserve(struct pk_id_index *index, size_t total) {
    return (index->slots && total <= (index->mask + 1) / 2) || grow(index, total);
}

bool pk_index_add(struct pk_id_index *index, uint64_t key, size_t id) {
    if (id >= PK_NONE || !pk_index_reserve(index, index->count + 1))
        return false;
    place(index, (struct pk_index_slot){pk_index_digest(key), (uint32_t)id + 1});
    index->count++;
    return true;
}

void pk_index_clear(struct pk_id_index *index) {
    if (index->slots)
        memset(index->slots, 0, (index->mask + 1) * sizeof *index->slots);
    index->count = 0;
}

void pk_index_release(struct pk_id_index *index) {
    free(index->slots);
    *index = (struct pk_id_index){0};
}
