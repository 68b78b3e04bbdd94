/* One instrumented function as its text gives it, and the graph that follows from that. */
#ifndef PK_FORMATS_GRAPH_IR_FUNCTION_H
#define PK_FORMATS_GRAPH_IR_FUNCTION_H

#include "model/graph/graphs.h"

struct pk_ir_block {
    struct pk_graph_block kept; /* its edges and tokens are those of struct pk_ir_function */
    uint32_t edge_count, token_count;
    uint32_t counters[2], counter_count;
    bool may_be_split_edge; /* it only counts and jumps, and its name does not say otherwise */
    bool is_pad;            /* an exception lands here */
    bool suspends;          /* a coroutine; the compiler ignores the first edge */
};

struct pk_ir_site {
    struct pk_graph_site kept;
    uint32_t group; /* 0 for a select, else the kind of value plus 1 */
    uint32_t index; /* of a select's counter, or among the sites of the kind */
};

/* Blocks are in the order of the text. A block that leaves the function has no edge. */
struct pk_ir_function {
    struct pk_graph graph;  /* only its name, hash and place */
    uint64_t counter_total; /* with those of selects */
    PK_ARRAY(struct pk_ir_block) blocks;
    PK_ARRAY(struct pk_graph_edge) edges;
    PK_ARRAY(uint16_t) tokens;
    PK_ARRAY(struct pk_ir_site) sites;
    PK_ARRAY(struct pk_graph_call) calls;
};

/* Adds the function's graph. It changes the blocks and edges of `function`. */
pk_error *pk_ir_function_to_graph(struct pk_ir_function *function, struct pk_graphs *graphs);

#endif
