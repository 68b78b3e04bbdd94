/* A body is one estimate of a new function's counts: for the calls from one place where it was
 * inlined for matching, or for all its other calls. A function's record is the sum of its bodies.
 */
#ifndef PK_CONVERT_REBASE_BODIES_H
#define PK_CONVERT_REBASE_BODIES_H

#include "convert/rebase/function/function.h"
#include "convert/rebase/inlining.h"

/* The sum of the block counts of a part, and how much of that the other build has too. */
struct pk_part_weight {
    double all, kept;
};

/* `cfg` is that of the whole graph, and `partners` leads from its nodes to those of `other`. */
struct pk_part_weight pk_weigh_part(const struct pk_inlined_part *part, const struct pk_cfg *cfg,
                                    const struct pk_cfg *other, const uint32_t *partners);

struct pk_body {
    const struct pk_graph *graph;
    uint64_t *edges, *runs; /* the counts of edges and of blocks */
    uint64_t *selects;      /* how often each was true */
    struct pk_site *sites;  /* in a record's order */
    bool *is_counted;       /* by call: it adds to the calls of its callee */
    struct pk_part_weight weight;
    double factor;           /* by which it is scaled in the sum */
    struct pk_body *next;    /* of the same function */
    struct pk_body *inlined; /* the next one that is inlined in the same function */
};

/* Takes the counts of one part out of those of the whole graph. */
pk_error *pk_body_of_part(const struct pk_inlined *inlined, uint32_t part,
                          const struct pk_carried_function *carried, struct pk_arena *arena,
                          struct pk_body **body);

/* Sums a list of bodies. With `is_balanced` it is one body that conserves flow as it is. */
pk_error *pk_sum_bodies(const struct pk_body *first, bool is_balanced, struct pk_arena *scratch,
                        struct pk_arena *arena, struct pk_record_data *record);

/* Whether its counts say more about how long a loop runs than about how often it is called, as in
 * an interpreter. Such counts do not follow the calls. */
bool pk_body_is_mostly_loop(const struct pk_body *body);
/* How often it is entered other than by its own calls. */
double pk_body_outside_entries(const struct pk_body *body);

#endif
