#include "model/samples/builder.h"

pk_error *pk_sample_too_deep(void) {
    return pk_error_new(PK_ERROR_LIMIT, "calls nest past the limit of %d levels",
                        PK_SAMPLE_MAX_DEPTH);
}

static pk_error *store(struct pk_sample_builder *builder, uint32_t context,
                       const struct pk_sample_draft *sorted, uint64_t head) {
    struct pk_samples *samples = &builder->profile->samples;
    struct pk_sample_context *key = &samples->contexts.items[context];
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&samples->records, 1));
    bool is_new = key->record == PK_NONE, in_arena = is_new && builder->fills_arena;
    struct pk_sample_record *record =
        &samples->records.items[is_new ? samples->records.count : key->record];
    size_t size = pk_draft_size(sorted);
    /* realloc would hold the lock of another thread's heap for long, if that made the record. */
    void *block = in_arena ? pk_arena_allocate(&samples->arena, size, 1) : pk_allocate(size, 1);
    PK_TRY_ALLOC(block);
    if (is_new)
        key->record = (uint32_t)samples->records.count++;
    else
        pk_sample_record_release(record);
    *record = (struct pk_sample_record){pk_draft_pack(sorted, block), head, context,
                                        (uint32_t)PK_MIN(size, PK_SAMPLE_FOOTPRINT) |
                                            (in_arena ? PK_SAMPLE_IN_ARENA : 0)};
    return NULL;
}

pk_error *pk_sample_replace(struct pk_sample_builder *builder, uint32_t context,
                            const struct pk_sample_part *parts, size_t count) {
    struct pk_samples *samples = &builder->profile->samples;
    struct pk_sample_combiner *combiner = &builder->combiner;
    PK_TRY(pk_sample_combine(combiner, samples->contexts.items[context].name, parts, count));
    return store(builder, context, &combiner->result, combiner->head);
}

pk_error *pk_sample_include(struct pk_sample_builder *builder, uint32_t context,
                            struct pk_sample_part part) {
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&builder->waiting, (struct pk_keyed){context, builder->parts.count}) &&
        PK_ARRAY_PUSH(&builder->parts, part));
    return NULL;
}

pk_error *pk_sample_adopt(struct pk_sample_builder *builder, uint32_t context,
                          struct pk_sample_record *record) {
    struct pk_samples *samples = &builder->profile->samples;
    if (samples->contexts.items[context].record != PK_NONE)
        return pk_sample_include(builder, context,
                                 (struct pk_sample_part){record->nodes, record->head});
    record->context = context;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&samples->records, *record));
    samples->contexts.items[context].record = (uint32_t)samples->records.count - 1;
    record->nodes = NULL;
    return NULL;
}

pk_error *pk_sample_commit(struct pk_sample_builder *builder, uint32_t context, uint64_t head) {
    struct pk_sample_draft *draft = &builder->draft;
    PK_TRY(pk_draft_link(draft));
    const struct pk_sample_node *top = draft->nodes.items;
    size_t count = draft->nodes.count;
    struct pk_samples *samples = &builder->profile->samples;
    if (samples->contexts.items[context].record == PK_NONE) {
        draft->nodes.items->name = samples->contexts.items[context].name;
        draft->nodes.items->place = 0;
        PK_TRY(pk_sample_sort_in_place(builder->profile, draft)
                   ? store(builder, context, draft, head)
                   : pk_sample_replace(builder, context, &(struct pk_sample_part){top, head}, 1));
        count -= top->size;
        head = 0;
    }
    if (count) {
        void *block = pk_arena_allocate(&builder->drafts, pk_draft_size(draft), 1);
        PK_TRY_ALLOC(block);
        const struct pk_sample_node *end = pk_draft_pack(draft, block) + draft->nodes.count;
        for (top = end - count; top < end; top += top->size, head = 0)
            PK_TRY(pk_sample_include(builder, context, (struct pk_sample_part){top, head}));
    }
    pk_draft_clear(draft);
    return NULL;
}

static pk_error *add_waiting_parts(struct pk_sample_builder *builder) {
    const struct pk_samples *samples = &builder->profile->samples;
    struct pk_keyed *waiting = builder->waiting.items;
    size_t count = builder->waiting.count;
    PK_TRY_ALLOC(pk_sort_keyed(waiting, count));
    for (size_t i = 0; i < count;) {
        uint32_t context = (uint32_t)waiting[i].key;
        uint32_t index = samples->contexts.items[context].record;
        builder->group.count = 0;
        if (index != PK_NONE) {
            const struct pk_sample_record *record = &samples->records.items[index];
            PK_TRY_ALLOC(
                PK_ARRAY_PUSH(&builder->group, (struct pk_sample_part){record->nodes, record->head,
                                                                       .sorted = true}));
        }
        for (; i < count && waiting[i].key == context; i++)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&builder->group, builder->parts.items[waiting[i].value]));
        index = i < count ? samples->contexts.items[waiting[i].key].record : PK_NONE;
        if (index != PK_NONE)
            pk_sample_prefetch(&samples->records.items[index]);
        PK_TRY(pk_sample_replace(builder, context, builder->group.items, builder->group.count));
    }
    return NULL;
}

pk_error *pk_sample_builder_finish(struct pk_sample_builder *builder, pk_error *outcome) {
    if (!outcome)
        outcome = add_waiting_parts(builder);
    pk_draft_release(&builder->draft);
    pk_sample_combiner_release(&builder->combiner);
    PK_ARRAY_FREE(&builder->parts);
    PK_ARRAY_FREE(&builder->group);
    PK_ARRAY_FREE(&builder->waiting);
    pk_arena_release(&builder->drafts);
    return outcome;
}

pk_error *pk_samples_mask_discriminators(pk_profile *profile, uint32_t mask,
                                         const struct pk_merge_step *step) {
    struct pk_sample_builder builder = pk_sample_builder_for(profile, step);
    builder.combiner.dropped_bits = ~mask;
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < profile->samples.records.count; i++) {
        struct pk_sample_record record = profile->samples.records.items[i];
        error = pk_sample_replace(&builder, record.context,
                                  &(struct pk_sample_part){record.nodes, record.head}, 1);
    }
    return pk_sample_builder_finish(&builder, error);
}

pk_error *pk_samples_use_md5(pk_profile *profile) {
    if (profile->samples.flags & PK_SAMPLE_MD5)
        return NULL;
    profile->samples.flags |= PK_SAMPLE_MD5;
    profile->samples.names_in_order = 0;
    PK_TRY_ALLOC(pk_names_index_guids(&profile->names, 1));
    return pk_samples_mask_discriminators(profile, UINT32_MAX, NULL);
}

pk_error *pk_sample_commit_alone(struct pk_sample_builder *builder, uint32_t context,
                                 uint64_t head) {
    PK_TRY(pk_draft_link(&builder->draft));
    return pk_sample_replace(builder, context,
                             &(struct pk_sample_part){builder->draft.nodes.items, head}, 1);
}

pk_error *pk_samples_scale(pk_profile *profile, size_t index, struct pk_ratio ratio) {
    struct pk_sample_record record = profile->samples.records.items[index];
    struct pk_sample_builder builder = pk_sample_builder_for(profile, NULL);
    PK_EACH_SAMPLE_NODE (node, record.nodes)
        pk_draft_copy(&builder.draft, node->depth, node)->total =
            pk_scaled(node->total, ratio, UINT64_MAX);
    for (size_t i = 0; i < builder.draft.cells.count; i++) {
        uint64_t *count = &builder.draft.cells.items[i].count;
        *count = pk_scaled(*count, ratio, UINT64_MAX);
    }
    return pk_sample_builder_finish(
        &builder, pk_sample_commit_alone(&builder, record.context,
                                         pk_scaled(record.head, ratio, UINT64_MAX)));
}
