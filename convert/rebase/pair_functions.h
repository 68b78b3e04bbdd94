/* Finding the functions of an old build again in a new one: by name, and then those that were
 * renamed or moved by what is left of their names, by their callers and by their code. */
#ifndef PK_CONVERT_REBASE_PAIR_FUNCTIONS_H
#define PK_CONVERT_REBASE_PAIR_FUNCTIONS_H

#include "model/graph/graphs.h"

/* Functions are positions in the lists of graphs. */
struct pk_function_pairs {
    uint32_t *old_function; /* by new function, or PK_NONE. Copies of an inline one may share it */
    bool *is_uncertain;     /* another old function would have fitted as well */
    uint32_t *first_new;    /* by new name: its first function, or PK_NONE */
};

/* `records` are by old function, and NULL where there is none. */
pk_error *pk_pair_functions(const struct pk_graphs *from, const struct pk_graphs *onto,
                            const struct pk_record_data *const *records, struct pk_arena *arena,
                            struct pk_function_pairs *pairs);

#endif
