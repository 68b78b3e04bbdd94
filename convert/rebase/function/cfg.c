#include "convert/rebase/function/cfg.h"

struct block_state {
    uint32_t predecessors;
    uint32_t edges_left; /* for the search to follow */
    bool has_site, is_seen;
};

static bool is_folded(const struct pk_graph *graph, const struct block_state *states,
                      uint32_t number) {
    if (number == PK_OUTSIDE || number == 0)
        return false;
    return states[number].predecessors == 1 && !states[number].has_site &&
           pk_block_only_jumps(&graph->blocks[number]);
}

/* Leaves the nodes at the end of `order`, and gives where they start. The stack grows from the
 * front of the same array. */
static uint32_t search(const struct pk_graph *graph, struct block_state *states, uint32_t *order) {
    uint32_t depth = 0, first = graph->block_count;
    order[depth++] = 0;
    while (depth) {
        uint32_t block = order[depth - 1];
        if (!states[block].edges_left) {
            depth--;
            if (!is_folded(graph, states, block))
                order[--first] = block;
            continue;
        }
        uint32_t to = graph->edges[graph->blocks[block].first_edge + --states[block].edges_left].to;
        if (to != PK_OUTSIDE && !states[to].is_seen) {
            states[to].is_seen = true;
            order[depth++] = to;
        }
    }
    return first;
}

static uint32_t label_of(const struct pk_graph *graph, const struct pk_graph_block *block,
                         uint32_t edge) {
    uint32_t position = edge - block->first_edge;
    if (block->terminator == PK_ENDS_IN_SWITCH)
        return graph->edges[edge].label;
    if (block->terminator == PK_ENDS_IN_BRANCH)
        return position == (block->condition.shallow & 1) ? PK_LABEL_HOLDS : PK_LABEL_FAILS;
    return PK_LABEL_FIRST_OTHER + 2 * position;
}

static void add_arcs(struct pk_cfg *cfg, const struct block_state *states, uint32_t node) {
    const struct pk_graph *graph = cfg->graph;
    const struct pk_graph_block *block = cfg->nodes[node].block;
    cfg->nodes[node].first_out = cfg->arc_count;
    for (uint32_t first = block->first_edge; first < block[1].first_edge; first++) {
        uint32_t edge = first;
        for (; is_folded(graph, states, graph->edges[edge].to);
             edge = graph->blocks[graph->edges[edge].to].first_edge)
            cfg->arc_of_edge[edge] = cfg->arc_count;
        cfg->arc_of_edge[edge] = cfg->arc_count;
        uint32_t to = graph->edges[edge].to;
        if (to != PK_OUTSIDE)
            cfg->nodes[to = cfg->node_of_block[to]].first_in++;
        cfg->arcs[cfg->arc_count++] = (struct pk_arc){node, to, label_of(graph, block, first)};
    }
}

/* `first_in` holds each node's number of arcs at first. */
static void list_arcs_in(struct pk_cfg *cfg) {
    for (size_t i = 1; i <= cfg->node_count; i++)
        cfg->nodes[i].first_in += cfg->nodes[i - 1].first_in;
    for (uint32_t i = cfg->arc_count; i-- > 0;)
        if (cfg->arcs[i].to != PK_OUTSIDE)
            cfg->arcs_in[--cfg->nodes[cfg->arcs[i].to].first_in] = i;
}

pk_error *pk_cfg_make(const struct pk_graph *graph, struct pk_arena *arena, struct pk_cfg *cfg) {
    size_t blocks = graph->block_count, edges = graph->edge_count;
    *cfg = (struct pk_cfg){.graph = graph,
                           .nodes = pk_arena_zeroed(arena, blocks + 1, sizeof *cfg->nodes),
                           .arcs = pk_arena_allocate(arena, edges, sizeof *cfg->arcs),
                           .arcs_in = pk_arena_nones(arena, edges),
                           .node_of_block = pk_arena_nones(arena, blocks),
                           .arc_of_edge = pk_arena_nones(arena, edges)};
    struct block_state *states = pk_arena_zeroed(arena, blocks, sizeof *states);
    uint32_t *order = pk_arena_nones(arena, blocks);
    PK_TRY_ALLOC(cfg->nodes && cfg->arcs && cfg->arcs_in && cfg->node_of_block &&
                 cfg->arc_of_edge && states && order);
    for (size_t i = 1; i < edges; i++) {
        states[graph->edges[i].from].edges_left++;
        if (graph->edges[i].to != PK_OUTSIDE)
            states[graph->edges[i].to].predecessors++;
    }
    for (size_t i = 0; i < pk_graph_site_count(graph); i++)
        states[graph->sites[i].block].has_site = true;
    for (size_t i = search(graph, states, order); i < blocks; i++) {
        cfg->node_of_block[order[i]] = cfg->node_count;
        cfg->nodes[cfg->node_count++].block = &graph->blocks[order[i]];
    }
    for (uint32_t node = 0; node < cfg->node_count; node++)
        add_arcs(cfg, states, node);
    cfg->nodes[cfg->node_count].first_out = cfg->arc_count;
    list_arcs_in(cfg);
    return NULL;
}

pk_error *pk_cfg_make_counted(const struct pk_graph *graph, const struct pk_record_data *record,
                              struct pk_arena *arena, struct pk_cfg *cfg) {
    struct pk_block_function solved;
    PK_TRY(pk_cfg_make(graph, arena, cfg));
    PK_TRY(pk_graph_solve(graph, record, arena, &solved));
    cfg->entry_count = solved.edges[0].count;
    for (size_t i = 1; i < graph->edge_count; i++)
        if (cfg->arc_of_edge[i] != PK_NONE) {
            struct pk_arc *arc = &cfg->arcs[cfg->arc_of_edge[i]];
            arc->count = PK_MAX(arc->count, solved.edges[i].count);
        }
    for (size_t i = 0; i < cfg->node_count; i++)
        cfg->nodes[i].count = solved.counts[cfg->nodes[i].block - graph->blocks];
    return NULL;
}
