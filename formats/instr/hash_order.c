#include "formats/instr/hash_order.h"

#include "formats/instr/instr.h"

/* Past MOST_HASHES, first-seen order stays: chosen hashes could make the replay quadratic. */
enum { FIRST_SLOTS = 4, SECOND_SLOTS = 64, MOST_HASHES = 384, MOST_SLOTS = 1024 };

struct map {
    const struct pk_record *records;
    bool of_llvm_18;
    size_t size;
    uint32_t slots[MOST_SLOTS];
};

static void insert(struct map *map, uint32_t id) {
    uint64_t hash = map->records[id].data.hash, mixed = hash * 0xbf58476d1ce4e5b9;
    size_t slot = (size_t)(map->of_llvm_18 ? hash * 37 : mixed ^ mixed >> 31) & (map->size - 1);
    for (size_t step = 1; map->slots[slot] != PK_NONE; step++)
        slot = (slot + step) & (map->size - 1);
    map->slots[slot] = id;
}

static void collect(const struct map *map, uint32_t *ids) {
    for (size_t slot = 0; slot < map->size; slot++)
        if (map->slots[slot] != PK_NONE)
            *ids++ = map->slots[slot];
}

void pk_order_like_llvm(const struct pk_record *records, uint32_t *first, uint32_t *next,
                        unsigned indexed_version) {
    uint32_t ids[MOST_HASHES];
    size_t count = 0;
    for (uint32_t id = *first; id != PK_NONE; id = next[id]) {
        if (count == MOST_HASHES)
            return;
        ids[count++] = id;
    }
    struct map map;
    map.records = records;
    map.of_llvm_18 = indexed_version < PK_INDEXED_VTABLES;
    map.size = 0;
    for (size_t added = 0; added < count; added++) {
        if (4 * (added + 1) >= 3 * map.size) {
            collect(&map, ids);
            map.size = map.size ? PK_MAX(2 * map.size, SECOND_SLOTS) : FIRST_SLOTS;
            memset(map.slots, 0xff, map.size * sizeof *map.slots);
            for (size_t i = 0; i < added; i++)
                insert(&map, ids[i]);
        }
        insert(&map, ids[added]);
    }
    collect(&map, ids);
    for (*first = PK_NONE; count--; *first = ids[count])
        next[ids[count]] = *first;
}
