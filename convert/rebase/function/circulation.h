/* Changing guessed counts as cheaply as possible until they conserve flow. */
#ifndef PK_CONVERT_REBASE_FUNCTION_CIRCULATION_H
#define PK_CONVERT_REBASE_FUNCTION_CIRCULATION_H

#include "support/arena.h"
#include "support/error.h"

struct pk_flow_arc {
    uint32_t from, to;
    uint32_t raise_cost, lower_cost; /* for each unit; below 2^20 */
    int64_t guess;                   /* not negative; all together are below 2^62 */
    int64_t flow;                    /* the result */
};

/* Every vertex must be reachable from every other. Past a fixed amount of work, what is still out
 * of balance goes along a tree around `hub`, which is quick but not the cheapest. */
pk_error *pk_circulate(struct pk_flow_arc *arcs, size_t arc_count, size_t vertex_count,
                       uint32_t hub, struct pk_arena *arena);

#endif
