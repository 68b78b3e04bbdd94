/* Adding records to a profile:
 *
 *     struct pk_sample_builder builder = pk_sample_builder_for(profile, step);
 *     pk_draft_open(&builder.draft, 0, 0, name)->total = 10;
 *     pk_draft_cell(&builder.draft, PK_SAMPLE_PLACE(1, 0), PK_CELL_BODY, 0, 10);
 *     error = pk_sample_context_add(&profile->samples, PK_NONE, 0, name, &context);
 *     if (!error)
 *         error = pk_sample_commit(&builder, context, head);
 *     return pk_sample_builder_finish(&builder, error);
 *
 * Whatever meets an existing record waits until the end, so each record is rebuilt only once. */
#ifndef PK_MODEL_SAMPLES_BUILDER_H
#define PK_MODEL_SAMPLES_BUILDER_H

#include "model/samples/draft.h"

struct pk_sample_builder {
    pk_profile *profile;
    struct pk_sample_draft draft;
    struct pk_sample_combiner combiner;
    PK_ARRAY(struct pk_sample_part) parts, group;
    PK_ARRAY(struct pk_keyed) waiting; /* context -> index in `parts` */
    struct pk_arena drafts;
    /* New records go into the profile's arena. That is faster than malloc on several threads, but a
     * record that is rebuilt or dropped later does not give its memory back. */
    bool fills_arena;
};

/* `step` may be NULL. */
static inline struct pk_sample_builder pk_sample_builder_for(pk_profile *profile,
                                                             const struct pk_merge_step *step) {
    return (struct pk_sample_builder){
        .profile = profile,
        .combiner = {.profile = profile,
                     .origin = profile->meta.origin,
                     .step = step ? *step : (struct pk_merge_step){0}}};
}

/* Adds the draft, which starts with a node of depth 0, to a context's record, and empties it. */
pk_error *pk_sample_commit(struct pk_sample_builder *builder, uint32_t context, uint64_t head);
/* Makes the draft the context's record, in place of any that it has. */
pk_error *pk_sample_commit_alone(struct pk_sample_builder *builder, uint32_t context,
                                 uint64_t head);
/* Adds a tree that stays as it is until the builder finishes, and is not in one of its records. */
pk_error *pk_sample_include(struct pk_sample_builder *builder, uint32_t context,
                            struct pk_sample_part part);
/* Adds a record of another profile to a context, now or in pk_samples_settle. */
pk_error *pk_sample_include_or_defer(struct pk_sample_builder *builder, uint32_t context,
                                     const struct pk_sample_record *record);
/* Takes over a record that is not in the profile, and has its name ids. If the context has a
 * record, the other one is included instead, and stays with its owner. */
pk_error *pk_sample_adopt(struct pk_sample_builder *builder, uint32_t context,
                          struct pk_sample_record *record);
/* Makes a record from these parts alone, in place of any that the context has. */
pk_error *pk_sample_replace(struct pk_sample_builder *builder, uint32_t context,
                            const struct pk_sample_part *parts, size_t count);
/* Completes the records unless `outcome` is an error, and releases the builder. */
pk_error *pk_sample_builder_finish(struct pk_sample_builder *builder, pk_error *outcome);

PK_MAKES_ERROR pk_error *pk_sample_too_deep(void);

#endif
