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
    bool out_of_memory;
};

static inline void pk_summary_add(struct pk_summary_builder *builder, uint64_t count) {
    if (count < PK_SMALL_COUNTS)
        builder->small[count]++;
    else if (!PK_ARRAY_PUSH(&builder->large, count))
        builder->out_of_memory = true;
}

/* Fills in `counts`, `total`, `max_count` and the cutoffs, and releases the builder. The cutoffs
 * ascend; NULL means the usual sixteen. */
pk_error *pk_summary_finish_at(struct pk_summary_builder *builder, const uint64_t *per_million,
                               size_t cutoff_count, struct pk_summary *out);

static inline pk_error *pk_summary_finish(struct pk_summary_builder *builder,
                                          struct pk_summary *out) {
    return pk_summary_finish_at(builder, NULL, 0, out);
}

#endif
