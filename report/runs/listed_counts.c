#include "report/runs/listed_counts.h"

#include "model/view.h"
#include "report/runs/counts.h"

struct listing {
    const struct pk_view *view;
    pk_count_list *list;
    uint64_t host, hash;
    bool out_of_memory;
};

static bool add(pk_count_list *list, uint64_t key, uint64_t function, double count) {
    return count <= 0 || PK_ARRAY_PUSH(list, (struct pk_listed_count){key, function, count});
}

static void add_item(const struct pk_item *item, void *arg) {
    struct listing *at = arg;
    uint64_t key = at->view->part == PK_COUNTERS
                       ? pk_first_counter_key(at->host, at->hash) + item->place.first
                       : pk_mix(pk_mix(at->host, item->key), 0);
    at->out_of_memory |= !add(at->list, key, at->view->keys[item->frame], item->count.value);
}

static pk_error *add_blocks(const struct listing *at, const struct pk_graph *graph,
                            const struct pk_record_data *record) {
    struct pk_arena arena = {0};
    struct pk_block_function solved = {0};
    pk_error *error = pk_graph_solve(graph, record, &arena, &solved);
    for (size_t i = 0; !error && i < solved.block_count; i++) {
        uint64_t count = pk_block_executions(&solved, i);
        if (count != PK_UNKNOWN &&
            !add(at->list, pk_first_counter_key(at->host, at->hash) + i, at->host, (double)count))
            error = pk_error_no_memory();
    }
    pk_arena_release(&arena);
    return error;
}

static pk_error *list_view(struct pk_view *view, const struct pk_graphs *graphs,
                           pk_count_list *list) {
    const struct pk_names *names = &view->profile->names;
    PK_TRY_ALLOC(view->keys = pk_allocate(names->entries.count, sizeof *view->keys));
    for (pk_name_id id = 0; id < names->entries.count; id++)
        view->keys[id] = pk_name_guid(names, id);
    struct listing at = {view, list};
    for (size_t i = 0; i < view->record_count; i++) {
        struct pk_view_record record = view->kind->record(view, i);
        if (record.repeats || (view->part == PK_COUNTERS && record.total.value <= 0))
            continue;
        at.host = view->keys[record.name];
        at.hash = record.hash;
        const struct pk_graph *graph =
            graphs ? pk_graphs_find(graphs, pk_name_text(names, record.name), record.hash) : NULL;
        if (graph)
            PK_TRY(add_blocks(&at, graph, &view->profile->counters.records.items[i].data));
        else
            view->kind->each_item(view, i, &(struct pk_item_walk){add_item, &at, true});
    }
    return at.out_of_memory ? pk_error_no_memory() : NULL;
}

static pk_error *list_arcs(const struct pk_gcov *gcov, pk_count_list *list) {
    PK_EACH_GCOV_UNIT (unit, gcov)
        PK_EACH_GCOV_RECORD (record, unit) {
            const struct pk_gcov_counters *arcs = &record->data.counters[PK_GCOV_ARCS];
            uint64_t function = pk_gcov_function_key(unit, record);
            uint64_t first = pk_first_counter_key(function, record->data.cfg_checksum);
            for (size_t i = 0; arcs->values && i < arcs->count; i++)
                PK_TRY_ALLOC(add(list, first + i, function, (double)pk_gcov_arc_weight(arcs, i)));
        }
    return NULL;
}

pk_error *pk_list_counts(const pk_profile *profile, const struct pk_graphs *graphs,
                         pk_count_list *list) {
    if (graphs) {
        PK_TRY(pk_graph_check_profile(profile));
        PK_TRY(pk_graphs_check_compiler(graphs, profile));
    }
    if (profile->kinds & PK_GCOV)
        return list_arcs(&profile->gcov, list);
    struct pk_view view;
    PK_TRY(pk_view_open(profile, false, &view));
    pk_error *error = list_view(&view, graphs, list);
    pk_view_release(&view);
    return error;
}
