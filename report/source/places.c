#include "report/source/places.h"

#include "formats/graph/read.h"

static pk_error *add_absent(struct pk_places *places, struct pk_name name, struct pk_place place) {
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&places->absent, (struct pk_absent_function){name, place}));
    return NULL;
}

static uint32_t line_of_block(const struct pk_graph *graph, uint32_t block) {
    return block == PK_OUTSIDE ? 0 : graph->blocks[block].line;
}

/* An edge counts the block that it leaves if it is the only way out, and else the one it enters. */
static uint32_t line_of_edge(const struct pk_graph *graph, const struct pk_graph_edge *edge) {
    bool is_only = edge->from != PK_OUTSIDE && graph->blocks[edge->from + 1].first_edge ==
                                                   graph->blocks[edge->from].first_edge + 1;
    uint32_t line = line_of_block(graph, is_only ? edge->from : edge->to);
    return line ? line : line_of_block(graph, is_only ? edge->to : edge->from);
}

static pk_error *place_edges(struct pk_places *places) {
    struct pk_graphs *graphs = &places->graphs;
    PK_TRY_ALLOC(places->edge_lines = pk_arena_zeroed(&graphs->arena, graphs->list.count,
                                                      sizeof *places->edge_lines));
    for (size_t id = 0; id < graphs->list.count; id++) {
        const struct pk_graph *graph = &graphs->list.items[id];
        uint32_t *lines = pk_arena_zeroed(&graphs->arena, graph->counter_count, sizeof *lines);
        PK_TRY_ALLOC(places->edge_lines[id] = lines);
        for (size_t i = 0; graph->blocks && i < graph->edge_count; i++)
            if (graph->edges[i].counter < graph->counter_count)
                lines[graph->edges[i].counter] = line_of_edge(graph, &graph->edges[i]);
    }
    return NULL;
}

static pk_error *place_by_graphs(struct pk_places *places) {
    const struct pk_graphs *graphs = &places->graphs;
    const struct pk_names *names = &places->view->profile->names;
    for (size_t i = 0; i < graphs->list.count; i++) {
        const struct pk_graph *graph = &graphs->list.items[i];
        if (!graph->blocks || graph->file == PK_NONE)
            continue;
        struct pk_place place = {pk_name_text(&graphs->names, graph->file).data, graph->line};
        pk_name_id name = pk_names_find(names, pk_name_text(&graphs->names, graph->name));
        if (name == PK_NONE)
            PK_TRY(add_absent(places, pk_name_of(&graphs->names, graph->name), place));
        else
            places->of_name[name] = place;
    }
    return NULL;
}

static struct pk_place place_of(const struct pk_places *places,
                                const struct pk_declared *function) {
    return (struct pk_place){pk_declarations_path(&places->declarations, function->file),
                             function->line};
}

/* Only samples are taken from the code that debug information describes. A function without
 * counters may have been inlined before it was instrumented. */
static pk_error *place_by_declarations(struct pk_places *places) {
    const struct pk_declarations *declarations = &places->declarations;
    const struct pk_view *view = places->view;
    bool *met = pk_allocate_zeroed(declarations->list.count, sizeof *met);
    PK_TRY_ALLOC(met);
    for (pk_name_id name = 0; name < view->profile->names.entries.count; name++) {
        const struct pk_declared *found =
            pk_declarations_find(declarations, pk_view_name(view, name), met);
        if (found && !places->of_name[name].file)
            places->of_name[name] = place_of(places, found);
    }
    pk_error *error = NULL;
    for (size_t i = 0; !error && view->part == PK_SAMPLES && i < declarations->list.count; i++) {
        const struct pk_declared *function = &declarations->list.items[i];
        if (!met[i])
            error = add_absent(places, pk_name_of(&declarations->symbols, function->symbol),
                               place_of(places, function));
    }
    free(met);
    return error;
}

static pk_error *read_object(struct pk_object *object, void *arg) {
    struct pk_places *places = arg;
    size_t mapped = places->covmap.functions.count;
    if (places->view->part == PK_COUNTERS && !(places->view->profile->counters.flags & PK_IR_LEVEL))
        PK_TRY(pk_covmap_add_object(&places->covmap, object, NULL, 0));
    /* Front-end counters are all in the mapping, where there is one. */
    return places->covmap.functions.count > mapped
               ? NULL
               : pk_declarations_add_dwarf(&places->declarations, object);
}

pk_error *pk_places_read(const struct pk_view *view, const char *binary, struct pk_strings graphs,
                         struct pk_places *places) {
    places->view = view;
    if (!binary && !graphs.count)
        return NULL;
    PK_TRY_ALLOC(places->of_name = pk_allocate_zeroed(view->profile->names.entries.count,
                                                      sizeof *places->of_name));
    if (graphs.count) {
        PK_TRY(pk_graph_check_profile(view->profile));
        PK_TRY(pk_graphs_read_for(&places->graphs, graphs, view->profile));
        PK_TRY(place_by_graphs(places));
        PK_TRY(place_edges(places));
    }
    /* Graphs and programs spell paths differently, so only one of them supplies the files. */
    for (size_t i = 0; i < places->graphs.list.count; i++)
        if (places->graphs.list.items[i].blocks && places->graphs.list.items[i].file != PK_NONE)
            return NULL;
    if (!binary)
        return NULL;
    PK_TRY(pk_each_object_at(binary, read_object, places));
    if (places->covmap.functions.count)
        PK_TRY(pk_error_in_file(pk_place_by_mapping(places), binary));
    return place_by_declarations(places);
}

void pk_places_release(struct pk_places *places) {
    free(places->of_name);
    free(places->mapped);
    pk_covmap_release(&places->covmap);
    PK_ARRAY_FREE(&places->absent);
    pk_declarations_release(&places->declarations);
    pk_graphs_release(&places->graphs);
    *places = (struct pk_places){0};
}

struct pk_place pk_place_of_name(const struct pk_places *places, pk_name_id name) {
    return places && places->of_name ? places->of_name[name] : (struct pk_place){0};
}

static const struct pk_graph *graph_of(const struct pk_places *places, size_t index) {
    const pk_profile *profile = places->view->profile;
    if (places->view->part != PK_COUNTERS || !places->graphs.list.count)
        return NULL;
    const struct pk_record *record = &profile->counters.records.items[index];
    const struct pk_graph *graph = pk_graphs_find(
        &places->graphs, pk_name_text(&profile->names, record->name), record->data.hash);
    return graph && graph->blocks && !pk_record_is_pseudo(&record->data) ? graph : NULL;
}

struct pk_place pk_place_of_record(const struct pk_places *places, size_t index) {
    if (!places)
        return (struct pk_place){0};
    if (places->mapped)
        return places->mapped[index].place;
    const struct pk_graph *graph = graph_of(places, index);
    if (graph && graph->file != PK_NONE)
        return (struct pk_place){pk_name_text(&places->graphs.names, graph->file).data,
                                 graph->line};
    const struct pk_view *view = places->view;
    const struct pk_gcov *gcov = &view->profile->gcov;
    const struct pk_block_function *function =
        view->part == PK_BLOCKS ? &view->profile->blocks.records.items[index].data
        : view->part == PK_GCOV ? pk_gcov_record_at(gcov, gcov->functions.items[index])->graph
                                : NULL;
    return function && function->file ? (struct pk_place){function->file, function->first_line}
                                      : pk_place_of_name(places, view->kind->name(view, index));
}

static uint32_t line_in_graph(const struct pk_places *places, const struct pk_graph *graph,
                              const struct pk_item *item) {
    uint64_t number = item->place.first;
    if (item->depth)
        return 0;
    size_t site = graph->select_count;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; site += graph->site_counts[kind++])
        if (item->what == pk_value_kinds[kind].name)
            return number < graph->site_counts[kind]
                       ? line_of_block(graph, graph->sites[site + number].block)
                       : 0;
    if (number >= graph->counter_count)
        return number - graph->counter_count < graph->select_count
                   ? line_of_block(graph, graph->sites[number - graph->counter_count].block)
                   : 0;
    return places->edge_lines[graph - places->graphs.list.items][number];
}

static struct pk_place place_of_counter(const struct pk_places *places, size_t index,
                                        const struct pk_item *item) {
    struct pk_place place = pk_place_of_record(places, index);
    const struct pk_graph *graph = graph_of(places, index);
    bool is_entry = item->counted && !item->place.first &&
                    pk_first_counter_is_entry(places->view->profile->counters.flags);
    const uint32_t *lines = places->mapped ? places->mapped[index].counter_lines : NULL;
    if (lines && item->counted)
        place.line = lines[item->place.first];
    else if (!is_entry)
        place.line = graph ? line_in_graph(places, graph, item) : 0;
    return place;
}

/* An offset is taken from the function's first line, in 16 bits. */
static struct pk_place place_at_offset(struct pk_place function, uint64_t offset) {
    int64_t line = (int64_t)function.line + (int64_t)(offset & 0x7fff) - (int64_t)(offset & 0x8000);
    function.line = function.line && line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
    return function;
}

void pk_place_item(const struct pk_places *places, size_t index, pk_name_id code,
                   struct pk_item *item) {
    if (!places || item->file || !item->place.style)
        return;
    const struct pk_view *view = places->view;
    struct pk_place place = {0};
    if (view->part == PK_SAMPLES) {
        place = place_at_offset(pk_place_of_name(places, code), item->place.first);
        place.line = view->profile->samples.flags & PK_SAMPLE_PROBES ? 0 : place.line;
    } else if (view->part == PK_HEAP && (item->is_frame || item->counted)) {
        place = place_at_offset(pk_place_of_name(places, item->frame), item->place.first);
    } else if (view->part == PK_COUNTERS && !item->depth) {
        place = place_of_counter(places, index, item);
    } else if (item->counted) {
        place.file = pk_place_of_record(places, index).file;
    }
    item->file = place.file;
    item->line = place.file ? place.line : item->line;
}

static pk_error *add_calls_of(const struct pk_places *places, size_t index,
                              const struct pk_graph *graph, const bool *selected,
                              struct pk_callers *callers, struct pk_arena *arena) {
    const pk_profile *profile = places->view->profile;
    const struct pk_record *record = &profile->counters.records.items[index];
    struct pk_block_function solved = {0};
    for (size_t i = 0; i < graph->call_count; i++) {
        pk_name_id callee = pk_names_find(
            &profile->names, pk_name_text(&places->graphs.names, graph->calls[i].callee));
        if (callee == PK_NONE || (selected && !selected[callee]))
            continue;
        if (!solved.block_count)
            PK_TRY(pk_graph_solve(graph, &record->data, arena, &solved));
        uint64_t count = pk_block_executions(&solved, graph->calls[i].block);
        PK_TRY(pk_callers_add(
            callers,
            (struct pk_caller){callee, record->name, PK_CALL_COUNTED,
                               count == PK_UNKNOWN ? (struct pk_amount){0} : pk_whole(count)}));
    }
    return NULL;
}

pk_error *pk_places_add_calls(const struct pk_places *places, const bool *selected,
                              struct pk_callers *callers) {
    for (size_t i = 0; places && places->graphs.list.count && i < places->view->record_count; i++) {
        const struct pk_graph *graph = graph_of(places, i);
        struct pk_arena arena = {0};
        pk_error *error = graph ? add_calls_of(places, i, graph, selected, callers, &arena) : NULL;
        pk_arena_release(&arena);
        PK_TRY(error);
    }
    return NULL;
}
