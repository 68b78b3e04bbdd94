#include "report/runs/listed_counts.h"

#include "formats/coverage/regions.h"
#include "model/view.h"
#include "report/runs/counts.h"

static pk_error *add_mappings(struct pk_object *object, void *covmap) {
    return pk_covmap_add_object(covmap, object, NULL, 0);
}

pk_error *pk_code_layout_read(struct pk_code_layout *layout, struct pk_strings graphs,
                              const char *binary) {
    if (graphs.count)
        return pk_graphs_read_files(graphs, &layout->graphs);
    if (!binary || pk_path_status(binary).type == PK_DIRECTORY)
        return NULL;
    PK_TRY(pk_each_object_at(binary, add_mappings, &layout->covmap));
    for (size_t id = 0; id < layout->covmap.functions.count; id++) {
        const struct pk_function_mapping *mapping = &layout->covmap.functions.items[id];
        PK_TRY_ALLOC(pk_index_add(
            &layout->mappings,
            pk_mix(layout->covmap.names.items[mapping->name].guid, mapping->hash), id));
    }
    return NULL;
}

void pk_code_layout_release(struct pk_code_layout *layout) {
    pk_graphs_free(layout->graphs);
    pk_covmap_release(&layout->covmap);
    pk_index_release(&layout->mappings);
}

struct listing {
    const struct pk_view *view;
    const struct pk_code_layout *layout;
    pk_count_list *list;
    struct pk_region_decoder decoder;
    /* Of the record: */
    uint64_t host, hash;
    uint64_t blocks; /* how many of its blocks have been looked at */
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
    at->out_of_memory |=
        !add(at->list, key, at->blocks ? 0 : at->view->keys[item->frame], item->count.value);
}

/* Blocks take the keys below that of the first counter. */
static void add_block(struct listing *at, uint64_t count) {
    uint64_t key = pk_first_counter_key(at->host, at->hash) - ++at->blocks;
    if (count && count != PK_UNKNOWN)
        at->out_of_memory |= !PK_ARRAY_PUSH(at->list, (struct pk_listed_count){key, at->host});
}

static pk_error *add_blocks(struct listing *at, const struct pk_record *record,
                            struct pk_arena *arena) {
    const struct pk_graph *graph = pk_graphs_find(
        at->layout->graphs, pk_name_text(&at->view->profile->names, record->name), at->hash);
    struct pk_block_function solved = {0};
    if (graph)
        PK_TRY(pk_graph_solve(graph, &record->data, arena, &solved));
    for (size_t i = 0; i < solved.block_count; i++)
        add_block(at, pk_block_executions(&solved, i));
    return NULL;
}

static const struct pk_function_mapping *find_mapping(const struct listing *at) {
    PK_EACH_CANDIDATE (id, &at->layout->mappings, pk_mix(at->host, at->hash)) {
        const struct pk_function_mapping *mapping = &at->layout->covmap.functions.items[id];
        if (at->layout->covmap.names.items[mapping->name].guid == at->host &&
            mapping->hash == at->hash && !pk_regions_are_stub(mapping->encoded))
            return mapping;
    }
    return NULL;
}

static pk_error *add_regions(struct listing *at, const struct pk_record *record,
                             struct pk_arena *arena) {
    const struct pk_function_mapping *mapping = find_mapping(at);
    struct pk_function_regions regions = {0};
    if (mapping)
        PK_TRY(pk_regions_decode(
            &at->decoder, mapping->encoded,
            at->layout->covmap.units.items[mapping->unit].file_count,
            (struct pk_counter_values){record->data.counts, record->data.counter_count}, arena,
            &regions));
    for (size_t id = 0; !regions.lacks_counters && id < regions.view_count; id++) {
        const struct pk_source_view *view = &regions.views[id];
        for (size_t i = 0; i < view->region_count; i++)
            if (view->regions[i].kind == PK_REGION_CODE)
                add_block(at, view->regions[i].count);
        for (size_t i = 0; i < (size_t)2 * view->branch_count; i++)
            add_block(at, view->branches[i / 2].counts[i % 2]);
    }
    return NULL;
}

static pk_error *list_records(struct listing *at) {
    const struct pk_view *view = at->view;
    for (size_t i = 0; i < view->record_count; i++) {
        struct pk_view_record record = view->kind->record(view, i);
        if (record.repeats || (view->part == PK_COUNTERS && record.total.value <= 0))
            continue;
        at->host = view->keys[record.name];
        at->hash = record.hash;
        at->blocks = 0;
        if (view->part == PK_COUNTERS && pk_code_layout_is_known(at->layout)) {
            struct pk_arena arena = {0};
            pk_error *error = (at->layout->graphs ? add_blocks : add_regions)(
                at, &view->profile->counters.records.items[i], &arena);
            pk_arena_release(&arena);
            PK_TRY(error);
        }
        view->kind->each_item(view, i, &(struct pk_item_walk){add_item, at, true});
    }
    return at->out_of_memory ? pk_error_no_memory() : NULL;
}

static pk_error *list_view(struct pk_view *view, const struct pk_code_layout *layout,
                           pk_count_list *list) {
    const struct pk_names *names = &view->profile->names;
    PK_TRY_ALLOC(view->keys = pk_allocate(names->entries.count, sizeof *view->keys));
    for (pk_name_id id = 0; id < names->entries.count; id++)
        view->keys[id] = pk_name_guid(names, id);
    struct listing at = {view, layout, list};
    pk_error *error = list_records(&at);
    pk_region_decoder_release(&at.decoder);
    return error;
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

pk_error *pk_list_counts(const pk_profile *profile, const struct pk_code_layout *layout,
                         pk_count_list *list) {
    if (layout->graphs) {
        PK_TRY(pk_graph_check_profile(profile));
        PK_TRY(pk_graphs_check_compiler(layout->graphs, profile));
    }
    if (profile->kinds & PK_GCOV)
        return list_arcs(&profile->gcov, list);
    struct pk_view view;
    PK_TRY(pk_view_open(profile, false, &view));
    pk_error *error = list_view(&view, layout, list);
    pk_view_release(&view);
    return error;
}
