/* A stable sort on 64-bit keys, linear in the number of items. For several keys, sort by the least
 * significant first; for descending order, complement the key. */
#ifndef PK_SUPPORT_SORT_H
#define PK_SUPPORT_SORT_H

#include "support/base.h"

struct pk_keyed {
    uint64_t key;
    uint64_t value;
};

/* `scratch` has room for `count` items. */
void pk_sort_keyed_with(struct pk_keyed *items, size_t count, struct pk_keyed *scratch);
/* False when memory runs out. */
bool pk_sort_keyed(struct pk_keyed *items, size_t count);
/* Any item with this key among sorted ones, or NULL. */
const struct pk_keyed *pk_find_keyed(const struct pk_keyed *items, size_t count, uint64_t key);

#endif
