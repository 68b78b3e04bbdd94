/* Instrumentation counters as block counts: all of them through a graph, else the entry counts. */
#include "convert/routes.h"

#include "formats/graph/read.h"

static pk_error *add_lines(const struct pk_graphs *graphs, const struct pk_graph *graph,
                           struct pk_arena *arena, struct pk_block_function *function) {
    if (graph->file == PK_NONE)
        return NULL;
    function->first_line = graph->line;
    function->file = pk_arena_string(arena, pk_name_text(&graphs->names, graph->file));
    function->lines = pk_arena_allocate(arena, graph->block_count, sizeof *function->lines);
    PK_TRY_ALLOC(function->file && function->lines);
    for (uint32_t i = 0; i < graph->block_count; i++)
        if (graph->blocks[i].line)
            function->lines[function->line_count++] =
                (struct pk_block_line){i, graph->blocks[i].line};
    return NULL;
}

struct translation {
    const struct pk_route_step *step;
    const struct pk_graphs *graphs; /* NULL if first counters are entry counts */
    size_t missed;
    struct pk_span first_missed;
};

static pk_error *translate_record(struct translation *translation, struct pk_span name,
                                  const struct pk_record_data *data) {
    pk_profile *into = translation->step->into;
    bool has_counts = name.data && data->counter_count && !pk_record_is_pseudo(data);
    if (has_counts && !translation->graphs)
        return pk_blocks_add_entry_count(into, pk_names_add(&into->names, name),
                                         pk_known_count(data->hash), data->counts[0]);
    const struct pk_graph *graph =
        has_counts ? pk_graphs_find(translation->graphs, name, data->hash) : NULL;
    if (graph) {
        struct pk_block_function function;
        PK_TRY(pk_error_in_function(pk_graph_solve(graph, data, &into->arena, &function), name));
        PK_TRY(add_lines(translation->graphs, graph, &into->arena, &function));
        return pk_blocks_adopt(into, pk_names_add(&into->names, name), &function);
    }
    if (has_counts && pk_record_never_ran(data))
        return pk_blocks_add_entry_count(into, pk_names_add(&into->names, name),
                                         pk_known_count(data->hash), 0);
    if (!translation->missed++)
        translation->first_missed = name.data ? name : pk_span_of("(unnamed)");
    return NULL;
}

static pk_error *translate(const struct pk_route_step *step, const struct pk_graphs *graphs) {
    const pk_profile *from = step->from;
    struct translation translation = {step, graphs};
    uint32_t *order;
    PK_TRY(pk_counters_by_name(from, step->target->threads, &order));
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < from->counters.records.count; i++) {
        const struct pk_record *record = &from->counters.records.items[order[i]];
        error =
            translate_record(&translation, pk_name_text(&from->names, record->name), &record->data);
    }
    free(order);
    PK_TRY(error);
    if (translation.missed) {
        error = pk_error_new(PK_ERROR_LOSSY, "%s for %zu of %zu functions, such as this one",
                             graphs ? "there is no graph of this name and hash"
                                    : "there is no name or no real count",
                             translation.missed, from->counters.records.count);
        pk_error_advise(
            error, graphs ? "describe every source file, with the compiler, flags and paths of "
                            "the instrumented build; or leave them out"
                          : "leave them out");
        PK_TRY(pk_accept_loss(pk_error_in_function(error, translation.first_missed),
                              step->target->lossy, step->listener));
    }
    return pk_blocks_drop_file_prefixes(step->into);
}

pk_error *pk_route_solve_counters(const struct pk_route_step *step) {
    struct pk_graphs graphs = {0};
    pk_error *error = pk_graphs_read_for(&graphs, step->options->graphs, step->from);
    if (!error)
        error = translate(step, &graphs);
    if (!error)
        pk_warn_of_negative_edges(step->into, step->listener);
    pk_graphs_release(&graphs);
    return error;
}

pk_error *pk_route_counter_entries(const struct pk_route_step *step) {
    unsigned flags = step->from->counters.flags;
    if (flags & PK_BYTE_COVERAGE)
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE, "its counters say whether code ran, not how often"),
            "build without single-byte coverage");
    if (!pk_first_counter_is_entry(flags))
        return pk_error_suggest(
            pk_error_new(PK_ERROR_NEEDS_INPUT,
                         "an IR profile counts only some edges, so entry counts need the graphs"),
            PK_REMEDY_GIVE_GRAPH,
            "instrument with -mllvm -pgo-instrument-entry, or give the graph file of the build");
    PK_TRY(translate(step, NULL));
    pk_diagnose(step->listener,
                PK_INFORM(PK_FAULT_FUNCTION_LEVEL, .file = step->from->meta.origin,
                          .remedy = flags & PK_IR_LEVEL ? PK_REMEDY_GIVE_GRAPH : PK_REMEDY_NONE),
                "each function becomes one block, with its entry count%s",
                flags & PK_IR_LEVEL ? "; the graphs give the others" : "");
    return NULL;
}
