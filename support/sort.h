/* A stable sort on 64-bit keys, linear in the number of items. For several keys, sort by the least
 * significant first; for descending order, complement the key. */
#ifndef PK_SUPPORT_SORT_H
#define PK_SUPPORT_SORT_H

#include "support/array.h"
#include "support/base.h"

struct pk_keyed {
    uint64_t key;
    uint64_t value;
};

/* `scratch` has room for `count` items. */
void pk_sort_keyed_with(struct pk_keyed *items, size_t count, struct pk_keyed *scratch);
/* False when memory runs out. */
bool pk_sort_keyed(struct pk_keyed *items, size_t count);
/* The first item with this key among sorted ones, or NULL. */
const struct pk_keyed *pk_find_keyed(const struct pk_keyed *items, size_t count, uint64_t key);

/* How many of the sorted items have a key below `key`; see pk_key_at. */
static inline size_t pk_count_below(const void *items, size_t count, size_t size, uint64_t key) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (pk_key_at(items, size, middle) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
#define PK_COUNT_BELOW(items, count, key) pk_count_below(items, count, sizeof *(items), key)

#endif
