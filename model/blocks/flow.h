/* What flows into a block flows out of it. Compilers rely on this to count only the edges off a
 * spanning tree. No such rule holds for PK_OUTSIDE. Time and memory are linear in the graph, and
 * the arithmetic is 128 bits wide, which no sum of 2^32 counts can overflow. */
#ifndef PK_MODEL_BLOCKS_FLOW_H
#define PK_MODEL_BLOCKS_FLOW_H

#include "model/blocks/blocks.h"

/* Fills in each unknown edge that the known ones determine, and marks it PK_EDGE_SOLVED. Then sets
 * the entry count and absolute block counts, in `arena`; what does not follow stays unknown.
 * `unsolved` receives the number of edges that are still unknown. */
pk_error *pk_flow_solve(struct pk_arena *arena, struct pk_block_function *function,
                        size_t *unsolved);

/* Without an edge to the outside a function cannot balance: one block is off by the entry count,
 * and so may be the solved edges near it. */
bool pk_flow_has_exit(const struct pk_block_function *function);

/* The first edge that solved to less than zero and should not have, or NULL. Counters that satisfy
 * no flow come from threads, longjmp, exit or another compiler's spanning tree. */
const struct pk_edge *pk_flow_first_negative(const struct pk_block_function *function);

struct pk_flow_imbalance {
    uint32_t block; /* a position */
    uint64_t inflow, outflow;
};
typedef void pk_imbalance_visit(const struct pk_flow_imbalance *imbalance, void *arg);
/* Visits each block whose edges are all known, lead both in and out, and do not balance. Solved
 * edges balance by construction, so this finds something only where more edges were measured. */
pk_error *pk_flow_each_imbalance(const struct pk_block_function *function,
                                 pk_imbalance_visit *visit, void *arg);

#endif
