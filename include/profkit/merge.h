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
    size_t skipped; /* damaged or incompatible */
    size_t empty;   /* files of no bytes, as a killed process leaves them */
    size_t ignored; /* found in a directory, and not profiles */
    size_t partial; /* merged without the functions that have an implausible counter */
};

struct pk_merge_options {
    size_t size;
    const struct pk_read_options *read; /* its `threads` and `listener` are not used */
    enum pk_skip_policy skip;
    unsigned threads;      /* 0: every core */
    bool lossy;            /* of records that cannot be added, keep one and warn */
    bool allow_no_input;   /* when no input held a profile, give an empty one, not an error */
    bool no_plan_cache;    /* read every raw file afresh; the result is the same */
    const char *output;    /* a file that directory scans leave out */
    uint64_t max_traces;   /* temporal traces kept; 0: 100 */
    uint64_t trace_length; /* names kept of each; 0: 10,000 */
    void (*progress)(const struct pk_merge_counts *counts, void *arg); /* with the listener's arg */
    struct pk_listener listener;
};

/* What `options` points to must outlive the merger. */
PK_API PK_MUST_CHECK pk_error *pk_merger_new(const struct pk_merge_options *options,
                                             pk_merger **out);
/* Queues a file, or the files below a directory in sorted order. The weight is at least 1. */
PK_API PK_MUST_CHECK pk_error *pk_merger_add_file(pk_merger *merger, const char *path,
                                                  uint64_t weight);
/* Queues the `PATH` or `WEIGHT,PATH` lines of a list file. */
PK_API PK_MUST_CHECK pk_error *pk_merger_add_list(pk_merger *merger, const char *path);
/* The path and weight of a queued file; NULL past the last. */
PK_API const char *pk_merger_input(const pk_merger *merger, size_t index, uint64_t *weight);
/* Reads and merges what is queued. Call it once. */
PK_API PK_MUST_CHECK pk_error *pk_merger_finish(pk_merger *merger, pk_profile **out);
PK_API const struct pk_merge_counts *pk_merger_counts(const pk_merger *merger);
PK_API void pk_merger_free(pk_merger *merger);

#endif
