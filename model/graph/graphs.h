/* The control-flow graphs that IR-level PGO instruments, for the functions of one build. They hold
 * no counts, so they serve every profile of that build. Blocks have the compiler's own numbers, in
 * which the entry is 0, and the blocks that it adds to count critical edges are left out. */
#ifndef PK_MODEL_GRAPH_GRAPHS_H
#define PK_MODEL_GRAPH_GRAPHS_H

#include "model/profile.h"
#include <profkit/rebase.h>

/* In place of the number of an edge's counter. */
#define PK_GRAPH_ON_TREE PK_NONE
#define PK_GRAPH_NEVER (PK_NONE - 1) /* the compiler could not count it, and takes it as 0 */

/* The counter flags that follow from how a build is compiled. */
enum { PK_GRAPH_FLAGS = PK_IR_LEVEL | PK_ENTRY_FIRST | PK_LOOP_ENTRIES };
/* A fingerprint keeps only its smallest tokens, which bounds the cost of comparing two. */
enum { PK_MAX_BLOCK_TOKENS = 96 };

struct pk_graph_edge {
    uint32_t from, to; /* blocks, or PK_OUTSIDE */
    uint32_t counter;
    uint32_t label; /* a hash of a switch's case value; else 0 */
};

/* Hashes of the computation behind a value, four and two instructions deep. They are equal for a
 * condition and its negation, except that bit 0 differs. */
struct pk_expression {
    uint32_t deep, shallow;
};

/* How a block ends. The numbers are those in a graph file. */
enum pk_terminator {
    PK_ENDS_IN_JUMP,
    PK_ENDS_IN_BRANCH, /* the first edge is taken if the condition holds */
    PK_ENDS_IN_SWITCH, /* the first edge is the default */
    PK_ENDS_IN_INVOKE, /* the second edge unwinds */
    PK_ENDS_IN_OTHER_CHOICE,
    PK_ENDS_IN_RETURN,
    PK_ENDS_ABNORMALLY, /* it throws, or calls something that does not return */
    PK_TERMINATOR_COUNT
};

/* Whether a block that ends in this way can have so many successors within its function. */
static inline bool pk_terminator_allows(unsigned terminator, uint64_t successors) {
    if (terminator == PK_ENDS_IN_BRANCH || terminator == PK_ENDS_IN_INVOKE)
        return successors == 2;
    if (terminator == PK_ENDS_IN_RETURN || terminator == PK_ENDS_ABNORMALLY)
        return successors == 0;
    return terminator == PK_ENDS_IN_JUMP ? successors == 1
                                         : successors && terminator < PK_TERMINATOR_COUNT;
}

struct pk_graph_block {
    uint32_t first_edge, first_token; /* they end where those of the next block start */
    uint32_t line;                    /* in the function's file, or 0 */
    struct pk_expression condition;   /* of a branch or switch */
    uint8_t terminator;
    uint8_t expected; /* 1 or 2: the source says that this edge of a branch is likely; else 0 */
};

/* A select or a value site. */
struct pk_graph_site {
    uint32_t block;
    struct pk_expression value;
};

struct pk_graph_call {
    uint32_t block;
    pk_name_id callee; /* as a profile names it */
};

struct pk_graph {
    pk_name_id name; /* as a profile has it */
    uint64_t hash;
    uint32_t block_count, edge_count;
    uint32_t counter_count; /* of edges; a record's further counters are those of selects */
    struct pk_graph_edge *edges;

    /* A dump of raw counts has none of the rest, and `blocks` is NULL. Otherwise edge 0 is the
     * entry, the others are ordered by block, every block has at least one, and a sentinel block
     * marks the end of the edges and tokens. */
    struct pk_graph_block *blocks;
    uint16_t *tokens; /* each block's fingerprint: sorted hashes of what its instructions do */
    struct pk_graph_site *sites; /* the selects, then the value sites in a record's order */
    struct pk_graph_call *calls; /* the direct ones */
    uint32_t select_count, call_count;
    uint32_t site_counts[PK_VALUE_KIND_COUNT];
    pk_name_id file; /* PK_NONE without debug information */
    uint32_t line;
};

/* Starts zeroed. */
struct pk_graphs {
    PK_ARRAY(struct pk_graph) list; /* in the order of the build */
    struct pk_id_index index;
    struct pk_names names;
    struct pk_arena arena;
    const char *origin;   /* the file that it was read from; may be NULL */
    const char *compiler; /* as it names itself; may be NULL */
    unsigned raw_version; /* of the profiles that the build writes; 0 if it is not known */
    unsigned flags;       /* of PK_GRAPH_FLAGS, if `raw_version` is known */
};

static inline size_t pk_graph_value_site_count(const struct pk_graph *graph) {
    size_t count = 0;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        count += graph->site_counts[kind];
    return count;
}

static inline size_t pk_graph_site_count(const struct pk_graph *graph) {
    return graph->select_count + pk_graph_value_site_count(graph);
}

static inline size_t pk_graph_token_count(const struct pk_graph *graph) {
    return graph->blocks[graph->block_count].first_token;
}

/* For messages; never NULL. */
static inline const char *pk_graphs_origin(const struct pk_graphs *graphs) {
    return graphs->origin ? graphs->origin : "the graph file";
}

void pk_sort_tokens(uint16_t *tokens, size_t count);
/* How many tokens two sorted lists have in common. */
size_t pk_shared_tokens(const uint16_t *a, size_t a_count, const uint16_t *b, size_t b_count);

/* NULL if there is none. */
const struct pk_graph *pk_graphs_find_id(const struct pk_graphs *graphs, pk_name_id name,
                                         uint64_t hash);
const struct pk_graph *pk_graphs_find(const struct pk_graphs *graphs, struct pk_span name,
                                      uint64_t hash);
/* Adds a graph whose arrays are in the arena. Of those with one name and hash, the first stays. */
pk_error *pk_graphs_adopt(struct pk_graphs *graphs, const struct pk_graph *graph);
/* Records how a part of the build was compiled, and refuses a part that was compiled otherwise. */
pk_error *pk_graphs_note_compiler(struct pk_graphs *graphs, struct pk_span compiler,
                                  unsigned raw_version, unsigned flags);
/* Adds copies of the graphs of `from`, which all have blocks. */
pk_error *pk_graphs_merge(struct pk_graphs *into, const struct pk_graphs *from);
void pk_graphs_release(struct pk_graphs *graphs);

/* Sets `counter_count`. `*is_sound` says that the edges have each counter below it just once. */
pk_error *pk_graph_count_counters(struct pk_graph *graph, bool *is_sound);

/* Refuses a profile whose counters are not counts of IR edges. */
pk_error *pk_graph_check_profile(const pk_profile *profile);
/* Refuses a profile from a compiler that places counters otherwise, where both are known. */
pk_error *pk_graphs_check_compiler(const struct pk_graphs *graphs, const pk_profile *profile);
/* Solves a record that is no pseudo count, into arrays in `arena`. Too few counters are
 * PK_ERROR_INCOMPATIBLE. pk_flow_first_negative finds what the compiler silently takes as 0. */
pk_error *pk_graph_solve(const struct pk_graph *graph, const struct pk_record_data *record,
                         struct pk_arena *arena, struct pk_block_function *function);

#endif
