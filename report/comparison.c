#include "report/comparison.h"

#include "model/names/pairing.h"
#include "support/os/parallel.h"

#include <math.h>

/* Below this, a difference between shares is an error of rounding. */
#define PRECISION 1e-9

enum { FUNCTIONS_OF_BATCH = 1024 };

/* Items in a row that belong to one function. */
struct stretch {
    size_t first;
    uint32_t count, previous;
};

/* Where code is inlined, a function's items lie in many records, so one walk first chains them by
 * function. */
struct chained_items {
    PK_ARRAY(struct pk_keyed) items;
    PK_ARRAY(struct stretch) stretches;
    uint32_t *last_stretch; /* by function; PK_NONE if it has none */
};

struct comparing {
    struct pk_comparison *comparison;
    double item_totals[PK_SIDES];
    struct chained_items chained[PK_SIDES]; /* zeroed if the kind has no inlined code */
    bool *met;                              /* by earlier function: the later profile has it too */
    struct batch *batches;
};

/* Functions that one thread compares. */
struct batch {
    const struct comparing *comparing;
    double common; /* the sum of the smaller share of each item, or else of each function */
    struct pk_change *changes; /* has room for one for each function */
    size_t change_count;
    /* The items of one function. A `value` is an item's weight, negated on the earlier side. */
    PK_ARRAY(struct pk_keyed) items;
    enum pk_side side;
    bool out_of_memory;
};

static double rounded(double share) {
    return round(share / PRECISION) / round(1 / PRECISION);
}

static void add_to_total(const struct pk_item *item, void *total) {
    *(double *)total += item->count.value;
}

static double sum_items(const struct pk_view *view) {
    double total = 0;
    for (size_t i = 0; i < view->record_count; i++)
        view->kind->each_item(view, i, &(struct pk_item_walk){add_to_total, &total, true});
    return total;
}

static struct pk_keyed entry_of(uint64_t key, const struct pk_item *item, enum pk_side side) {
    double weight = side == PK_BEFORE ? -item->count.value : item->count.value;
    struct pk_keyed entry = {key};
    memcpy(&entry.value, &weight, sizeof weight);
    return entry;
}

static double weight_of(struct pk_keyed entry) {
    double weight;
    memcpy(&weight, &entry.value, sizeof weight);
    return weight;
}

struct chaining {
    const struct pk_ranking *ranking;
    struct chained_items *chained;
    enum pk_side side;
    uint64_t host; /* the key of the record's function, scrambled */
    double total;
    bool out_of_memory;
};

static void chain_item(const struct pk_item *item, void *arg) {
    struct chaining *at = arg;
    struct chained_items *chained = at->chained;
    if (item->count.value <= 0 || at->out_of_memory)
        return;
    uint32_t *last = &chained->last_stretch[at->ranking->function_of_name[item->frame]];
    if (*last == PK_NONE || *last + 1 != chained->stretches.count) {
        at->out_of_memory =
            !PK_ARRAY_PUSH(&chained->stretches, (struct stretch){chained->items.count, 0, *last});
        *last = (uint32_t)chained->stretches.count - 1;
    }
    if (at->out_of_memory ||
        !PK_ARRAY_PUSH(&chained->items, entry_of(at->host + item->key, item, at->side))) {
        at->out_of_memory = true;
        return;
    }
    chained->stretches.items[*last].count++;
    at->total += item->count.value;
}

static pk_error *chain_items(struct comparing *comparing, enum pk_side side) {
    struct chained_items *chained = &comparing->chained[side];
    struct chaining at = {&comparing->comparison->rankings[side], chained, side};
    const struct pk_view *view = at.ranking->view;
    size_t count = at.ranking->functions.count;
    PK_TRY_ALLOC(chained->last_stretch = pk_allocate(count, sizeof *chained->last_stretch));
    memset(chained->last_stretch, 0xff, count * sizeof *chained->last_stretch);
    for (size_t i = 0; i < view->record_count; i++) {
        at.host = pk_mix(pk_view_key(view, view->kind->name(view, i)), 0);
        view->kind->each_item(view, i, &(struct pk_item_walk){chain_item, &at, true});
    }
    comparing->item_totals[side] = at.total;
    return at.out_of_memory ? pk_error_no_memory() : NULL;
}

static void collect(const struct pk_item *item, void *arg) {
    struct batch *batch = arg;
    if (item->count.value > 0)
        batch->out_of_memory |=
            !PK_ARRAY_PUSH(&batch->items, entry_of(item->key, item, batch->side));
}

/* Gives the weight that it added. */
static double collect_side(struct batch *batch, enum pk_side side, uint32_t function) {
    const struct pk_ranking *ranking = &batch->comparing->comparison->rankings[side];
    const struct chained_items *chained = &batch->comparing->chained[side];
    size_t first = batch->items.count;
    batch->side = side;
    if (chained->last_stretch)
        for (uint32_t id = chained->last_stretch[function]; id != PK_NONE;
             id = chained->stretches.items[id].previous) {
            struct stretch stretch = chained->stretches.items[id];
            for (size_t i = stretch.first; i < stretch.first + stretch.count; i++)
                batch->out_of_memory |= !PK_ARRAY_PUSH(&batch->items, chained->items.items[i]);
        }
    else
        for (uint32_t record = ranking->functions.items[function].record; record != PK_NONE;
             record = ranking->next_record[record])
            ranking->view->kind->each_item(ranking->view, record,
                                           &(struct pk_item_walk){collect, batch, true});
    double sum = 0;
    for (size_t i = first; i < batch->items.count; i++)
        sum += fabs(weight_of(batch->items.items[i]));
    return sum;
}

static double smaller_share(const double weights[PK_SIDES], const double totals[PK_SIDES]) {
    return fmin(pk_share(weights[PK_BEFORE], totals[PK_BEFORE]),
                pk_share(weights[PK_AFTER], totals[PK_AFTER]));
}

static void compare_items(struct batch *batch, struct pk_change *change) {
    batch->items.count = 0;
    double sums[PK_SIDES];
    sums[PK_BEFORE] = collect_side(batch, PK_BEFORE, change->functions[PK_BEFORE]);
    if (sums[PK_BEFORE] <= 0)
        return;
    sums[PK_AFTER] = collect_side(batch, PK_AFTER, change->functions[PK_AFTER]);
    size_t count = batch->items.count;
    batch->out_of_memory |= !PK_ARRAY_RESERVE(&batch->items, count + 1);
    if (batch->out_of_memory)
        return;
    struct pk_keyed *items = batch->items.items;
    pk_sort_keyed_with(items, count, items + count);
    double similarity = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        double weights[PK_SIDES] = {0, 0};
        for (; end < count && items[end].key == items[start].key; end++) {
            double weight = weight_of(items[end]);
            weights[weight > 0 ? PK_AFTER : PK_BEFORE] += fabs(weight);
        }
        batch->common += smaller_share(weights, batch->comparing->item_totals);
        similarity += smaller_share(weights, sums);
    }
    if (sums[PK_AFTER] > 0)
        change->similarity = rounded(similarity);
}

static bool is_reshaped(const struct pk_comparison *comparison, const struct pk_change *change) {
    const struct pk_ranked *before =
        &comparison->rankings[PK_BEFORE].functions.items[change->functions[PK_BEFORE]];
    const struct pk_ranked *after =
        &comparison->rankings[PK_AFTER].functions.items[change->functions[PK_AFTER]];
    return comparison->views[PK_BEFORE].basis == comparison->views[PK_AFTER].basis &&
           before->least_shape && after->least_shape &&
           (before->least_shape != after->least_shape ||
            before->greatest_shape != after->greatest_shape);
}

/* A function whose samples are all in its inlinees has run, though it has no share. */
static bool ran(const struct pk_comparison *comparison, const struct pk_change *change,
                enum pk_side side) {
    uint32_t id = change->functions[side];
    return change->shares[side] > 0 ||
           (id != PK_NONE && comparison->rankings[side].functions.items[id].total.value > 0);
}

/* False if nothing changed. */
static bool classify(const struct pk_comparison *comparison, struct pk_change *change) {
    double before = change->shares[PK_BEFORE], after = change->shares[PK_AFTER];
    double moved = change->similarity < 0 ? 0 : (1 - change->similarity) * fmin(before, after);
    bool on_both =
        change->functions[PK_BEFORE] != PK_NONE && change->functions[PK_AFTER] != PK_NONE;
    change->weight = fabs(after - before);
    if (ran(comparison, change, PK_BEFORE) != ran(comparison, change, PK_AFTER)) {
        change->kind = ran(comparison, change, PK_AFTER) ? PK_APPEARED : PK_VANISHED;
    } else if (on_both && is_reshaped(comparison, change)) {
        change->kind = PK_RESHAPED;
        change->weight = fmax(before, after);
        return true;
    } else if (moved > change->weight) {
        change->kind = PK_SHIFTED;
        change->weight = moved;
    } else {
        change->kind = after > before ? PK_HOTTER : PK_COLDER;
    }
    return change->weight > PRECISION * fmax(before, after);
}

static void compare_function(struct batch *batch, uint32_t before, uint32_t after) {
    const struct pk_comparison *comparison = batch->comparing->comparison;
    struct pk_change change = {.functions = {before, after}, .similarity = -1};
    for (unsigned side = 0; side < PK_SIDES; side++) {
        const struct pk_ranking *ranking = &comparison->rankings[side];
        if (change.functions[side] != PK_NONE)
            change.shares[side] = pk_share(
                ranking->functions.items[change.functions[side]].own.value, ranking->own.value);
    }
    if (!comparison->by_items)
        batch->common += fmin(change.shares[PK_BEFORE], change.shares[PK_AFTER]);
    else if (before != PK_NONE && after != PK_NONE)
        compare_items(batch, &change);
    if (classify(comparison, &change))
        batch->changes[batch->change_count++] = change;
}

static pk_error *compare_batch(void *arg, size_t number) {
    struct comparing *comparing = arg;
    const struct pk_ranking *before = &comparing->comparison->rankings[PK_BEFORE];
    const struct pk_ranking *after = &comparing->comparison->rankings[PK_AFTER];
    size_t done = number * FUNCTIONS_OF_BATCH;
    struct batch batch = {comparing, .changes = comparing->comparison->changes.items + done};
    uint32_t id = (uint32_t)(after->functions.count - done);
    for (uint32_t last = id - PK_MIN(id, FUNCTIONS_OF_BATCH); id-- > last;) {
        /* Profiles of one build mostly list their functions in one order. */
        uint64_t key = after->functions.items[id].key;
        bool in_place = id < before->functions.count && before->functions.items[id].key == key;
        uint32_t earlier = in_place ? id : pk_ranking_find(before, key);
        if (earlier != PK_NONE)
            comparing->met[earlier] = true;
        compare_function(&batch, earlier, id);
    }
    PK_ARRAY_FREE(&batch.items);
    comparing->batches[number] = batch;
    return batch.out_of_memory ? pk_error_no_memory() : NULL;
}

/* Batches are added up in order, so that the number of threads changes no rounding. */
static pk_error *compare_functions(struct comparing *comparing) {
    struct pk_comparison *comparison = comparing->comparison;
    size_t before = comparison->rankings[PK_BEFORE].functions.count;
    size_t after = comparison->rankings[PK_AFTER].functions.count;
    size_t count = (after + FUNCTIONS_OF_BATCH - 1) / FUNCTIONS_OF_BATCH;
    PK_TRY_ALLOC((comparing->met = pk_allocate_zeroed(before, sizeof *comparing->met)) &&
                 (comparing->batches = pk_allocate(count, sizeof *comparing->batches)) &&
                 PK_ARRAY_RESERVE(&comparison->changes, before + after));
    PK_TRY(pk_parallel_tasks(0, count, compare_batch, comparing));
    struct batch all = {comparing, .changes = comparison->changes.items};
    for (const struct batch *batch = comparing->batches; count--; batch++) {
        memmove(all.changes + all.change_count, batch->changes,
                batch->change_count * sizeof *all.changes);
        all.change_count += batch->change_count;
        all.common += batch->common;
    }
    for (uint32_t id = (uint32_t)before; id-- > 0;)
        if (!comparing->met[id])
            compare_function(&all, id, PK_NONE);
    comparison->changes.count = all.change_count;
    comparison->similarity = rounded(all.common);
    return NULL;
}

static pk_error *group_changes(struct pk_comparison *comparison) {
    size_t count = comparison->changes.count;
    const struct pk_change *changes = comparison->changes.items;
    struct pk_keyed *order = comparison->order = pk_allocate(count, 2 * sizeof *order);
    PK_TRY_ALLOC(order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct pk_keyed){pk_descending(changes[i].weight), i};
    pk_sort_keyed_with(order, count, order + count);
    for (size_t i = 0; i < count; i++)
        order[i].key = changes[order[i].value].kind;
    pk_sort_keyed_with(order, count, order + count);
    for (size_t i = count; i-- > 0;) {
        struct pk_change_group *group = &comparison->groups[order[i].key];
        group->start = i;
        group->count++;
        group->weight += changes[order[i].value].weight;
    }
    return NULL;
}

static pk_error *make_keys(void *arg, size_t side) {
    struct pk_comparison *comparison = ((struct comparing *)arg)->comparison;
    struct pk_view *view = &comparison->views[side];
    enum pk_identity level = comparison->by_items ? PK_SAME_FUNCTION : PK_SAME_ACROSS_KINDS;
    PK_TRY_ALLOC(view->keys = pk_function_keys(&view->profile->names, level));
    return NULL;
}

static pk_error *prepare_side(void *arg, size_t side) {
    struct comparing *comparing = arg;
    struct pk_comparison *comparison = comparing->comparison;
    PK_TRY(pk_ranking_make(&comparison->views[side], &comparison->rankings[side]));
    if (comparison->by_items && comparison->views[side].kind->each_copy)
        return chain_items(comparing, (enum pk_side)side);
    if (comparison->by_items)
        comparing->item_totals[side] = sum_items(&comparison->views[side]);
    return NULL;
}

/* The views are open. */
static pk_error *compare_views(struct pk_comparison *comparison) {
    struct pk_view *views = comparison->views;
    comparison->by_items = views[PK_BEFORE].basis == views[PK_AFTER].basis;
    struct comparing comparing = {comparison};
    PK_TRY(pk_parallel_tasks(0, PK_SIDES, make_keys, &comparing));
    PK_TRY(pk_pair_keys((const struct pk_names *[]){&views[PK_BEFORE].profile->names,
                                                    &views[PK_AFTER].profile->names},
                        (uint64_t *[]){views[PK_BEFORE].keys, views[PK_AFTER].keys}));
    pk_error *error = pk_parallel_tasks(0, PK_SIDES, prepare_side, &comparing);
    /* A sample profile can have totals and no lines. */
    comparison->by_items &=
        comparing.item_totals[PK_BEFORE] > 0 && comparing.item_totals[PK_AFTER] > 0;
    if (!error)
        error = compare_functions(&comparing);
    free(comparing.met);
    free(comparing.batches);
    for (unsigned side = 0; side < PK_SIDES; side++) {
        PK_ARRAY_FREE(&comparing.chained[side].items);
        PK_ARRAY_FREE(&comparing.chained[side].stretches);
        free(comparing.chained[side].last_stretch);
    }
    return error;
}

/* A compiler acts on both stages, so profiles are only as alike as the stage that differs more. */
static pk_error *compare_second_stages(struct pk_comparison *comparison) {
    if (comparison->views[PK_BEFORE].basis != comparison->views[PK_AFTER].basis) {
        comparison->stages = PK_SECOND_STAGE_LEFT_OUT;
        return NULL;
    }
    struct pk_comparison second = {0};
    for (unsigned side = 0; side < PK_SIDES; side++) {
        second.views[side] = comparison->views[side];
        second.views[side].keys = NULL;
        second.views[side].only_cs = true;
    }
    pk_error *error = compare_views(&second);
    comparison->stages = PK_TWO_STAGES;
    comparison->stage_similarities[0] = comparison->similarity;
    comparison->stage_similarities[1] = second.similarity;
    comparison->similarity = fmin(comparison->similarity, second.similarity);
    pk_comparison_release(&second);
    return error;
}

pk_error *pk_compare(const pk_profile *before, const pk_profile *after, bool heap,
                     struct pk_comparison *comparison) {
    *comparison = (struct pk_comparison){0};
    PK_TRY(pk_blocks_require_scale(before));
    PK_TRY(pk_blocks_require_scale(after));
    const pk_profile *pair[] = {before, after};
    PK_TRY(pk_profiles_align(pair, comparison->copies));
    PK_TRY(pk_view_open(pair[PK_BEFORE], heap, &comparison->views[PK_BEFORE]));
    PK_TRY(pk_view_open(pair[PK_AFTER], heap, &comparison->views[PK_AFTER]));
    PK_TRY(compare_views(comparison));
    if (comparison->rankings[PK_BEFORE].has_repeats || comparison->rankings[PK_AFTER].has_repeats)
        PK_TRY(compare_second_stages(comparison));
    return group_changes(comparison);
}

void pk_comparison_release(struct pk_comparison *comparison) {
    for (unsigned side = 0; side < PK_SIDES; side++) {
        pk_ranking_release(&comparison->rankings[side]);
        pk_view_release(&comparison->views[side]);
    }
    pk_profile_free(comparison->copies[PK_BEFORE]);
    pk_profile_free(comparison->copies[PK_AFTER]);
    PK_ARRAY_FREE(&comparison->changes);
    free(comparison->order);
}
