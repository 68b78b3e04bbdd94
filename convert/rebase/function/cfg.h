/* A function's graph as matching sees it. Empty blocks that only lead on are folded into their
 * edges, since compilers add and remove those freely, and unreachable blocks are left out. Nodes
 * are in reverse postorder, so the entry is node 0 and only the arcs that close loops go backwards.
 */
#ifndef PK_CONVERT_REBASE_FUNCTION_CFG_H
#define PK_CONVERT_REBASE_FUNCTION_CFG_H

#include "model/graph/graphs.h"

/* The arcs of one node differ in their labels. Those of switch cases are odd. */
enum { PK_LABEL_DEFAULT = 0, PK_LABEL_HOLDS = 2, PK_LABEL_FAILS = 4, PK_LABEL_FIRST_OTHER = 6 };

struct pk_arc {
    uint32_t from, to; /* nodes; `to` may be PK_OUTSIDE */
    uint32_t label;
    uint64_t count;
};

struct pk_node {
    const struct pk_graph_block *block;
    uint32_t first_out, first_in; /* they end where those of the next node start */
    uint64_t count;
};

struct pk_cfg {
    const struct pk_graph *graph;
    uint32_t node_count, arc_count;
    struct pk_node *nodes;                 /* and a sentinel */
    struct pk_arc *arcs;                   /* by source */
    uint32_t *arcs_in;                     /* their numbers, by target */
    uint32_t *node_of_block, *arc_of_edge; /* PK_NONE where there is none */
    uint64_t entry_count;
};

/* All counts start as 0. */
pk_error *pk_cfg_make(const struct pk_graph *graph, struct pk_arena *arena, struct pk_cfg *cfg);
/* The same, with the counts of a record that fits the graph. */
pk_error *pk_cfg_make_counted(const struct pk_graph *graph, const struct pk_record_data *record,
                              struct pk_arena *arena, struct pk_cfg *cfg);

static inline bool pk_block_only_jumps(const struct pk_graph_block *block) {
    return block->terminator == PK_ENDS_IN_JUMP && block->first_token == block[1].first_token;
}

static inline uint32_t pk_cfg_out_degree(const struct pk_cfg *cfg, uint32_t node) {
    return cfg->nodes[node + 1].first_out - cfg->nodes[node].first_out;
}

static inline uint32_t pk_cfg_in_degree(const struct pk_cfg *cfg, uint32_t node) {
    return cfg->nodes[node + 1].first_in - cfg->nodes[node].first_in;
}

static inline uint64_t pk_cfg_block_count(const struct pk_cfg *cfg, uint32_t block) {
    uint32_t node = cfg->node_of_block[block];
    return node == PK_NONE ? 0 : cfg->nodes[node].count;
}

/* `count` numbers that are all PK_NONE; NULL without memory. */
static inline uint32_t *pk_arena_nones(struct pk_arena *arena, size_t count) {
    uint32_t *items = pk_arena_allocate(arena, count, sizeof *items);
    return items ? memset(items, 0xff, count * sizeof *items) : NULL;
}

#endif
