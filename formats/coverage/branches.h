/* The branches of one source file, added up over all functions and instances.
 *
 * A branch is listed where its text stands. One inside a macro is also listed at each use of the
 * macro, where it is known by the chain of uses that leads to it. */
#ifndef PK_FORMATS_COVERAGE_BRANCHES_H
#define PK_FORMATS_COVERAGE_BRANCHES_H

#include "formats/coverage/regions.h"
#include "support/id_index.h"
#include "support/sort.h"

/* It starts zeroed, and serves one file after another. */
struct pk_branch_counter {
    PK_ARRAY(struct pk_branch_site) sites;
    struct pk_id_index index; /* by parent and position */
    PK_ARRAY(uint32_t) site_of_view;
    PK_ARRAY(uint32_t) path;
    PK_ARRAY(struct pk_keyed) order;
};

/* These give false when memory runs out. */
bool pk_branch_counter_add_view(struct pk_branch_counter *counter,
                                const struct pk_source_view *view);
/* Adds the branches in the macros that a function of this file uses. */
bool pk_branch_counter_add_macros(struct pk_branch_counter *counter,
                                  const struct pk_function_regions *function);

/* `counts` are those of the true and the false outcome. */
typedef void pk_branch_visit(uint32_t line, const uint64_t counts[2], void *arg);
/* Visits the branches in the order of the text, and empties the counter. */
bool pk_branch_counter_finish(struct pk_branch_counter *counter, pk_branch_visit *visit, void *arg);
void pk_branch_counter_release(struct pk_branch_counter *counter);

#endif
