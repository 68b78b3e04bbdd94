/* Pairing the functions of two profiles, or of a profile and a build, whose names have changed with
 * the build though their source has not. */
#ifndef PK_MODEL_NAMES_PAIRING_H
#define PK_MODEL_NAMES_PAIRING_H

#include "model/names/identity.h"
#include "support/diag.h"

struct pk_unmatched {
    struct pk_span name;
    uint64_t key;     /* at PK_SAME_ACROSS_BUILDS, mixed with whatever else has to agree */
    uint32_t id;      /* the caller's */
    uint32_t partner; /* the id of the likeliest function on the other side, or PK_NONE */
    bool is_certain;  /* each is the other's one best match */
};

typedef PK_ARRAY(struct pk_unmatched) pk_unmatched_list;

/* Finds partners for `ours` among those of `theirs` that have the same key. */
pk_error *pk_pair_unmatched(pk_unmatched_list *ours, const pk_unmatched_list *theirs);

/* The key at `level` of each name; the caller frees them. NULL without memory. */
uint64_t *pk_function_keys(const struct pk_names *names, enum pk_identity level);
/* Changes such keys of two tables with GUIDs, so that they are equal for the same function. Those
 * that the other side lacks are paired across builds. Functions that cannot then be told apart, as
 * the instances of a Rust generic cannot, share one key. */
pk_error *pk_pair_keys(const struct pk_names *const names[2], uint64_t *const keys[2]);

#endif
