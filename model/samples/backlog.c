/* Putting off small additions to large records; see struct pk_sample_backlog. */
#include "model/samples/builder.h"

/* An addition waits if its record is this many times as large. */
enum { DISPROPORTION = 8 };

static pk_error *defer(struct pk_sample_builder *builder, uint32_t context,
                       const struct pk_sample_part *part) {
    struct pk_samples *samples = &builder->profile->samples;
    struct pk_sample_backlog *backlog = &samples->backlog;
    struct pk_sample_combiner *combiner = &builder->combiner;
    PK_TRY(pk_sample_combine(combiner, samples->contexts.items[context].name, part, 1));
    size_t size = pk_draft_size(&combiner->result);
    void *block = pk_arena_allocate(&backlog->arena, size, 1);
    PK_TRY_ALLOC(block);
    struct pk_sample_addition addition = {pk_draft_pack(&combiner->result, block), combiner->head,
                                          context};
    if (combiner->origin) {
        struct pk_span origin = pk_span_of(combiner->origin);
        PK_TRY_ALLOC(addition.origin = pk_arena_string(&backlog->arena, origin));
        size += origin.size;
    }
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&backlog->additions, addition));
    backlog->size += size;
    return NULL;
}

pk_error *pk_sample_include_or_defer(struct pk_sample_builder *builder, uint32_t context,
                                     const struct pk_sample_record *record) {
    struct pk_samples *samples = &builder->profile->samples;
    struct pk_sample_backlog *backlog = &samples->backlog;
    struct pk_sample_part part = {record->nodes, record->head, true};
    uint32_t index = samples->contexts.items[context].record;
    if (index == PK_NONE)
        return pk_sample_include(builder, context, part);
    struct pk_sample_record *sum = &samples->records.items[index];
    size_t size = sum->footprint < PK_SAMPLE_FOOTPRINT ? 0 : pk_sample_record_size(sum);
    /* Where checksums differ the first stays, so nothing may overtake what is waiting. */
    if (size && PK_MAP_FIND(&backlog->contexts, context) != PK_NONE)
        return defer(builder, context, &part);
    bool is_small = size / DISPROPORTION >= pk_sample_record_size(record);
    if (!is_small && pk_sample_add_in_place(sum, record, &builder->combiner.step))
        return NULL;
    /* Unless keys can meet, nothing else is coming, and both records are in the cache now. */
    if (!is_small && !builder->combiner.step.renamed)
        return pk_sample_replace(
            builder, context,
            (struct pk_sample_part[]){{sum->nodes, sum->head, .sorted = true}, part}, 2);
    if (!is_small || !builder->combiner.step.will_settle)
        return pk_sample_include(builder, context, part);
    PK_TRY_ALLOC(PK_MAP_ADD(&backlog->contexts, context));
    backlog->records_size += size;
    return defer(builder, context, &part);
}

pk_error *pk_samples_settle(pk_profile *profile, const struct pk_merge_step *step) {
    struct pk_sample_backlog *backlog = &profile->samples.backlog;
    struct pk_sample_builder builder = pk_sample_builder_for(profile, step);
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < backlog->additions.count; i++) {
        const struct pk_sample_addition *addition = &backlog->additions.items[i];
        error = pk_sample_include(
            &builder, addition->context,
            (struct pk_sample_part){addition->top, addition->head, .origin = addition->origin});
    }
    error = pk_sample_builder_finish(&builder, error);
    pk_sample_backlog_release(backlog);
    return error;
}
