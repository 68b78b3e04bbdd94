/* A growable array whose items are also found by a 64-bit key, which is their first member or the
 * whole item. It starts zeroed, keeps the order of insertion, and is read as an array is. */
#ifndef PK_SUPPORT_MAP_H
#define PK_SUPPORT_MAP_H

#include "support/array.h"
#include "support/id_index.h"

#define PK_MAP(type)                                                                               \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
        struct pk_id_index index;                                                                  \
    }

static inline uint32_t pk_map_find(const struct pk_id_index *index, const void *items, size_t size,
                                   uint64_t key) {
    PK_EACH_CANDIDATE (id, index, key)
        if (pk_key_at(items, size, id) == key)
            return id;
    return PK_NONE;
}

/* The place of the item with this key, or PK_NONE. */
#define PK_MAP_FIND(map, key)                                                                      \
    ((map)->items ? pk_map_find(&(map)->index, (map)->items, sizeof *(map)->items, key) : PK_NONE)

/* Appends an item whose key is new. False when memory runs out. */
#define PK_MAP_ADD(map, ...)                                                                       \
    (PK_ARRAY_PUSH(map, __VA_ARGS__) &&                                                            \
     pk_index_add(&(map)->index, pk_key_at((map)->items, sizeof *(map)->items, (map)->count - 1),  \
                  (map)->count - 1))

/* Sets `*id` to the place of `key`, after appending the item if the key is new. */
#define PK_MAP_INTERN(map, key, id, ...)                                                           \
    ((*(id) = PK_MAP_FIND(map, key)) != PK_NONE ||                                                 \
     (*(id) = (uint32_t)(map)->count, PK_MAP_ADD(map, __VA_ARGS__)))

#define PK_MAP_FREE(map) (PK_ARRAY_FREE(map), pk_index_release(&(map)->index))

#endif
