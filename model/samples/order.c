/* The orders in which files list records and call targets. */
#include "model/profile.h"

/* The records of a context and of all that it calls lie in a row. */
struct subtree {
    uint32_t size, start;
    uint32_t used; /* by its own record, and by the callees that have been placed so far */
};

/* `trees` is zeroed, and indexed by context plus 1, so that PK_NONE has the whole. */
static void order_by_key(const struct pk_samples *samples, const uint32_t *ranks,
                         struct pk_keyed *items, struct subtree *trees, uint32_t *out) {
    const struct pk_sample_context *contexts = samples->contexts.items;
    size_t count = samples->contexts.count;
    for (size_t id = count; id-- > 0;) {
        trees[id + 1].used = contexts[id].record != PK_NONE;
        trees[id + 1].size += trees[id + 1].used;
        trees[contexts[id].caller + 1].size += trees[id + 1].size;
        items[id] = (struct pk_keyed){ranks[contexts[id].name], id};
    }
    pk_sort_keyed_with(items, count, items + count);
    for (size_t i = 0; i < count; i++)
        items[i].key = contexts[items[i].value].place;
    pk_sort_keyed_with(items, count, items + count);
    for (size_t i = 0; i < count; i++) {
        struct subtree *caller = &trees[contexts[items[i].value].caller + 1];
        trees[items[i].value + 1].start = caller->used;
        caller->used += trees[items[i].value + 1].size;
    }
    for (size_t id = 0; id < count; id++) {
        trees[id + 1].start += trees[contexts[id].caller + 1].start;
        if (contexts[id].record != PK_NONE)
            out[trees[id + 1].start] = contexts[id].record;
    }
}

static void order_by_total(const struct pk_samples *samples, struct pk_keyed *items,
                           struct pk_sample_order *order) {
    size_t count = samples->records.count;
    for (size_t i = 0; i < count; i++)
        items[i] = (struct pk_keyed){~samples->records.items[order->by_key[i]].nodes->total,
                                     order->by_key[i]};
    pk_sort_keyed_with(items, count, items + count);
    for (size_t i = 0; i < count; i++)
        order->standard[i] = (uint32_t)items[i].value;
}

pk_error *pk_sample_order_make(const pk_profile *profile, unsigned threads,
                               struct pk_sample_order *order) {
    size_t names = profile->names.entries.count, records = profile->samples.records.count;
    PK_TRY_ALLOC(order->names = pk_allocate_zeroed(2 * (names + records), sizeof(uint32_t)));
    uint32_t *ranks = order->names + names;
    order->by_key = ranks + names;
    order->standard = order->by_key + records;
    for (pk_name_id id = 0; id < names; id++)
        order->names[id] = id;
    struct pk_keyed *items = pk_allocate(profile->samples.contexts.count, 2 * sizeof *items);
    struct subtree *trees = pk_allocate_zeroed(profile->samples.contexts.count + 1, sizeof *trees);
    bool sound = items && trees && pk_names_sort(&profile->names, order->names, names, threads);
    if (sound) {
        for (uint32_t rank = 0; rank < names; rank++)
            ranks[order->names[rank]] = rank;
        order_by_key(&profile->samples, ranks, items, trees, order->by_key);
        order_by_total(&profile->samples, items, order);
    } else {
        pk_sample_order_release(order);
    }
    free(items);
    free(trees);
    return sound ? NULL : pk_error_no_memory();
}

void pk_sample_order_release(struct pk_sample_order *order) {
    free(order->names);
    *order = (struct pk_sample_order){0};
}

bool pk_sample_targets_by_count(const struct pk_sample_cell *targets, size_t count,
                                pk_sample_target_order *order) {
    order->count = 0;
    if (!PK_ARRAY_RESERVE(order, 2 * count))
        return false;
    for (size_t i = 0; i < count; i++)
        order->items[i] = (struct pk_keyed){~targets[i].count, i};
    if (count > 1)
        pk_sort_keyed_with(order->items, count, order->items + count);
    order->count = count;
    return true;
}
