/* The fast path: runs of one binary share a plan, and their counters are summed as flat arrays.
 * This adds only the cache and the running sums to formats/instr/raw/raw.h.
 *
 * An input is parsed, committed and summed, and always closed. Only commits, which change the
 * profile, have to take turns. */
#ifndef PK_CONVERT_MERGE_RAW_H
#define PK_CONVERT_MERGE_RAW_H

#include "formats/instr/raw/raw.h"

#include <pthread.h>

struct pk_plan_cache {
    pthread_mutex_t lock;
    PK_ARRAY(struct pk_cached_plan *) entries;
    struct pk_id_index signatures; /* of all plans so far, also those that have left */
    size_t footprint;
    uint64_t clock;
    bool reuse;
    bool has_repeats; /* some program has come twice */
    bool was_crowded; /* with programs that had come once */
    struct pk_raw_planning planning;
};

/* Starts zeroed, and can be used for one file after another. */
struct pk_raw_input {
    struct pk_raw_file file;
    PK_ARRAY(struct pk_raw_share) shares; /* for each run */
};

void pk_plan_cache_init(struct pk_plan_cache *cache, bool reuse);
/* Adds the sums to the profile, which may be NULL to discard them, and releases the cache. */
void pk_plan_cache_drain(struct pk_plan_cache *cache, pk_profile *profile);

pk_error *pk_raw_input_parse(struct pk_raw_input *input, struct pk_plan_cache *cache,
                             const struct pk_reading *reading);
/* Follows a successful pk_raw_file_check. */
pk_error *pk_raw_input_commit(struct pk_raw_input *input, struct pk_plan_cache *cache,
                              pk_profile *profile, const char *origin,
                              const struct pk_merge_step *step);
/* Adds the counters that the commit left for later. */
pk_error *pk_raw_input_sum(struct pk_raw_input *input, struct pk_plan_cache *cache,
                           uint64_t weight);
void pk_raw_input_close(struct pk_raw_input *input, struct pk_plan_cache *cache);
void pk_raw_input_release(struct pk_raw_input *input);

#endif
