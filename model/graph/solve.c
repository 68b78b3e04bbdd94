/* From a record's counters to the counts of all edges and blocks. */
#include "model/blocks/flow.h"
#include "model/counters/edge_order.h"
#include "model/graph/graphs.h"

pk_error *pk_graph_count_counters(struct pk_graph *graph, bool *is_sound) {
    graph->counter_count = 0;
    for (size_t i = 0; i < graph->edge_count; i++)
        graph->counter_count += graph->edges[i].counter < PK_GRAPH_NEVER;
    bool *is_seen = pk_allocate_zeroed(graph->counter_count, sizeof *is_seen);
    PK_TRY_ALLOC(is_seen);
    *is_sound = true;
    for (size_t i = 0; *is_sound && i < graph->edge_count; i++) {
        uint32_t counter = graph->edges[i].counter;
        if (counter >= PK_GRAPH_NEVER)
            continue;
        *is_sound = counter < graph->counter_count && !is_seen[counter];
        if (*is_sound)
            is_seen[counter] = true;
    }
    free(is_seen);
    return NULL;
}

pk_error *pk_graph_check_profile(const pk_profile *profile) {
    unsigned flags = profile->counters.flags;
    const char *cause = !(profile->kinds & PK_COUNTERS) ? "it has no instrumentation counters"
                        : flags & PK_BYTE_COVERAGE
                            ? "its counters say whether code ran, not how often"
                        : flags & PK_FUNCTION_ENTRY_ONLY ? "it counts only function entries"
                        : !(flags & PK_IR_LEVEL)         ? "its counters are the front end's"
                                                         : NULL;
    if (!cause)
        return NULL;
    pk_error *error = pk_error_new(PK_ERROR_IMPOSSIBLE, "%s, so no graph fits it", cause);
    pk_error_advise(error, "graphs are for profiles of -fprofile-generate");
    return pk_error_in_file(error, profile->meta.origin);
}

pk_error *pk_graphs_check_compiler(const struct pk_graphs *graphs, const pk_profile *profile) {
    enum pk_edge_order order = pk_edge_order_of_raw(graphs->raw_version);
    pk_error *error = NULL;
    if (pk_counters_misread_by(profile, order))
        error = pk_error_new(PK_ERROR_INCOMPATIBLE, "it comes from %s, and %s from %s",
                             pk_edge_order_releases(pk_counters_edge_order(profile)),
                             pk_graphs_origin(graphs), pk_edge_order_releases(order));
    else if (graphs->raw_version && (profile->counters.flags & PK_GRAPH_FLAGS) != graphs->flags)
        error = pk_error_new(PK_ERROR_INCOMPATIBLE,
                             "it and %s differ in whether function or loop entries have counters",
                             pk_graphs_origin(graphs));
    pk_error_advise(error, "make the graphs with the compiler and flags of the instrumented build");
    return pk_error_in_file(error, profile->meta.origin);
}

pk_error *pk_graph_solve(const struct pk_graph *graph, const struct pk_record_data *record,
                         struct pk_arena *arena, struct pk_block_function *function) {
    *function = pk_block_function_in(PK_IDS_IR);
    if (record->counter_count < graph->counter_count)
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE, "it has %u counters, and its graph needs %u",
                         record->counter_count, graph->counter_count),
            "make the graphs with the compiler and flags of the instrumented build");
    function->hash = graph->hash;
    function->edge_count = graph->edge_count;
    function->edges = pk_arena_allocate(arena, graph->edge_count, sizeof *function->edges);
    PK_TRY_ALLOC(function->edges && pk_block_function_number(arena, function, graph->block_count));
    for (size_t i = 0; i < graph->edge_count; i++) {
        const struct pk_graph_edge *edge = &graph->edges[i];
        function->edges[i] = pk_edge_between(edge->from, edge->to);
        if (edge->counter != PK_GRAPH_ON_TREE)
            function->edges[i].count =
                edge->counter == PK_GRAPH_NEVER ? 0 : pk_known_count(record->counts[edge->counter]);
    }
    size_t unsolved;
    PK_TRY(pk_flow_solve(arena, function, &unsolved));
    if (unsolved)
        return pk_error_advise(
            pk_error_new(PK_ERROR_MALFORMED,
                         "its counters leave %zu edges of its graph undetermined", unsolved),
            "the graphs are damaged, so make them again");
    return NULL;
}
