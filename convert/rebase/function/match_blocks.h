/* Finding the blocks of an old function again in a new one. */
#ifndef PK_CONVERT_REBASE_FUNCTION_MATCH_BLOCKS_H
#define PK_CONVERT_REBASE_FUNCTION_MATCH_BLOCKS_H

#include "convert/rebase/function/cfg.h"

enum { PK_TOKEN_VALUES = 1 << 16 };

/* Starts zeroed, and then serves one function after another. */
struct pk_token_table {
    uint32_t uses[PK_TOKEN_VALUES][2]; /* in the old function and in the new one */
    float weights[PK_TOKEN_VALUES];
};

/* One to one. A partner is PK_NONE where there is none. */
struct pk_block_match {
    const struct pk_cfg *old;
    struct pk_cfg *new;
    uint32_t *old_node, *new_node; /* by the node on the other side */
    float *confidence;             /* by new node, from 0 to 1 */
    uint32_t *old_arc;             /* by new arc */
};

/* With a NULL `old`, nothing is matched. Time is close to linear in the two graphs. */
pk_error *pk_match_blocks(const struct pk_cfg *old, struct pk_cfg *new,
                          struct pk_token_table *table, struct pk_arena *arena,
                          struct pk_block_match *match);
/* Fills `old_arc` for the nodes that are matched. */
pk_error *pk_match_arcs(struct pk_block_match *match, struct pk_arena *arena);

/* Whether a new arc has a partner that leads to the partner of its target. */
static inline bool pk_arc_is_kept(const struct pk_block_match *match, uint32_t arc) {
    if (match->old_arc[arc] == PK_NONE)
        return false;
    uint32_t to = match->new->arcs[arc].to, old_to = match->old->arcs[match->old_arc[arc]].to;
    return to == PK_OUTSIDE || old_to == PK_OUTSIDE ? to == old_to : match->old_node[to] == old_to;
}

static inline bool pk_conditions_agree(const struct pk_graph_block *a,
                                       const struct pk_graph_block *b) {
    return a->terminator == b->terminator && a->condition.shallow >> 1 == b->condition.shallow >> 1;
}

#endif
