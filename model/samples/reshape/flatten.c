/* Gives each function one record, without callers and without inlinees. */
#include "model/samples/reshape/reshape.h"

/* Every inlined copy adds to its function's record, and leaves a call in its caller. */
static pk_error *flatten_record(struct pk_sample_builder *builder,
                                const struct pk_sample_node *top) {
    PK_EACH_COUNTED_NODE (node, top) {
        uint32_t context;
        PK_TRY(pk_sample_context_add(&builder->profile->samples, PK_NONE, 0, node->name, &context));
        pk_draft_with_calls(&builder->draft, 0, node, node + 1, node + node->size);
        PK_TRY(pk_sample_commit(builder, context, 0));
    }
    return NULL;
}

pk_error *pk_samples_flatten(pk_profile *profile, const struct pk_merge_step *step) {
    struct pk_samples *samples = &profile->samples;
    bool contexts = samples->flags & PK_SAMPLE_CONTEXTS;
    struct pk_reshaping reshaping;
    pk_error *error = pk_reshaping_start(&reshaping, profile, step);
    for (size_t i = 0; !error && i < reshaping.count; i++) {
        struct pk_sample_record *record = &reshaping.records[i];
        if (!contexts && i + 1 < reshaping.count)
            pk_sample_prefetch(record + 1);
        error = contexts ? pk_reshaping_shorten(&reshaping, record, 1)
                         : flatten_record(&reshaping.builder, record->nodes);
        if (!contexts) {
            free(record->nodes);
            record->nodes = NULL;
        }
    }
    PK_TRY(pk_reshaping_finish(&reshaping, error));
    samples->flags &= ~(unsigned)PK_SAMPLE_CONTEXTS;
    /* Inlinees have no head count, so the first line is the only measure that covers all copies. */
    for (size_t i = 0; !contexts && i < samples->records.count; i++)
        samples->records.items[i].head = samples->records.items[i].nodes->estimate;
    return NULL;
}
