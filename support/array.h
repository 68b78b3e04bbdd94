/* Growable arrays. One starts zeroed; the macros that allocate give false on failure, and evaluate
 * their array more than once. */
#ifndef PK_SUPPORT_ARRAY_H
#define PK_SUPPORT_ARRAY_H

#include "support/os/memory.h"

#define PK_ARRAY(type)                                                                             \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Gives the grown block, or on failure the old one with `*capacity` unchanged. */
void *pk_array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);

/* Makes room for `extra` more items. */
#define PK_ARRAY_RESERVE(array, extra)                                                             \
    ((array)->capacity - (array)->count >= (size_t)(extra) ||                                      \
     ((array)->items = pk_array_grow((array)->items, &(array)->capacity, (array)->count, (extra),  \
                                     sizeof *(array)->items),                                      \
      (array)->capacity - (array)->count >= (size_t)(extra)))

#define PK_ARRAY_PUSH(array, ...)                                                                  \
    (PK_ARRAY_RESERVE(array, 1) &&                                                                 \
     ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

#define PK_ARRAY_APPEND(array, from, added)                                                        \
    (!(added) || (PK_ARRAY_RESERVE(array, added) && (memcpy((array)->items + (array)->count, from, \
                                                            (added) * sizeof *(array)->items),     \
                                                     (array)->count += (added))))

#define PK_ARRAY_FREE(array)                                                                       \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* For arrays whose items are a 64-bit key, or start with one. */
static inline uint64_t pk_key_at(const void *items, size_t item_size, size_t index) {
    return *(const uint64_t *)((const char *)items + index * item_size);
}

#endif
