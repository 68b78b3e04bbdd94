/* How alike two profiles of one kind are. Shares and similarities run from 0 to 1, and are those of
 * `llvm-profdata overlap`. The comparison is of a test profile against a base profile. */
#ifndef PROFKIT_OVERLAP_H
#define PROFKIT_OVERLAP_H

#include <profkit/counters.h>

/* One family of counts: the edge counters, or the values of one kind. */
struct pk_count_shares {
    double base_sum;
    double test_sum;
    double common;     /* the sum, over all counts, of the smaller of their two shares */
    double mismatched; /* the share of `test_sum` in functions with another hash or shape */
    double test_only;  /* and that in functions which the base lacks */
};

struct pk_counter_shares {
    struct pk_count_shares edges;
    struct pk_count_shares values[PK_VALUE_KIND_COUNT];
};

/* `matched`, `mismatched` and `test_only` count records of the test profile. */
struct pk_counter_overlap {
    size_t matched;
    size_t mismatched;
    size_t test_only;
    struct pk_counter_shares shares;
};

/* A function that ran in the test profile and has a match. Its shares are of its own sums. */
struct pk_counter_pair {
    size_t base_record;
    size_t test_record;
    uint64_t test_max;
    struct pk_counter_shares shares;
};

/* Amounts on two sides, summed over items that may be missing from one. */
struct pk_tally {
    uint64_t base;
    uint64_t test;
    uint64_t both;   /* the smaller amount of each item */
    uint64_t either; /* the larger */
    uint64_t base_only;
    uint64_t test_only;
};

/* A block is a line of a function or of one inlined copy. A function is hot if a block of it is. */
struct pk_sample_overlap {
    double similarity;
    struct pk_tally samples;
    struct pk_tally functions;
    struct pk_tally hot_functions;
    struct pk_tally hot_blocks;
};

/* A record of the test profile. */
struct pk_sample_pair {
    size_t test_record;
    bool matched;
    uint64_t test_max;
    double similarity;
    struct pk_tally samples;
};

/* The caller's own hot threshold. Zeroed, it is the summary's count at PK_HOT_CUTOFF. */
struct pk_hot_choice {
    unsigned cutoff; /* per million */
    bool has_count;
    uint64_t count;
};

struct pk_overlap_options {
    size_t size;
    bool context_sensitive; /* compare the records of -fcs-profile-generate, and not the others */
    struct pk_hot_choice hot;
    /* Both visitors are optional. They are called in the order of the test profile's records, and
     * `pair` is valid only during the call. */
    void (*visit_counters)(const struct pk_counter_pair *pair, void *arg);
    void (*visit_samples)(const struct pk_sample_pair *pair, void *arg);
    void *arg;
};

PK_API PK_MUST_CHECK pk_error *pk_overlap_counters(const pk_profile *base, const pk_profile *test,
                                                   const struct pk_overlap_options *options,
                                                   struct pk_counter_overlap *out);
/* Refuses a pair of which only one has contexts, or only one has probes. */
PK_API PK_MUST_CHECK pk_error *pk_overlap_samples(const pk_profile *base, const pk_profile *test,
                                                  const struct pk_overlap_options *options,
                                                  struct pk_sample_overlap *out);

#endif
