#include "model/graph/graphs.h"

static int by_token(const void *left, const void *right) {
    return PK_COMPARE(*(const uint16_t *)left, *(const uint16_t *)right);
}

void pk_sort_tokens(uint16_t *tokens, size_t count) {
    qsort(tokens, count, sizeof *tokens, by_token);
}

size_t pk_shared_tokens(const uint16_t *a, size_t a_count, const uint16_t *b, size_t b_count) {
    size_t shared = 0;
    for (size_t i = 0, k = 0; i < a_count && k < b_count;) {
        uint16_t left = a[i], right = b[k];
        shared += left == right;
        i += left <= right;
        k += right <= left;
    }
    return shared;
}

const struct pk_graph *pk_graphs_find_id(const struct pk_graphs *graphs, pk_name_id name,
                                         uint64_t hash) {
    PK_EACH_CANDIDATE (i, &graphs->index, pk_mix(name, hash))
        if (graphs->list.items[i].name == name && graphs->list.items[i].hash == hash)
            return &graphs->list.items[i];
    return NULL;
}

const struct pk_graph *pk_graphs_find(const struct pk_graphs *graphs, struct pk_span name,
                                      uint64_t hash) {
    return pk_graphs_find_id(graphs, pk_names_find(&graphs->names, name), hash);
}

pk_error *pk_graphs_adopt(struct pk_graphs *graphs, const struct pk_graph *graph) {
    if (!pk_graphs_find_id(graphs, graph->name, graph->hash))
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&graphs->list, *graph) &&
            pk_index_add(&graphs->index, pk_mix(graph->name, graph->hash), graphs->list.count - 1));
    return NULL;
}

pk_error *pk_graphs_note_compiler(struct pk_graphs *graphs, struct pk_span compiler,
                                  unsigned raw_version, unsigned flags) {
    if (graphs->raw_version && (graphs->raw_version != raw_version || graphs->flags != flags))
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE, "it was compiled %s than the code before it",
                         graphs->flags != flags ? "with another placement of counters"
                                                : "by another generation of LLVM"),
            "one profile cannot serve both, so make a graph file for each");
    graphs->raw_version = raw_version;
    graphs->flags = flags;
    if (!graphs->compiler && compiler.size)
        PK_TRY_ALLOC(graphs->compiler = pk_arena_string(&graphs->arena, compiler));
    return NULL;
}

static bool copy_name(struct pk_graphs *into, const struct pk_graphs *from, pk_name_id *name) {
    *name = pk_names_add(&into->names, pk_name_text(&from->names, *name));
    return *name != PK_NONE;
}

static pk_error *add_copy(struct pk_graphs *into, const struct pk_graphs *from,
                          struct pk_graph graph) {
    PK_TRY_ALLOC(copy_name(into, from, &graph.name));
    if (pk_graphs_find_id(into, graph.name, graph.hash))
        return NULL;
    struct pk_arena *arena = &into->arena;
    size_t sites = pk_graph_site_count(&graph);
    graph.tokens = pk_arena_copy(arena, graph.tokens, pk_graph_token_count(&graph), 2);
    graph.edges = pk_arena_copy(arena, graph.edges, graph.edge_count, sizeof *graph.edges);
    graph.blocks = pk_arena_copy(arena, graph.blocks, graph.block_count + 1, sizeof *graph.blocks);
    graph.sites = pk_arena_copy(arena, graph.sites, sites, sizeof *graph.sites);
    graph.calls = pk_arena_copy(arena, graph.calls, graph.call_count, sizeof *graph.calls);
    PK_TRY_ALLOC(graph.tokens && graph.edges && graph.blocks && graph.sites && graph.calls);
    PK_TRY_ALLOC(graph.file == PK_NONE || copy_name(into, from, &graph.file));
    for (size_t i = 0; i < graph.call_count; i++)
        PK_TRY_ALLOC(copy_name(into, from, &graph.calls[i].callee));
    return pk_graphs_adopt(into, &graph);
}

pk_error *pk_graphs_merge(struct pk_graphs *into, const struct pk_graphs *from) {
    if (from->raw_version)
        PK_TRY(pk_graphs_note_compiler(into, pk_span_of(from->compiler ? from->compiler : ""),
                                       from->raw_version, from->flags));
    for (size_t i = 0; i < from->list.count; i++)
        PK_TRY(add_copy(into, from, from->list.items[i]));
    return NULL;
}

void pk_graphs_release(struct pk_graphs *graphs) {
    PK_ARRAY_FREE(&graphs->list);
    pk_index_release(&graphs->index);
    pk_names_release(&graphs->names);
    pk_arena_release(&graphs->arena);
    *graphs = (struct pk_graphs){0};
}

void pk_graphs_free(pk_graphs *graphs) {
    if (graphs)
        pk_graphs_release(graphs);
    free(graphs);
}

size_t pk_graphs_function_count(const pk_graphs *graphs) {
    return graphs->list.count;
}

const char *pk_graphs_compiler(const pk_graphs *graphs) {
    return graphs->compiler;
}
