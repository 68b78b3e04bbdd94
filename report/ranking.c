#include "report/ranking.h"

uint32_t pk_ranking_find(const struct pk_ranking *ranking, uint64_t key) {
    struct pk_probe probe = pk_index_probe(&ranking->index, key);
    uint32_t id;
    while ((id = pk_index_next(&ranking->index, &probe)) != PK_NONE)
        if (pk_view_key(ranking->view, ranking->functions.items[id].name) == key)
            break;
    return id;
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

static pk_error *add_record(struct pk_ranking *ranking, uint32_t index) {
    struct pk_view_record record = ranking->view->kind->record(ranking->view, index);
    uint64_t key = pk_view_key(ranking->view, record.name);
    uint32_t id = pk_ranking_find(ranking, key);
    if (id == PK_NONE) {
        id = (uint32_t)ranking->functions.count;
        PK_TRY_ALLOC(pk_index_add(&ranking->index, key, id) &&
                     PK_ARRAY_PUSH(&ranking->functions, (struct pk_ranked){record.name, PK_NONE}));
    }
    struct pk_ranked *function = &ranking->functions.items[id];
    ranking->next_record[index] = function->record;
    function->record = index;
    function->record_count++;
    if (!record.repeats)
        add_weight(function, &record);
    return NULL;
}

static pk_error *put_in_order(struct pk_ranking *ranking) {
    size_t count = ranking->functions.count;
    PK_TRY_ALLOC(ranking->order = pk_allocate(count, sizeof *ranking->order));
    pk_name_id *names = pk_allocate(count, sizeof *names);
    PK_TRY_ALLOC(names);
    for (size_t id = 0; id < count; id++)
        names[id] = ranking->functions.items[id].name;
    bool sorted = pk_names_sort(&ranking->view->profile->names, names, count, 0);
    for (size_t i = 0; sorted && i < count; i++) {
        uint32_t id = pk_ranking_find(ranking, pk_view_key(ranking->view, names[i]));
        ranking->order[i] =
            (struct pk_keyed){pk_descending(ranking->functions.items[id].total.value), id};
    }
    free(names);
    PK_TRY_ALLOC(sorted && pk_sort_keyed(ranking->order, count));
    return NULL;
}

pk_error *pk_ranking_make(const struct pk_view *view, struct pk_ranking *ranking) {
    *ranking = (struct pk_ranking){.view = view};
    size_t count = view->record_count;
    PK_TRY_ALLOC((ranking->next_record = pk_allocate(count, sizeof *ranking->next_record)) &&
                 PK_ARRAY_RESERVE(&ranking->functions, count) &&
                 pk_index_reserve(&ranking->index, count));
    for (size_t index = count; index-- > 0;)
        PK_TRY(add_record(ranking, (uint32_t)index));
    PK_TRY(put_in_order(ranking));
    for (size_t id = 0; id < ranking->functions.count; id++) {
        pk_amount_add(&ranking->total, ranking->functions.items[id].total);
        ranking->ran += ranking->functions.items[id].total.value > 0;
    }
    return NULL;
}

void pk_ranking_release(struct pk_ranking *ranking) {
    PK_ARRAY_FREE(&ranking->functions);
    pk_index_release(&ranking->index);
    free(ranking->order);
    free(ranking->next_record);
    *ranking = (struct pk_ranking){0};
}
