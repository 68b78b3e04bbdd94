/* A site is one place that is profiled. Most kinds have a fixed number of counters for each. The
 * two kinds that list values have one of three layouts, by release:
 *
 *     8, 9    value, count, total
 *     10      total, and four pairs of value and count
 *     11+     total, n, and n pairs
 *
 * From 10 on, a negative total says that a value once found the list full. */
#ifndef PK_MODEL_GCOV_SITES_H
#define PK_MODEL_GCOV_SITES_H

#include "model/gcov/gcov.h"

enum { PK_GCOV_MAX_PAIRS = 32, PK_GCOV_MAX_SITE = 2 + 2 * PK_GCOV_MAX_PAIRS };

/* A view into a record. */
struct pk_gcov_site {
    int64_t *total;
    int64_t *pairs; /* value, count, value, count... */
    size_t pair_count;
};

static inline bool pk_gcov_lists_values(unsigned kind) {
    return kind == PK_GCOV_TOPN || kind == PK_GCOV_INDIRECT_CALL;
}

static inline uint64_t pk_gcov_magnitude(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* GCC 10 adds four to a pair for each time that it sees the value. */
static inline int64_t pk_gcov_pair_unit(unsigned release) {
    return release / 100 == 10 ? 4 : 1;
}

/* Takes the site that starts at `*at`, of a checked record; false at the end. */
static inline bool pk_gcov_next_site(unsigned release, const struct pk_gcov_counters *counters,
                                     size_t *at, struct pk_gcov_site *site) {
    if (*at >= counters->count)
        return false;
    int64_t *start = counters->values + *at;
    if (release >= PK_GCC(11, 0))
        *site = (struct pk_gcov_site){start, start + 2, (size_t)start[1]};
    else if (release >= PK_GCC(10, 0))
        *site = (struct pk_gcov_site){start, start + 1, 4};
    else
        *site = (struct pk_gcov_site){start + 2, start, 1};
    *at += 2 * site->pair_count + (release >= PK_GCC(11, 0) ? 2 : 1);
    return true;
}

size_t pk_gcov_site_count(unsigned release, unsigned kind, const struct pk_gcov_counters *counters);
/* Whether two functions have as many sites of the kind. */
bool pk_gcov_same_sites(unsigned kind, unsigned release_a, const struct pk_gcov_function *a,
                        unsigned release_b, const struct pk_gcov_function *b);

/* The state of adding one unit to another. */
struct pk_gcov_sum {
    struct pk_arena *arena;
    unsigned release;
    int64_t weight; /* of the newer counters */
    bool saturated;
    PK_ARRAY(int64_t) scratch;
};

/* Both follow libgcov, so that the result is that of running the program again. */
void pk_gcov_scale_counters(struct pk_gcov_sum *sum, unsigned kind,
                            struct pk_gcov_counters *counters);
/* False without memory. */
bool pk_gcov_add_counters(struct pk_gcov_sum *sum, unsigned kind, struct pk_gcov_counters *older,
                          const struct pk_gcov_counters *newer);

#endif
