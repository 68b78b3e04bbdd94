/* What each run adds to a training: its share, the code that only it reaches, the run that is most
 * like it, and whether a small set that stands for the whole needs it. */
#ifndef PK_REPORT_RUNS_RUNS_H
#define PK_REPORT_RUNS_RUNS_H

#include "model/view.h"
#include "report/runs/counts.h"
#include "report/table.h"

/* The similarity to the whole that the smallest set keeps. */
#define PK_KEPT_SIMILARITY 0.99

struct pk_run {
    size_t only_functions, only_blocks;
    uint32_t twin; /* PK_NONE if no other run shares a block with it */
    double twin_similarity;
    double equal_weight; /* with which every run has the same share */
    bool is_kept;        /* in the smallest set */
};

/* Blocks of one function that only one run reaches. */
struct pk_sole_reach {
    uint32_t run;
    struct pk_name name;
    size_t blocks;
    bool is_whole; /* no other run reaches the function at all */
};

enum { PK_SKETCH_CHUNKS = 4, PK_SKETCH_SIZE = PK_SKETCH_CHUNKS * PK_LANES };

/* A run's shares, projected at random, so that distances between runs are roughly kept. */
struct pk_sketch {
    float at[PK_SKETCH_SIZE];
};

/* Starts zeroed. It borrows names from the merger. */
struct pk_runs {
    struct pk_training training;
    struct pk_view view;    /* of the sum */
    struct pk_run *rows;    /* one for each of `training.runs` */
    struct pk_keyed *order; /* each `value` is a run; the largest share first */
    struct pk_sketch *sketches;
    PK_ARRAY(struct pk_sole_reach) sole; /* in the order of the runs, then whole functions first */
    uint64_t total;
    size_t reached_functions, reached_blocks;
    bool twins_are_exact; /* every pair was compared, and not only the likely ones */
    size_t kept;
    double kept_similarity;
};

/* Runs the merger. Release `runs` before it, even after a failure. */
pk_error *pk_runs_compute(pk_merger *merger, const struct pk_runs_options *options,
                          struct pk_runs *runs);
void pk_runs_release(struct pk_runs *runs);
/* Text, CSV, or the members of the JSON object that is open. */
void pk_print_runs(struct pk_printer *printer, const struct pk_runs *runs, uint64_t top);

/* The steps of pk_runs_compute, in their order. */
pk_error *pk_find_sole_reach(struct pk_runs *runs);
pk_error *pk_sketch_runs(struct pk_runs *runs, unsigned threads);
pk_error *pk_find_twins(struct pk_runs *runs, unsigned threads);
pk_error *pk_find_smallest_set(struct pk_runs *runs);

static inline float pk_sum_lanes(const float *lanes) {
    return (lanes[0] + lanes[4] + (lanes[1] + lanes[5])) +
           (lanes[2] + lanes[6] + (lanes[3] + lanes[7]));
}

static inline float pk_sketch_product(const struct pk_sketch *a, const struct pk_sketch *b) {
    float lanes[PK_LANES] = {0};
    for (unsigned i = 0; i < PK_SKETCH_SIZE; i += PK_LANES)
        PK_EACH_LANE (lane)
            lanes[lane] += a->at[i + lane] * b->at[i + lane];
    return pk_sum_lanes(lanes);
}

/* The few runs with the least cost so far, the best first. Starts with `count` 0. */
enum { PK_MAX_SHORTLIST = 4 };
struct pk_shortlist {
    float costs[PK_MAX_SHORTLIST];
    uint32_t runs[PK_MAX_SHORTLIST];
    unsigned count;
};

static inline void pk_shortlist_offer(struct pk_shortlist *list, uint32_t run, float cost) {
    if (list->count == PK_MAX_SHORTLIST && cost >= list->costs[PK_MAX_SHORTLIST - 1])
        return;
    for (unsigned i = 0; i < list->count; i++)
        if (list->runs[i] == run)
            return;
    list->count += list->count < PK_MAX_SHORTLIST;
    unsigned at = list->count - 1;
    for (; at && list->costs[at - 1] > cost; at--) {
        list->costs[at] = list->costs[at - 1];
        list->runs[at] = list->runs[at - 1];
    }
    list->costs[at] = cost;
    list->runs[at] = run;
}

#endif
