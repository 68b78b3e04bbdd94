/* Workers load inputs side by side, then take turns, in input order, to commit them. Everything
 * that depends on order happens in a commit, so the thread count never shows in the result. */
#ifndef PK_CONVERT_MERGE_MERGER_H
#define PK_CONVERT_MERGE_MERGER_H

#include "convert/merge/queue.h"
#include "convert/merge/raw.h"
#include "convert/merge/stored.h"
#include "formats/instr/indexed_additions.h"
#include "support/io/source.h"
#include "support/os/guard.h"
#include <profkit/merge.h>

/* How an input is held between its parse and its commit. */
enum pk_load_form {
    PK_LOAD_PROFILE, /* as a profile of its own */
    PK_LOAD_RAW,     /* as runs over the file's bytes, with cached plans */
    PK_LOAD_INDEXED, /* as an outline, and a list of what to add straight from the file */
};

/* One input on its way in. Starts zeroed, and keeps its buffers from one input to the next. */
struct pk_load {
    const struct pk_queued_input *input;
    struct pk_source source;
    size_t size;
    struct pk_diag_log log;
    pk_error *fault;       /* kept for the commit, which decides whether it ends the merge */
    pk_error *damage;      /* what cost it some of its records */
    bool is_not_a_profile; /* found in a directory, and plainly something else */
    bool is_output;
    bool is_in_use; /* so that it cannot be consumed */
    bool added;
    bool wants_whole_indexed; /* set by the callbacks, to rule out PK_LOAD_INDEXED */
    const struct pk_format *format;
    enum pk_load_form form;
    struct pk_raw_input raw;
    struct pk_indexed_additions indexed;
    pk_profile *profile;
    uint64_t digest; /* for the callbacks */
};

/* What the driver does with each input. A merge and a validation differ only in this. */
struct pk_input_callbacks {
    /* On any thread: calls pk_load_open and pk_load_parse. */
    void (*open)(struct pk_load *load, pk_merger *merger);
    /* In input order, also for an input with a fault. An error ends the run. */
    pk_error *(*commit)(struct pk_load *load, pk_merger *merger);
    void *arg;
};

struct pk_merger {
    struct pk_merge_options options;
    struct pk_read_options read;
    struct pk_merge_queue queue;
    struct pk_plan_cache cache;
    struct pk_input_callbacks callbacks;
    struct pk_stored_output stored;
    pk_input_guard *guard; /* for a caller that has none */
    /* Under `consume`: */
    size_t stored_inputs; /* the first inputs, which are the output's files */
    bool has_journal;
    _Atomic bool writers_unknown;
    /* In commits: */
    struct pk_merge_counts counts;
    pk_profile *result;
    pthread_rwlock_t *result_lock; /* during a run; see struct pk_shared_sum */
};

struct pk_merge_step pk_merger_step(const pk_merger *merger, uint64_t weight);
/* Leaves the finished sum in `result`. */
pk_error *pk_merger_sum(pk_merger *merger);

/* Opens the source of `load->input`. False if that gave a fault. */
bool pk_load_open(struct pk_load *load);
/* Replaces any earlier parse. With `as_profile` it takes no shortcut: the form is PK_LOAD_PROFILE.
 */
void pk_load_parse(struct pk_load *load, pk_merger *merger, bool as_profile);
/* If the fault is a count that no run can reach, parses again and leaves out only its records. */
void pk_load_salvage(struct pk_load *load, pk_merger *merger);
/* Refuses an input that does not fit the result, before anything has changed. */
pk_error *pk_load_check(const struct pk_load *load, const pk_merger *merger,
                        const struct pk_merge_step *step);
pk_error *pk_load_add(struct pk_load *load, pk_merger *merger, const struct pk_merge_step *step);
/* Finishes the work that needs no turn, and closes the input. */
pk_error *pk_load_close(struct pk_load *load, pk_merger *merger);
void pk_load_release(struct pk_load *load);

/* The callbacks of a merge, which add an input, skip it or fail, as the options say. */
void pk_merge_open(struct pk_load *load, pk_merger *merger);
pk_error *pk_merge_commit(struct pk_load *load, pk_merger *merger);

/* Opens, commits and closes every queued input. The sum is left, unsettled, in `result`. */
pk_error *pk_merger_run(pk_merger *merger);

#endif
