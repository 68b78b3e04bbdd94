#include "report/ranking.h"

enum { PREFETCH_AHEAD = 8 };

uint32_t pk_ranking_find(const struct pk_ranking *ranking, uint64_t key) {
    PK_EACH_CANDIDATE (id, &ranking->index, key)
        if (ranking->functions.items[id].key == key)
            return id;
    return PK_NONE;
}

static void add_weight(struct pk_ranked *function, const struct pk_view_record *record) {
    if (record->total.value > function->heaviest) {
        function->heaviest = record->total.value;
        function->name = record->name;
    }
    if (record->shape && (!function->least_shape || record->shape < function->least_shape))
        function->least_shape = record->shape;
    function->greatest_shape = PK_MAX(function->greatest_shape, record->shape);
    pk_amount_add(&function->total, record->total);
    pk_amount_add(&function->entry, record->entry);
    pk_amount_raise(&function->max, record->max);
}

/* Finds or adds the function. NULL without memory. */
static struct pk_ranked *function_named(struct pk_ranking *ranking, pk_name_id name) {
    const struct pk_view *view = ranking->view;
    uint32_t *id = &ranking->function_of_name[name];
    if (*id == PK_NONE && view->keys)
        *id = pk_ranking_find(ranking, view->keys[name]);
    if (*id == PK_NONE) {
        uint64_t key = pk_view_key(view, name);
        if ((view->keys && !pk_index_add(&ranking->index, key, ranking->functions.count)) ||
            !PK_ARRAY_PUSH(&ranking->functions, (struct pk_ranked){name, PK_NONE, .key = key}))
            return NULL;
        *id = (uint32_t)ranking->functions.count - 1;
    }
    return &ranking->functions.items[*id];
}

struct copying {
    struct pk_ranking *ranking;
    bool out_of_memory;
};

static void add_copy(const struct pk_copy *copy, void *arg) {
    struct copying *copying = arg;
    struct pk_ranked *function = function_named(copying->ranking, copy->name);
    copying->out_of_memory |= !function;
    if (!function)
        return;
    pk_amount_add(&function->total, pk_whole(0));
    pk_amount_add(&function->own, pk_whole(copy->own));
    pk_amount_raise(&function->max, pk_whole(copy->max));
    if (copy->inlined) {
        function->inlined = pk_saturating_add(function->inlined, copy->own);
        copying->ranking->has_inlinees = true;
    }
}

static pk_error *add_record(struct pk_ranking *ranking, uint32_t index) {
    const struct pk_view *view = ranking->view;
    struct copying copying = {ranking};
    struct pk_view_record record = view->kind->each_copy
                                       ? view->kind->each_copy(view, index, add_copy, &copying)
                                       : view->kind->record(view, index);
    struct pk_ranked *function = function_named(ranking, record.name);
    PK_TRY_ALLOC(function && !copying.out_of_memory);
    if (ranking->records)
        ranking->records[index] = record;
    ranking->next_record[index] = function->record;
    function->record = index;
    function->record_count++;
    if (record.repeats) {
        ranking->has_repeats |= record.total.value > 0;
        return NULL;
    }
    add_weight(function, &record);
    if (!view->kind->each_copy)
        function->own = function->total;
    return NULL;
}

static struct pk_keyed by_weight(const struct pk_ranking *ranking, size_t id) {
    return (struct pk_keyed){pk_descending(ranking->functions.items[id].own.value), id};
}

/* Names are slow to sort, so only those that can be among the first `count` are. */
pk_error *pk_ranking_sort(struct pk_ranking *ranking, size_t count) {
    size_t all = ranking->functions.count;
    struct pk_keyed *order = ranking->order = pk_allocate(all, 2 * sizeof *order);
    PK_TRY_ALLOC(order);
    for (size_t id = 0; id < all; id++)
        order[id] = by_weight(ranking, id);
    pk_sort_keyed_with(order, all, order + all);
    count = PK_MIN(count, all);
    while (count && count < all && order[count].key == order[count - 1].key)
        count++;
    pk_name_id *names = pk_allocate(count, sizeof *names);
    PK_TRY_ALLOC(names);
    for (size_t rank = 0; rank < count; rank++)
        names[rank] = pk_ranking_at(ranking, rank)->name;
    bool sorted = pk_names_sort(&ranking->view->profile->names, names, count, 0);
    for (size_t i = 0; i < count; i++)
        order[i] = by_weight(ranking, ranking->function_of_name[names[i]]);
    free(names);
    pk_sort_keyed_with(order, count, order + all);
    return sorted ? NULL : pk_error_no_memory();
}

pk_error *pk_ranking_make(const struct pk_view *view, struct pk_ranking *ranking) {
    *ranking = (struct pk_ranking){.view = view};
    size_t count = view->record_count, names = view->profile->names.entries.count;
    PK_TRY_ALLOC((ranking->next_record = pk_allocate(count, sizeof *ranking->next_record)) &&
                 (ranking->function_of_name = pk_allocate(names, sizeof(uint32_t))) &&
                 PK_ARRAY_RESERVE(&ranking->functions, count) &&
                 (!view->keys || pk_index_reserve(&ranking->index, count)));
    if (view->kind->each_copy)
        PK_TRY_ALLOC(ranking->records = pk_allocate(count, sizeof *ranking->records));
    memset(ranking->function_of_name, 0xff, names * sizeof(uint32_t));
    for (size_t index = count; index-- > 0;) {
        if (view->keys && index >= PREFETCH_AHEAD)
            pk_index_prefetch(&ranking->index,
                              view->keys[view->kind->name(view, index - PREFETCH_AHEAD)]);
        PK_TRY(add_record(ranking, (uint32_t)index));
    }
    for (size_t id = 0; id < ranking->functions.count; id++) {
        const struct pk_ranked *function = &ranking->functions.items[id];
        pk_amount_add(&ranking->total, function->total);
        pk_amount_add(&ranking->own, function->own);
        ranking->recorded += function->record_count > 0;
        ranking->ran += function->total.value > 0;
    }
    return NULL;
}

void pk_ranking_release(struct pk_ranking *ranking) {
    PK_ARRAY_FREE(&ranking->functions);
    pk_index_release(&ranking->index);
    free(ranking->order);
    free(ranking->function_of_name);
    free(ranking->next_record);
    free(ranking->records);
    *ranking = (struct pk_ranking){0};
}
