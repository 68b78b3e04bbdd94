#include "support/sort.h"

#include "support/os/memory.h"

enum { INSERTION_UP_TO = 40, BUCKETS = 256 };

static void insertion_sort(struct pk_keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct pk_keyed item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Radix sort from the highest bit in which keys differ. It recurses at most eight deep. */
// NOLINTNEXTLINE(misc-no-recursion)
void pk_sort_keyed_with(struct pk_keyed *items, size_t count, struct pk_keyed *scratch) {
    if (count <= INSERTION_UP_TO) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    if (!differing)
        return;
    int shift = PK_MAX(56 - __builtin_clzll(differing), 0);
    size_t next[BUCKETS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(uint8_t)(items[i].key >> shift) + 1]++;
    for (size_t bucket = 1; bucket < BUCKETS; bucket++)
        next[bucket] += next[bucket - 1];
    for (size_t i = 0; i < count; i++)
        scratch[next[(uint8_t)(items[i].key >> shift)]++] = items[i];
    memcpy(items, scratch, count * sizeof *items);
    for (size_t bucket = 0, start = 0; shift && bucket < BUCKETS; start = next[bucket++])
        if (next[bucket] - start > 1)
            pk_sort_keyed_with(items + start, next[bucket] - start, scratch);
}

bool pk_sort_keyed(struct pk_keyed *items, size_t count) {
    if (count <= INSERTION_UP_TO) {
        insertion_sort(items, count);
        return true;
    }
    struct pk_keyed *scratch = pk_allocate(count, sizeof *scratch);
    if (!scratch)
        return false;
    pk_sort_keyed_with(items, count, scratch);
    free(scratch);
    return true;
}

const struct pk_keyed *pk_find_keyed(const struct pk_keyed *items, size_t count, uint64_t key) {
    size_t at = PK_COUNT_BELOW(items, count, key);
    return at < count && items[at].key == key ? &items[at] : NULL;
}
