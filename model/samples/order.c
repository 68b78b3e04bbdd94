/* The orders in which files list records and call targets. */
#include "model/profile.h"

/* The contexts grouped by caller. Group `n` is `ids[starts[n]]` up to `ids[starts[n + 1]]`; the
 * outermost contexts are group 0, and the callees of context `id` group `id + 1`. */
struct callees {
    uint32_t *starts;
    uint32_t *ids;
};

static void group_by_caller(const struct pk_samples *samples, struct callees *callees) {
    size_t count = samples->contexts.count;
    for (size_t i = 0; i < count; i++)
        callees->starts[samples->contexts.items[i].caller + 1]++;
    for (size_t i = 1; i < count + 2; i++)
        callees->starts[i] += callees->starts[i - 1];
    for (size_t i = count; i-- > 0;)
        callees->ids[--callees->starts[samples->contexts.items[i].caller + 1]] = (uint32_t)i;
}

/* Stacks a group so that its least (place, name) is on top. */
static bool push_group(const struct pk_samples *samples, const struct callees *callees,
                       uint32_t group, const uint32_t *ranks, pk_sample_target_order *stack) {
    const uint32_t *ids = callees->ids + callees->starts[group];
    size_t count = callees->starts[group + 1] - callees->starts[group];
    if (!count)
        return true;
    if (!PK_ARRAY_RESERVE(stack, 2 * count) || !stack->items)
        return false;
    struct pk_keyed *items = stack->items + stack->count;
    for (size_t i = 0; i < count; i++)
        items[i] = (struct pk_keyed){~ranks[samples->contexts.items[ids[i]].name], ids[i]};
    pk_sort_keyed_with(items, count, items + count);
    for (size_t i = 0; i < count; i++)
        items[i].key = ~samples->contexts.items[items[i].value].place;
    pk_sort_keyed_with(items, count, items + count);
    stack->count += count;
    return true;
}

static bool order_by_key(const struct pk_samples *samples, const uint32_t *ranks, uint32_t *out) {
    size_t count = samples->contexts.count;
    struct callees callees = {pk_allocate_zeroed(2 * count + 2, sizeof(uint32_t))};
    if (!callees.starts)
        return false;
    callees.ids = callees.starts + count + 2;
    group_by_caller(samples, &callees);
    pk_sample_target_order stack = {0};
    bool sound = push_group(samples, &callees, 0, ranks, &stack);
    while (sound && stack.count) {
        uint32_t id = (uint32_t)stack.items[--stack.count].value;
        if (samples->contexts.items[id].record != PK_NONE)
            *out++ = samples->contexts.items[id].record;
        sound = push_group(samples, &callees, id + 1, ranks, &stack);
    }
    PK_ARRAY_FREE(&stack);
    free(callees.starts);
    return sound;
}

static bool order_by_total(const struct pk_samples *samples, struct pk_sample_order *order) {
    size_t count = samples->records.count;
    struct pk_keyed *items = pk_allocate(count, 2 * sizeof *items);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = (struct pk_keyed){~samples->records.items[order->by_key[i]].nodes->total,
                                     order->by_key[i]};
    pk_sort_keyed_with(items, count, items + count);
    for (size_t i = 0; i < count; i++)
        order->standard[i] = (uint32_t)items[i].value;
    free(items);
    return true;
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
    bool sound = pk_names_sort(&profile->names, order->names, names, threads);
    for (uint32_t rank = 0; sound && rank < names; rank++)
        ranks[order->names[rank]] = rank;
    if (sound && order_by_key(&profile->samples, ranks, order->by_key) &&
        order_by_total(&profile->samples, order))
        return NULL;
    pk_sample_order_release(order);
    return pk_error_no_memory();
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
