/* Workers load inputs side by side, then take turns, in input order, to commit them. Everything
 * that depends on order happens in a commit, so the thread count never shows in the result. */
#ifndef PK_CONVERT_MERGE_MERGER_H
#define PK_CONVERT_MERGE_MERGER_H

#include "convert/merge/queue.h"
#include "convert/merge/raw.h"
#include "support/io/source.h"
#include <profkit/merge.h>

struct pk_merger {
    struct pk_merge_options options;
    struct pk_read_options read;
    struct pk_merge_queue queue;
    struct pk_plan_cache cache;
    /* In commits: */
    struct pk_merge_counts counts;
    pk_profile *result;
};

/* One input on its way in. Starts zeroed, and keeps its buffers from one input to the next. */
struct pk_load {
    const struct pk_queued_input *input;
    struct pk_source source;
    size_t size;
    struct pk_diag_log log;
    pk_error *fault;
    bool is_not_a_profile; /* found in a directory, and not a profile */
    bool is_raw;
    bool added;
    struct pk_raw_input raw;
    pk_profile *profile;    /* for every other format */
    size_t records_in_file; /* of an indexed input whose profile is only an outline */
};

struct pk_merge_step pk_merger_step(const pk_merger *merger, uint64_t weight);

/* A fault is kept for the commit, which decides whether it ends the merge. */
void pk_load_open(struct pk_load *load, pk_merger *merger, const struct pk_queued_input *input);
pk_error *pk_load_commit(struct pk_load *load, pk_merger *merger);
/* Finishes the work that needs no turn, and closes the input. */
pk_error *pk_load_close(struct pk_load *load, pk_merger *merger);
void pk_load_release(struct pk_load *load);

/* Opens, commits and closes every queued input. */
pk_error *pk_merger_run(pk_merger *merger);

#endif
