/* Looking each function of a profile up in a build, as the compiler will, and for those that are
 * lost, finding out why. */
#ifndef PK_VALIDATE_BUILD_MATCHING_H
#define PK_VALIDATE_BUILD_MATCHING_H

#include "validate/build/build.h"

enum pk_fate {
    PK_GONE,
    PK_APPLIES,
    PK_UNSEEN,  /* it was not found, but the build cannot tell that it is gone */
    PK_STALE,   /* the build has it with another hash, and perhaps another name */
    PK_RENAMED, /* the build has it with the same hash, under a like name */
    PK_TOO_WIDE /* its hash would match if it were masked */
};

struct pk_claim {
    pk_name_id name;
    uint32_t counter_count;
    uint64_t hash;
    uint64_t weight;
    enum pk_fate fate;
    uint32_t partner; /* in the build's list; PK_NONE if none is known */
    bool is_certain;  /* no other function could be the partner */
};

struct pk_matching {
    const struct pk_subject *subject;
    const struct pk_program_records *build;
    bool has_hashes;
    PK_ARRAY(struct pk_claim) claims;
    uint64_t total;    /* the weight of the claims */
    size_t mismatched; /* see pk_build_fit */
    /* The two share no function but `main`, and the build lacks one that is not static. */
    bool is_unrelated;

    /* For each name of the build, its first function; for each function, its state. */
    uint32_t *first_function;
    bool *name_is_claimed;
    uint8_t *states;
    struct pk_id_index functions; /* by name and hash: all but the first of each name */
    struct pk_sink spelling;
};

/* The caller sets `subject`, and releases the matching even after a failure. */
pk_error *pk_match_build(struct pk_matching *matching);
/* Reports the functions that seem gone but may not be, and changes their fate. */
void pk_report_unseen(struct pk_matching *matching, struct pk_build_fit *fit);
void pk_matching_release(struct pk_matching *matching);

#endif
