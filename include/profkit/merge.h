/* Merging many inputs. A file is checked whole before any of it is added, and the result depends
 * only on the order in which inputs were queued, never on the thread count. */
#ifndef PROFKIT_MERGE_H
#define PROFKIT_MERGE_H

#include <profkit/io.h>

typedef struct pk_merger pk_merger;

enum pk_skip_policy {
    PK_SKIP_NOTHING,
    PK_SKIP_DAMAGED,      /* go on past inputs that cannot be read, and past implausible records */
    PK_SKIP_INCOMPATIBLE, /* and past those that do not fit the inputs before them */
};

struct pk_merge_counts {
    size_t queued;
    size_t merged;
    size_t skipped;  /* damaged or incompatible */
    size_t empty;    /* files of no bytes, as a killed process leaves them */
    size_t ignored;  /* found in a directory, and not profiles */
    size_t partial;  /* merged without the functions that have an implausible counter */
    size_t in_use;   /* under `consume`: left, since they are empty or open for writing */
    size_t consumed; /* under `consume`: those that pk_merger_write removes */
};

struct pk_merge_options {
    size_t size;
    const struct pk_read_options *read; /* its `threads` and `listener` are not used */
    enum pk_skip_policy skip;
    unsigned threads;      /* 0: every core */
    bool lossy;            /* of records that cannot be added, keep one and warn */
    bool allow_no_input;   /* when no input held a profile, give an empty one, not an error */
    bool no_plan_cache;    /* read every raw file afresh; the result is the same */
    const char *output;    /* where the sum will go; see below */
    uint64_t max_traces;   /* temporal traces kept; 0: 100 */
    uint64_t trace_length; /* names kept of each; 0: 10,000 */
    void (*progress)(const struct pk_merge_counts *counts, void *arg); /* with the listener's arg */
    struct pk_listener listener;
    /* A scan that finds the output leaves it out, and the merge fails unless the sum contains the
     * output's counts. With this, the output is an input like any other. */
    bool add_found_output;
    /* The sum will be converted, so pk_merger_write makes that check in place of pk_merger_finish.
     */
    bool check_output_on_write;
    /* Add to the output if it exists, and let pk_merger_write remove the inputs that were added.
     * Inputs that are damaged or still being written stay, and are no error. A process that is
     * killed at any point neither loses an input nor lets the next merge count one twice. */
    bool consume;
    /* Give the inputs that have no share equal ones, times their weights. An input is a file or
     * directory that was queued; if that is one directory, each file in it. */
    bool normalize;
};

/* What `options` points to must outlive the merger. With an `output`, this waits for other mergers
 * with that output, and keeps them waiting until it is freed. */
PK_API PK_MUST_CHECK pk_error *pk_merger_new(const struct pk_merge_options *options,
                                             pk_merger **out);
/* Queues a file, or the files below a directory in sorted order. The weight is at least 1. */
PK_API PK_MUST_CHECK pk_error *pk_merger_add_file(pk_merger *merger, const char *path,
                                                  uint64_t weight);
/* Queues a file or directory that is scaled up to `share` of the result, which is above 0 and at
 * most 1. Other inputs divide the rest. Inputs are then read twice, so none may be a pipe. */
PK_API PK_MUST_CHECK pk_error *pk_merger_add_share(pk_merger *merger, const char *path,
                                                   double share);
/* Queues the `PATH` or `WEIGHT,PATH` lines of a list file. */
PK_API PK_MUST_CHECK pk_error *pk_merger_add_list(pk_merger *merger, const char *path);
/* Queues a profile that is in memory. It is only read, and must live until pk_merger_finish
 * returns. */
PK_API PK_MUST_CHECK pk_error *pk_merger_add_profile(pk_merger *merger, const pk_profile *profile,
                                                     uint64_t weight);
/* The path and weight of a queued file; NULL past the last. The path lives as long as the merger.
 * */
PK_API const char *pk_merger_input(const pk_merger *merger, size_t index, uint64_t *weight);
/* Reads and merges what is queued. Call it once. The caller frees `*out`, which may outlive the
 * merger. */
PK_API PK_MUST_CHECK pk_error *pk_merger_finish(pk_merger *merger, pk_profile **out);
/* Writes the sum, which may have been converted, to the merger's output. It is synced if it
 * replaces an input, and replaces no other file that the merge has read. Under `consume`, nothing
 * is written if nothing was added. `written` may be NULL. */
PK_API PK_MUST_CHECK pk_error *pk_merger_write(pk_merger *merger, const pk_profile *sum,
                                               const struct pk_write_options *options,
                                               struct pk_written *written);
PK_API const struct pk_merge_counts *pk_merger_counts(const pk_merger *merger);
PK_API void pk_merger_free(pk_merger *merger);
/* Frees both, side by side: giving up a large output that was replaced takes as long as freeing the
 * sum. `sum` is what pk_merger_finish gave, or NULL. */
PK_API void pk_merger_free_with_sum(pk_merger *merger, pk_profile *sum);

/* As pk_read_file, but a directory gives the sum of the profiles below it. */
PK_API PK_MUST_CHECK pk_error *pk_read_path(const char *path, const struct pk_read_options *options,
                                            pk_profile **out);

#endif
