#include "model/samples/reshape/reshape.h"

pk_error *pk_reshaping_start(struct pk_reshaping *reshaping, pk_profile *profile,
                             const struct pk_merge_step *step) {
    struct pk_samples *samples = &profile->samples;
    *reshaping = (struct pk_reshaping){pk_sample_builder_for(profile, step)};
    PK_TRY_ALLOC(reshaping->records =
                     pk_allocate(samples->records.count, sizeof *reshaping->records));
    struct pk_sample_order order;
    PK_TRY(pk_sample_order_make(profile, 1, &order));
    for (size_t i = 0; i < samples->records.count; i++) {
        reshaping->records[i] = samples->records.items[order.standard[i]];
        samples->contexts.items[reshaping->records[i].context].record = PK_NONE;
    }
    reshaping->count = samples->records.count;
    samples->records.count = 0;
    pk_sample_order_release(&order);
    return NULL;
}

pk_error *pk_reshaping_shorten(struct pk_reshaping *reshaping,
                               const struct pk_sample_record *record, size_t frames) {
    struct pk_samples *samples = &reshaping->builder.profile->samples;
    uint32_t id = record->context, chain[PK_SAMPLE_MAX_DEPTH + 1];
    if (frames <= samples->contexts.items[id].depth) {
        pk_sample_context_chain(samples, id, chain, frames);
        id = PK_NONE;
        for (size_t i = 0; i < frames; i++) {
            struct pk_sample_context frame = samples->contexts.items[chain[i]];
            PK_TRY(pk_sample_context_add(samples, id, frame.place, frame.name, &id));
        }
    }
    return pk_sample_include(&reshaping->builder, id,
                             (struct pk_sample_part){record->nodes, record->head});
}

pk_error *pk_reshaping_finish(struct pk_reshaping *reshaping, pk_error *outcome) {
    outcome = pk_sample_builder_finish(&reshaping->builder, outcome);
    for (size_t i = 0; i < reshaping->count; i++)
        pk_sample_record_release(&reshaping->records[i]);
    free(reshaping->records);
    return outcome;
}

void pk_draft_with_calls(struct pk_sample_draft *draft, uint32_t depth,
                         const struct pk_sample_node *node, const struct pk_sample_node *first,
                         const struct pk_sample_node *end) {
    struct pk_sample_node *copy = pk_draft_copy(draft, depth, node);
    for (const struct pk_sample_node *inlinee = first; inlinee < end; inlinee += inlinee->size) {
        pk_draft_cell(draft, inlinee->place, PK_CELL_BODY, 0, inlinee->estimate);
        pk_draft_cell(draft, inlinee->place, PK_CELL_TARGET, inlinee->name, inlinee->estimate);
        copy->total =
            pk_saturating_add(pk_floored_subtract(copy->total, inlinee->total), inlinee->estimate);
    }
}
