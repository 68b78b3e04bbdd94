/* Carrying the record of one function to its new graph. */
#ifndef PK_CONVERT_REBASE_FUNCTION_FUNCTION_H
#define PK_CONVERT_REBASE_FUNCTION_FUNCTION_H

#include "convert/rebase/function/estimate.h"

struct pk_function_job {
    const struct pk_graph *old, *new;    /* `old` is NULL for a new function */
    const struct pk_record_data *record; /* that fits `old`, and has real counts */
    uint64_t entry_count;                /* of a new function */
    struct pk_evidence evidence;         /* but for `in_function` */
    struct pk_token_table *tokens;
};

/* Its arrays are in the arena. Carried call targets still have their old names. */
struct pk_carried_function {
    struct pk_record_data record;
    struct pk_cfg cfg;                   /* with the new counts */
    struct pk_cfg old;                   /* without nodes for a new function */
    const uint32_t *old_node, *new_node; /* as in pk_block_match */
    bool is_exact;
    double kept_share;    /* of the old block counts */
    double guessed_share; /* of the new ones */
};

pk_error *pk_carry_function(const struct pk_function_job *job, struct pk_arena *arena,
                            struct pk_carried_function *carried);

/* A record that fits the graph, with zero counts and empty sites. */
pk_error *pk_empty_record(const struct pk_graph *graph, struct pk_arena *arena,
                          struct pk_record_data *record);
void pk_fill_counters(const struct pk_cfg *cfg, struct pk_record_data *record);
/* Whether a record of one fits the other as it is: code and counters are the same. */
bool pk_graphs_are_identical(const struct pk_graph *a, const struct pk_graph *b);

/* Fills in the selects and value sites, once the blocks have their counts. `old` may be NULL.
 * `*is_complete` says that each that can have run has its own partner. */
pk_error *pk_carry_sites(const struct pk_block_match *match, const struct pk_record_data *old,
                         const struct pk_evidence *evidence, struct pk_arena *arena,
                         struct pk_record_data *record, bool *is_complete);

/* A copy in the arena. Values whose counts come to 0 are left out. */
pk_error *pk_scale_values(const struct pk_site *from, double factor, struct pk_arena *arena,
                          struct pk_site *site);

static inline uint64_t pk_scaled_count(uint64_t count, double factor) {
    return factor == 1 ? count : PK_MIN(pk_nearest_count((double)count * factor), PK_COUNTER_CAP);
}

static inline double pk_count_ratio(uint64_t runs, uint64_t old_runs) {
    return runs == old_runs ? 1 : old_runs ? (double)runs / (double)old_runs : 0;
}

#endif
