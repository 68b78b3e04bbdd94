#include "report/llvm/tie_order.h"

/* A full table grows to the next of these. */
static const size_t bucket_counts[] = {13,      29,       59,       127,      257,      541,
                                       1109,    2357,     5087,     10273,    20753,    42043,
                                       85229,   172933,   351061,   712697,   1447153,  2938679,
                                       5967347, 12117689, 24607243, 49969847, 101473717};

struct table {
    const uint64_t *keys;
    uint32_t *order;
    uint32_t *next;   /* for each record, the one before it in its bucket */
    uint32_t *opened; /* the buckets in use, by their first use */
};

/* The table is one list. An entry goes to the front of its bucket's run, and a new run to the front
 * of the list. Growing inserts everything again, in list order, so one pass with the new entries
 * behind the old does both. */
static bool insert_all(struct table *table, size_t count, size_t buckets) {
    uint32_t *latest = pk_allocate(buckets, sizeof *latest);
    if (!latest)
        return false;
    memset(latest, 0xff, buckets * sizeof *latest);
    size_t runs = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = table->order[i], bucket = (uint32_t)(table->keys[id] % buckets);
        if (latest[bucket] == PK_NONE)
            table->opened[runs++] = bucket;
        table->next[id] = latest[bucket];
        latest[bucket] = id;
    }
    for (uint32_t *to = table->order; runs--;)
        for (uint32_t id = latest[table->opened[runs]]; id != PK_NONE; id = table->next[id])
            *to++ = id;
    free(latest);
    return true;
}

pk_error *pk_tie_order(const pk_profile *profile, uint32_t **order) {
    const struct pk_samples *samples = &profile->samples;
    size_t count = samples->records.count;
    PK_TRY_ALLOC(*order = pk_allocate(count, 3 * sizeof **order));
    for (uint32_t id = 0; id < count; id++)
        (*order)[id] = id;
    if (samples->flags & PK_SAMPLE_CONTEXTS)
        return NULL;
    uint64_t *keys = pk_allocate(count, sizeof *keys);
    for (size_t id = 0; keys && id < count; id++)
        keys[id] = pk_name_guid(&profile->names, samples->records.items[id].nodes->name);
    struct table table = {keys, *order, *order + count, *order + 2 * count};
    bool sound = keys;
    for (size_t i = 0, held = 0; sound && held < count && i < PK_COUNT_OF(bucket_counts); i++) {
        held = PK_MIN(count, bucket_counts[i]);
        sound = insert_all(&table, held, bucket_counts[i]);
    }
    free(keys);
    if (sound)
        return NULL;
    free(*order);
    *order = NULL;
    return pk_error_no_memory();
}
