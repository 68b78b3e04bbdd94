/* Counts for a function whose graph has changed. */
#ifndef PK_CONVERT_REBASE_FUNCTION_ESTIMATE_H
#define PK_CONVERT_REBASE_FUNCTION_ESTIMATE_H

#include "convert/rebase/function/match_blocks.h"
#include "convert/rebase/function/precedents.h"

/* What is known besides the match. */
struct pk_evidence {
    const pk_precedents *in_function, *in_program;
    /* By the new build's names: how often that function was entered, or PK_UNKNOWN. */
    const uint64_t *entry_counts;
    const pk_name_id *new_names;  /* of the old functions, by old name; or PK_NONE */
    const struct pk_names *names; /* of the new build */
};

/* Gives the match's new graph counts that conserve flow. It has its entry count already. */
pk_error *pk_estimate_counts(const struct pk_block_match *match, const struct pk_evidence *evidence,
                             struct pk_arena *arena);

/* Changes the counts that a graph has as little as possible until they conserve flow. */
pk_error *pk_conserve_flow(struct pk_cfg *cfg, struct pk_arena *arena);

#endif
