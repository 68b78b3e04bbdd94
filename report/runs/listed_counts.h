/* The counts of a profile of any kind, under keys that are the same in every run of one program. */
#ifndef PK_REPORT_RUNS_LISTED_COUNTS_H
#define PK_REPORT_RUNS_LISTED_COUNTS_H

#include "formats/coverage/covmap.h"
#include "model/graph/graphs.h"

/* What says which code a record's counters stand for. Starts zeroed. */
struct pk_code_layout {
    pk_graphs *graphs; /* may be NULL */
    struct pk_covmap covmap;
    struct pk_id_index mappings; /* by name and hash */
};

/* `binary` may be NULL. Release the layout even after a failure. */
pk_error *pk_code_layout_read(struct pk_code_layout *layout, struct pk_strings graphs,
                              const char *binary);
void pk_code_layout_release(struct pk_code_layout *layout);

static inline bool pk_code_layout_is_known(const struct pk_code_layout *layout) {
    return layout->graphs || layout->covmap.functions.count;
}

struct pk_listed_count {
    uint64_t key;
    uint64_t function; /* as in pk_training */
    double count;
};

typedef PK_ARRAY(struct pk_listed_count) pk_count_list;

/* Counter N of a record has this key plus N. */
static inline uint64_t pk_first_counter_key(uint64_t guid, uint64_t hash) {
    return pk_mix(pk_mix(guid, hash), 0);
}

/* Adds those above 0. Where the layout describes a record, its counters get no function, and the
 * blocks or regions that ran follow with a count of 0. The profile's names have their GUIDs. */
pk_error *pk_list_counts(const pk_profile *profile, const struct pk_code_layout *layout,
                         pk_count_list *list);

#endif
