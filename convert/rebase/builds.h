/* The old and the new build, and how their functions and names correspond. */
#ifndef PK_CONVERT_REBASE_BUILDS_H
#define PK_CONVERT_REBASE_BUILDS_H

#include "model/graph/graphs.h"

/* Functions are positions in the lists of graphs. */
struct pk_linked_builds {
    const struct pk_graphs *from, *onto;
    const struct pk_record_data *const *records; /* by old function; NULL where there is none */
    uint32_t *old_function; /* by new function, or PK_NONE. Copies of an inline one may share it */
    bool *is_uncertain;     /* another old function would have fitted as well */
    uint32_t *first_new;    /* by new name: its first function, or PK_NONE */
    pk_name_id *old_names, *new_names; /* by the name on the other side, or PK_NONE */
    uint32_t *old_with_counts;         /* by old name: such a function, or PK_NONE */
    bool *has_run;                     /* by new name: in the old build */
};

/* `from`, `onto` and `records` are set already. */
pk_error *pk_link_builds(struct pk_linked_builds *builds, struct pk_arena *arena);
/* Its first step, which sets `old_function`, `is_uncertain` and `first_new`. */
pk_error *pk_pair_functions(struct pk_linked_builds *builds, struct pk_arena *arena);

static inline bool pk_record_has_counts(const struct pk_record_data *record) {
    return record && !pk_record_is_pseudo(record) && !pk_record_never_ran(record);
}

/* These give NULL for a new function without a partner. */
static inline const struct pk_record_data *pk_old_record(const struct pk_linked_builds *builds,
                                                         size_t function) {
    uint32_t old = builds->old_function[function];
    return old == PK_NONE ? NULL : builds->records[old];
}

static inline const struct pk_graph *pk_old_graph(const struct pk_linked_builds *builds,
                                                  size_t function) {
    uint32_t old = builds->old_function[function];
    return old == PK_NONE ? NULL : &builds->from->list.items[old];
}

/* Whether the new build defines a function of this name, which is new or never ran. */
static inline bool pk_lacks_counts(const struct pk_linked_builds *builds, pk_name_id name) {
    return builds->first_new[name] != PK_NONE && !builds->has_run[name];
}

#endif
