#include "model/blocks/flow.h"

enum { IN, OUT };

struct node {
    struct pk_wide flow[2]; /* signed, over the known edges */
    uint32_t edges[2];
    uint32_t unknown[2];
    uint32_t
        unknown_xor; /* of the unknown edges' numbers, which gives the number of the last one */
    uint32_t next;   /* in the queue of nodes with one unknown edge */
};

struct solver {
    struct node *nodes;
    uint32_t first, last;
};

static uint64_t clamp(struct pk_wide value) {
    return value.high >> 63 ? 0
           : value.high     ? PK_BLOCK_COUNT_CAP
                            : PK_MIN(value.low, PK_BLOCK_COUNT_CAP);
}

static uint32_t end_of(const struct pk_edge *edge, int side) {
    return side == IN ? edge->to : edge->from;
}

/* NULL without memory. */
static struct node *tally(const struct pk_block_function *function) {
    struct node *nodes = pk_allocate_zeroed(function->block_count, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < function->edge_count; i++) {
        const struct pk_edge *edge = &function->edges[i];
        for (int side = IN; side <= OUT; side++) {
            if (end_of(edge, side) == PK_OUTSIDE)
                continue;
            struct node *node = &nodes[end_of(edge, side)];
            node->edges[side]++;
            if (edge->count != PK_UNKNOWN) {
                node->flow[side] =
                    pk_wide_subtract(pk_wide_add(node->flow[side], (struct pk_wide){edge->count}),
                                     (struct pk_wide){edge->deficit});
            } else if (edge->from != edge->to) {
                node->unknown[side]++;
                node->unknown_xor ^= i;
            }
        }
    }
    return nodes;
}

static void queue_if_ready(struct solver *solver, uint32_t block) {
    struct node *node = &solver->nodes[block];
    if (node->unknown[IN] + node->unknown[OUT] != 1)
        return;
    node->next = PK_NONE;
    if (solver->first == PK_NONE)
        solver->first = block;
    else
        solver->nodes[solver->last].next = block;
    solver->last = block;
}

static void solve_last_edge(struct solver *solver, const struct node *at, struct pk_edge *edges) {
    uint32_t number = at->unknown_xor;
    struct pk_edge *edge = &edges[number];
    struct pk_wide value = pk_wide_subtract(at->flow[at->unknown[IN] ? OUT : IN],
                                            at->flow[at->unknown[IN] ? IN : OUT]);
    edge->count = clamp(value);
    edge->deficit = clamp(pk_wide_subtract((struct pk_wide){0}, value));
    edge->flags |= PK_EDGE_SOLVED;
    for (int side = IN; side <= OUT; side++) {
        uint32_t block = end_of(edge, side);
        if (block == PK_OUTSIDE)
            continue;
        solver->nodes[block].flow[side] = pk_wide_add(solver->nodes[block].flow[side], value);
        solver->nodes[block].unknown[side]--;
        solver->nodes[block].unknown_xor ^= number;
        queue_if_ready(solver, block);
    }
}

static uint64_t count_of(const struct node *node) {
    if (!node->unknown[IN])
        return clamp(node->flow[IN]);
    return node->edges[OUT] && !node->unknown[OUT] ? clamp(node->flow[OUT]) : PK_UNKNOWN;
}

static size_t conclude(struct pk_block_function *function, const struct node *nodes) {
    for (size_t i = 0; i < function->block_count; i++)
        function->counts[i] = count_of(&nodes[i]);
    size_t unsolved = 0;
    for (size_t i = 0; i < function->edge_count; i++) {
        const struct pk_edge *edge = &function->edges[i];
        unsolved += edge->count == PK_UNKNOWN;
        /* A loop on one block cancels out of its equation, so nothing determines it. */
        if (edge->count == PK_UNKNOWN && edge->from == edge->to && edge->to != PK_OUTSIDE)
            function->counts[edge->to] = PK_UNKNOWN;
        if (edge->from == PK_OUTSIDE && edge->to == 0)
            function->entry_count = edge->count;
    }
    return unsolved;
}

pk_error *pk_flow_solve(struct pk_arena *arena, struct pk_block_function *function,
                        size_t *unsolved) {
    PK_TRY_ALLOC(function->counts =
                     pk_arena_allocate(arena, function->block_count, sizeof *function->counts));
    function->frequencies = NULL;
    function->scale = function->block_count ? PK_SCALE_ABSOLUTE : PK_SCALE_NONE;
    struct solver solver = {tally(function), PK_NONE, PK_NONE};
    PK_TRY_ALLOC(solver.nodes);
    for (uint32_t i = 0; i < function->block_count; i++)
        queue_if_ready(&solver, i);
    while (solver.first != PK_NONE) {
        const struct node *node = &solver.nodes[solver.first];
        solver.first = node->next;
        if (node->unknown[IN] || node->unknown[OUT])
            solve_last_edge(&solver, node, function->edges);
    }
    *unsolved = conclude(function, solver.nodes);
    free(solver.nodes);
    return NULL;
}

bool pk_flow_has_exit(const struct pk_block_function *function) {
    for (size_t i = 0; i < function->edge_count; i++)
        if (function->edges[i].to == PK_OUTSIDE)
            return true;
    return false;
}

const struct pk_edge *pk_flow_first_negative(const struct pk_block_function *function) {
    for (size_t i = 0; i < function->edge_count; i++)
        if (function->edges[i].deficit && !(function->edges[i].flags & PK_EDGE_FAKE))
            return pk_flow_has_exit(function) ? &function->edges[i] : NULL;
    return NULL;
}

pk_error *pk_flow_each_imbalance(const struct pk_block_function *function,
                                 pk_imbalance_visit *visit, void *arg) {
    struct node *nodes = tally(function);
    PK_TRY_ALLOC(nodes);
    for (uint32_t i = 0; i < function->block_count; i++) {
        const struct node *node = &nodes[i];
        if (node->edges[IN] && node->edges[OUT] && !node->unknown[IN] && !node->unknown[OUT] &&
            (node->flow[IN].low != node->flow[OUT].low ||
             node->flow[IN].high != node->flow[OUT].high))
            visit(&(struct pk_flow_imbalance){i, clamp(node->flow[IN]), clamp(node->flow[OUT])},
                  arg);
    }
    free(nodes);
    return NULL;
}
