/* Computing a summary exactly as LLVM does, wrapping total included, since compilers and tools
 * compare against it. The caller counts functions and their maxima; the builder does the rest. */
#ifndef PK_MODEL_SUMMARY_H
#define PK_MODEL_SUMMARY_H

#include "support/array.h"
#include "support/error.h"
#include "support/sort.h"
#include <profkit/profile.h>

enum { PK_SMALL_COUNTS = 1024 };

/* Starts zeroed. */
struct pk_summary_builder {
    struct pk_summary summary;
    uint64_t small[PK_SMALL_COUNTS]; /* how often each small count occurs */
    PK_ARRAY(uint64_t) large;
    bool without_cutoffs; /* set by a caller that needs none, which spares it the histogram */
    bool out_of_memory;
};

static inline void pk_summary_add(struct pk_summary_builder *builder, uint64_t count) {
    if (count < PK_SMALL_COUNTS)
        builder->small[count]++;
    else if (!PK_ARRAY_PUSH(&builder->large, count))
        builder->out_of_memory = true;
}

/* Counts a function whose first counter is its entry count, with its maxima. `count` is not 0. */
static inline void pk_summary_add_function(struct pk_summary_builder *builder,
                                           const uint64_t *counts, size_t count) {
    struct pk_summary *summary = &builder->summary;
    uint64_t total = counts[0], max_internal = summary->max_internal_count;
    bool keeps_counts = !builder->without_cutoffs;
    if (keeps_counts)
        pk_summary_add(builder, counts[0]);
    for (size_t i = 1; i < count; i++) {
        total += counts[i];
        max_internal = PK_MAX(max_internal, counts[i]);
        if (keeps_counts)
            pk_summary_add(builder, counts[i]);
    }
    summary->functions++;
    summary->max_function_count = PK_MAX(summary->max_function_count, counts[0]);
    summary->max_internal_count = max_internal;
    if (!keeps_counts) {
        summary->counts += count;
        summary->total += total;
        summary->max_count = PK_MAX(summary->max_function_count, max_internal);
    }
}

/* Adds a builder that another thread filled, and releases it. */
void pk_summary_absorb(struct pk_summary_builder *builder, struct pk_summary_builder *other);

/* Fills in `counts`, `total`, `max_count` and the cutoffs, and releases the builder. The cutoffs
 * ascend; NULL means the usual sixteen. */
pk_error *pk_summary_finish_at(struct pk_summary_builder *builder, const uint64_t *per_million,
                               size_t cutoff_count, struct pk_summary *out);

static inline pk_error *pk_summary_finish(struct pk_summary_builder *builder,
                                          struct pk_summary *out) {
    return pk_summary_finish_at(builder, NULL, 0, out);
}

#endif
