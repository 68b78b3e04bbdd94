/* What clang prints under -fprofile-use -mllvm -pgo-view-raw-counts=text: the graph of each
 * function, and which edges have the counters. The printed counts are not read, so one dump serves
 * every profile of a build. A block's id is its Index minus one, which makes the entry block 0. */
#ifndef PK_FORMATS_BLOCK_GRAPH_DUMP_H
#define PK_FORMATS_BLOCK_GRAPH_DUMP_H

#include "model/profile.h"

struct pk_graph_edge {
    uint32_t from, to; /* block ids, or PK_OUTSIDE */
    enum {
        PK_GRAPH_ON_TREE,
        PK_GRAPH_COUNTED, /* by the next counter */
        PK_GRAPH_NEVER,   /* the compiler could not count it, and takes it as 0 */
    } role;
};

struct pk_graph {
    pk_name_id name; /* as the profile has it, in the dump's `names` */
    uint64_t hash;
    uint32_t block_count, edge_count;
    uint32_t counter_count; /* of edges; a record's further counters are those of selects */
    struct pk_graph_edge *edges;
};

/* Starts zeroed. */
struct pk_graph_dump {
    PK_ARRAY(struct pk_graph) graphs;
    struct pk_id_index index;
    struct pk_names names;
    struct pk_arena arena;
};

/* These add to `dump`. Of graphs with one name and hash, the first stays. */
pk_error *pk_graph_dump_parse(struct pk_graph_dump *dump, struct pk_span text);
/* Refuses files that hold no graph between them. */
pk_error *pk_graph_dump_read(struct pk_graph_dump *dump, struct pk_strings paths);
void pk_graph_dump_release(struct pk_graph_dump *dump);

/* NULL if there is none. */
const struct pk_graph *pk_graph_dump_find(const struct pk_graph_dump *dump, struct pk_span name,
                                          uint64_t hash);

/* Refuses a profile whose counters are not counts of IR edges. */
pk_error *pk_graph_check_profile(const pk_profile *profile);
/* Solves a record that is no pseudo count, into arrays in `arena`. Too few counters are
 * PK_ERROR_INCOMPATIBLE. pk_flow_first_negative finds what the compiler silently takes as 0. */
pk_error *pk_graph_solve(const struct pk_graph *graph, const struct pk_record_data *record,
                         struct pk_arena *arena, struct pk_block_function *function);

#endif
