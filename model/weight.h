/* What a function weighs: the counts in its own code, wherever that code was inlined. Executions
 * that a profile holds twice count once. Those are context-sensitive counters beside ordinary ones,
 * and inlinees that are merged into their function's own record too. */
#ifndef PK_MODEL_WEIGHT_H
#define PK_MODEL_WEIGHT_H

#include "model/kind.h"

/* Sums saturate. Pseudo counts and estimated frequencies weigh nothing. */
struct pk_weight {
    uint64_t total;
    uint64_t max;     /* of context-sensitive counters too, since compilers act on them */
    uint64_t inlined; /* the part of `total` that lies in the records of other functions */
};

static inline void pk_weight_add(struct pk_weight *sum, struct pk_weight more) {
    sum->total = pk_saturating_add(sum->total, more.total);
    sum->max = PK_MAX(sum->max, more.max);
    sum->inlined = pk_saturating_add(sum->inlined, more.inlined);
}

struct pk_weights {
    struct pk_weight *by_name; /* the caller frees it, even after a failure */
    size_t functions;          /* the names that have a record */
    uint64_t total;
    unsigned part; /* the kind that was weighed: the one that `show` shows */
};

pk_error *pk_weigh(const pk_profile *profile, struct pk_weights *out);

#endif
