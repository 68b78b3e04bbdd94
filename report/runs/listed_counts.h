/* The counts of a profile of any kind, under keys that are the same in every run of one program. */
#ifndef PK_REPORT_RUNS_LISTED_COUNTS_H
#define PK_REPORT_RUNS_LISTED_COUNTS_H

#include "model/graph/graphs.h"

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

/* Adds those above 0. A record that `graphs`, which may be NULL, describes is listed by blocks.
 * The names of the profile have their GUIDs. */
pk_error *pk_list_counts(const pk_profile *profile, const struct pk_graphs *graphs,
                         pk_count_list *list);

#endif
