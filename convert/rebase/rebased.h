/* The result of a rebase, which each kind of profile fills in its own way. */
#ifndef PK_CONVERT_REBASE_REBASED_H
#define PK_CONVERT_REBASE_REBASED_H

#include "model/profile.h"
#include <profkit/rebase.h>

struct pk_rebased {
    pk_profile *profile;
    struct pk_rebase_totals totals;
    PK_ARRAY(struct pk_rebased_function) functions; /* those with guessed or dropped weight */
    struct pk_arena arena;
};

/* Adds a function to the totals, and to the list if it is worth retraining. Copies its strings. */
pk_error *pk_rebased_add(pk_rebased *rebased, struct pk_rebased_function function);

static inline uint64_t pk_doubtful_weight(const uint64_t weights[PK_CARRIED_COUNT]) {
    return pk_saturating_add(weights[PK_CARRIED_GUESSED], weights[PK_CARRIED_DROPPED]);
}

static inline double pk_rebased_weight(const struct pk_rebase_totals *totals) {
    double sum = 0;
    for (unsigned way = 0; way < PK_CARRIED_COUNT; way++)
        sum += (double)totals->weights[way];
    return sum;
}

/* Sets `rebased->profile`, and adds every function. rebase.c has a row for each kind. */
typedef pk_error *pk_rebaser(const pk_profile *profile, const struct pk_rebase_options *options,
                             pk_rebased *rebased);

pk_rebaser pk_rebase_counters, pk_rebase_gcov;

#endif
