#include "support/array.h"

void *pk_array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size) {
    if (extra > SIZE_MAX / 4 - count)
        return items;
    size_t wanted = PK_MAX(count + extra, PK_MAX(2 * *capacity, 8));
    void *grown = pk_reallocate(items, wanted, item_size);
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}
