/* A function's graph with some of its callees inlined. Code that moved between a caller and a
 * callee, by an edit or by the compiler's early inlining, can then be matched as if it had not. */
#ifndef PK_CONVERT_REBASE_INLINING_H
#define PK_CONVERT_REBASE_INLINING_H

#include "convert/rebase/function/cfg.h"

/* The function itself, which is part 0, or one inlined copy of a callee. */
struct pk_inlined_part {
    const struct pk_graph *graph;
    uint32_t function;
    uint32_t caller, call; /* the part and the call that it replaces */
    uint32_t depth;
    uint32_t *callees;                /* by call: a part, or PK_NONE where the call stays */
    uint32_t *blocks, *edges, *sites; /* their numbers in the whole graph */
};

/* A callee's entry and return have no edges in the whole graph, so theirs are PK_NONE. */
struct pk_inlined {
    struct pk_graph graph; /* every edge has the counter of its own number */
    struct pk_inlined_part *parts;
    uint32_t part_count;
};

/* Gives the function to inline for a callee, or PK_NONE. */
typedef uint32_t pk_inline_choice(const void *arg, pk_name_id callee);

/* Inlines the chosen callees, and theirs in turn, within limits of size and depth. `choose` may be
 * NULL. */
pk_error *pk_inline_calls(const struct pk_graphs *graphs, uint32_t function,
                          pk_inline_choice *choose, const void *arg, struct pk_arena *arena,
                          struct pk_inlined *inlined);

/* Makes the record of the whole graph from `records`, which are by function. Each copy of a callee
 * has the share of its counts that the call accounts for, which `shares` receives by part. */
pk_error *pk_inlined_record(const struct pk_inlined *inlined,
                            const struct pk_record_data *const *records, struct pk_arena *arena,
                            struct pk_record_data *record, double *shares);

#endif
