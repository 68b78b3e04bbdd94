/* Clang 22 clears the top four bits of front-end hashes, and expects that exactly when the indexed
 * version is 13 or later. Raw version 10 is the same for clang 19 to 22, so only the hashes can
 * tell which made a profile. */
#ifndef PK_MODEL_COUNTERS_HASH_EVIDENCE_H
#define PK_MODEL_COUNTERS_HASH_EVIDENCE_H

#include "model/profile.h"

struct pk_hash_evidence {
    size_t wide;    /* with a top bit set: not from clang 22 */
    size_t narrow;  /* digests without one, as 1 in 16 of an older clang's are */
    size_t twins;   /* wide hashes whose masked form has a record too: both compilers took part */
    bool from_rust; /* rustc's hashes are for llvm-cov alone, and use all 64 bits in any release */
};

/* Counts one hash as wide or narrow, and says whether it was either. */
bool pk_hash_evidence_note(struct pk_hash_evidence *evidence, uint64_t hash, bool from_raw);

/* All zero for an IR-level profile. */
struct pk_hash_evidence pk_hash_evidence_of(const pk_profile *profile);

/* What this indexed version tells clang to expect. */
enum pk_hash_generation pk_hash_generation_of(unsigned indexed_version);

/* The generations, oldest first, and their words in text and YAML, which end with NULL. */
extern const enum pk_hash_generation pk_hash_generations[];
extern const char *const pk_hash_generation_words[];
/* NULL for PK_HASHES_UNKNOWN. */
const char *pk_hash_generation_word(enum pk_hash_generation generation);

/* Clears the top bits of every hash, and merges the records that now meet. */
pk_error *pk_counters_mask_hashes(pk_profile *profile, const struct pk_merge_step *step);

#endif
