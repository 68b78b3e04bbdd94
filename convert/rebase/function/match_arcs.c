/* The arcs of two matched blocks are paired by where they lead, and then by their labels. */
#include "convert/rebase/function/match_blocks.h"

#include "support/sort.h"

struct pairing {
    struct pk_block_match *match;
    bool *is_taken;        /* by old arc */
    struct pk_keyed *keys; /* room for the arcs of two nodes, and as much again for sorting */
};

/* Pairs the free arcs of a node and its partner that agree in target, in label, or in both. */
static void pair_by(struct pairing *pairing, uint32_t node, bool by_target, bool by_label) {
    struct pk_block_match *match = pairing->match;
    const struct pk_node *old = &match->old->nodes[match->old_node[node]];
    const struct pk_node *new = &match->new->nodes[node];
    struct pk_keyed *keys = pairing->keys;
    const uint64_t is_new = UINT64_C(1) << 32;
    size_t count = 0;
    for (uint32_t i = old->first_out; i < old[1].first_out; i++) {
        const struct pk_arc *arc = &match->old->arcs[i];
        if (!pairing->is_taken[i])
            keys[count++] = (struct pk_keyed){
                (by_target ? (uint64_t)arc->to << 32 : 0) | (by_label ? arc->label : 0), i};
    }
    for (uint32_t i = new->first_out; i < new[1].first_out; i++) {
        const struct pk_arc *arc = &match->new->arcs[i];
        uint32_t to = arc->to == PK_OUTSIDE ? PK_OUTSIDE : match->old_node[arc->to];
        if (match->old_arc[i] == PK_NONE && (!by_target || arc->to == PK_OUTSIDE || to != PK_NONE))
            keys[count++] = (struct pk_keyed){
                (by_target ? (uint64_t)to << 32 : 0) | (by_label ? arc->label : 0), is_new | i};
    }
    pk_sort_keyed_with(keys, count, keys + count);
    for (size_t i = 0, waiting = 0; i < count; i++) {
        if (keys[i].key != keys[waiting].key)
            waiting = i;
        if (keys[i].value >= is_new && keys[waiting].value < is_new) {
            match->old_arc[keys[i].value - is_new] = (uint32_t)keys[waiting].value;
            pairing->is_taken[keys[waiting++].value] = true;
        }
    }
}

static void pair_arcs_of(struct pairing *pairing, uint32_t node) {
    const struct pk_block_match *match = pairing->match;
    const struct pk_node *new = &match->new->nodes[node];
    const struct pk_graph_block *old = match->old->nodes[match->old_node[node]].block;
    pair_by(pairing, node, true, true);
    pair_by(pairing, node, true, false);
    bool are_branches =
        old->terminator == PK_ENDS_IN_BRANCH && new->block->terminator == PK_ENDS_IN_BRANCH;
    if (are_branches && (match->old_arc[new->first_out] != PK_NONE ||
                         match->old_arc[new->first_out + 1] != PK_NONE))
        pair_by(pairing, node, false, false);
    else
        pair_by(pairing, node, false, true);
}

pk_error *pk_match_arcs(struct pk_block_match *match, struct pk_arena *arena) {
    size_t arcs = (size_t)match->old->arc_count + match->new->arc_count;
    struct pairing pairing = {match, pk_arena_zeroed(arena, match->old->arc_count, sizeof(bool)),
                              pk_arena_allocate(arena, 2 * arcs, sizeof *pairing.keys)};
    PK_TRY_ALLOC(pairing.is_taken && pairing.keys);
    for (uint32_t node = 0; node < match->new->node_count; node++)
        if (match->old_node[node] != PK_NONE)
            pair_arcs_of(&pairing, node);
    return NULL;
}
