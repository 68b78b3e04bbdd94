/* Moving samples about in the tree of calls. Where records with different checksums would meet, the
 * hottest stays and the step has to be `lossy`. */
#ifndef PK_MODEL_SAMPLES_RESHAPE_RESHAPE_H
#define PK_MODEL_SAMPLES_RESHAPE_RESHAPE_H

#include "model/samples/builder.h"

/* Takes every record out of the profile, for a transform to add back in its own way. The contexts
 * stay, and their ids hold. */
struct pk_reshaping {
    struct pk_sample_builder builder;
    struct pk_sample_record *records; /* hottest first */
    size_t count;
};

/* Finish it after a failure too. */
pk_error *pk_reshaping_start(struct pk_reshaping *reshaping, pk_profile *profile,
                             const struct pk_merge_step *step);
/* Adds a record that was taken out to the context made of its last `frames` frames. */
pk_error *pk_reshaping_shorten(struct pk_reshaping *reshaping,
                               const struct pk_sample_record *record, size_t frames);
pk_error *pk_reshaping_finish(struct pk_reshaping *reshaping, pk_error *outcome);

pk_error *pk_samples_flatten(pk_profile *profile, const struct pk_merge_step *step);
pk_error *pk_samples_nest(pk_profile *profile, bool merged_bases, const struct pk_merge_step *step);
pk_error *pk_samples_promote(pk_profile *profile, const char *chain,
                             const struct pk_merge_step *step);
pk_error *pk_samples_cut_cold(pk_profile *profile, const struct pk_sample_convert_options *options,
                              const struct pk_merge_step *step);

/* Opens a copy of `node` in which the inlinees from `first` up to `end` have become calls. */
void pk_draft_with_calls(struct pk_sample_draft *draft, uint32_t depth,
                         const struct pk_sample_node *node, const struct pk_sample_node *first,
                         const struct pk_sample_node *end);

static inline uint64_t pk_floored_subtract(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

struct pk_line_details {
    bool discriminators, targets;
};
/* Leaves out the details in `*drop`, which then says which of them the profile had. */
pk_error *pk_samples_simplify_lines(pk_profile *profile, struct pk_line_details *drop,
                                    const struct pk_merge_step *step);

#endif
