/* The old and the new build, and how their functions and names correspond. */
#ifndef PK_CONVERT_REBASE_BUILDS_H
#define PK_CONVERT_REBASE_BUILDS_H

#include "convert/rebase/pair_functions.h"

struct pk_linked_builds {
    const struct pk_graphs *from, *onto;
    const struct pk_record_data *const *records; /* by old function; NULL where there is none */
    struct pk_function_pairs pairs;
    pk_name_id *old_names, *new_names; /* by the name on the other side, or PK_NONE */
    uint32_t *old_with_counts;         /* by old name: such a function, or PK_NONE */
    bool *has_run;                     /* by new name: in the old build */
};

/* `from`, `onto` and `records` are set already. */
pk_error *pk_link_builds(struct pk_linked_builds *builds, struct pk_arena *arena);

static inline bool pk_record_has_counts(const struct pk_record_data *record) {
    return record && !pk_record_is_pseudo(record) && !pk_record_never_ran(record);
}

/* These give NULL for a new function without a partner. */
static inline const struct pk_record_data *pk_old_record(const struct pk_linked_builds *builds,
                                                         size_t function) {
    uint32_t old = builds->pairs.old_function[function];
    return old == PK_NONE ? NULL : builds->records[old];
}

static inline const struct pk_graph *pk_old_graph(const struct pk_linked_builds *builds,
                                                  size_t function) {
    uint32_t old = builds->pairs.old_function[function];
    return old == PK_NONE ? NULL : &builds->from->list.items[old];
}

/* Whether the new build defines a function of this name, which is new or never ran. */
static inline bool pk_lacks_counts(const struct pk_linked_builds *builds, pk_name_id name) {
    return builds->pairs.first_new[name] != PK_NONE && !builds->has_run[name];
}

#endif
