/* Which samples are hot, as a compiler that reads the file would judge. */
#ifndef PK_REPORT_OVERLAP_HOTNESS_H
#define PK_REPORT_OVERLAP_HOTNESS_H

#include "model/profile.h"
#include <profkit/overlap.h>

/* Of the body counts of a node and all below it. */
struct pk_block_totals {
    uint64_t sum;
    uint64_t max;
    uint64_t hot; /* how many reach the threshold */
};

static inline struct pk_block_totals pk_block_totals_of(const struct pk_sample_node *top,
                                                        uint64_t threshold) {
    struct pk_block_totals totals = {0};
    PK_EACH_SAMPLE_NODE (node, top)
        PK_EACH_SAMPLE_CELL (cell, node)
            if (cell->kind == PK_CELL_BODY) {
                totals.sum = pk_saturating_add(totals.sum, cell->count);
                totals.max = PK_MAX(totals.max, cell->count);
                totals.hot += cell->count >= threshold;
            }
    return totals;
}

/* The summary that the file states, or else the computed one. */
static inline pk_error *pk_summary_as_read(const pk_profile *profile, struct pk_summary *out) {
    if (!profile->meta.stored_summary)
        return pk_profile_summary(profile, out);
    *out = *profile->meta.stored_summary;
    return NULL;
}

static inline uint64_t pk_hot_threshold(const struct pk_summary *summary,
                                        struct pk_hot_choice hot) {
    return hot.has_count ? hot.count
                         : pk_summary_threshold(summary, hot.cutoff ? hot.cutoff : PK_HOT_CUTOFF);
}

#endif
