/* Detaches a call from its callers, as the compiler does when it decides not to inline it. */
#include "model/samples/reshape/reshape.h"

static pk_error *not_found(const char *chain) {
    return pk_error_advise(
        pk_error_new(PK_ERROR_IMPOSSIBLE, "the profile has no samples at or below '%s'", chain),
        "name a chain of calls as the text format does, such as 'main:3 @ f'");
}

static pk_error *promote_context(pk_profile *profile, uint32_t promoted, const char *chain,
                                 const struct pk_merge_step *step) {
    const struct pk_samples *samples = &profile->samples;
    bool *below = pk_allocate(samples->contexts.count, sizeof *below), found = false;
    PK_TRY_ALLOC(below);
    for (uint32_t id = 0; id < samples->contexts.count; id++) {
        const struct pk_sample_context *context = &samples->contexts.items[id];
        below[id] = id == promoted || (context->depth && below[context->caller]);
        found |= below[id] && context->record != PK_NONE;
    }
    struct pk_reshaping reshaping;
    pk_error *error = pk_reshaping_start(&reshaping, profile, step);
    for (size_t i = 0; !error && i < reshaping.count; i++) {
        uint32_t id = reshaping.records[i].context;
        uint32_t dropped = below[id] ? samples->contexts.items[promoted].depth : 0;
        error = pk_reshaping_shorten(&reshaping, &reshaping.records[i],
                                     (size_t)samples->contexts.items[id].depth + 1 - dropped);
    }
    free(below);
    PK_TRY(pk_reshaping_finish(&reshaping, error));
    return found ? NULL : not_found(chain);
}

static const struct pk_sample_node *find_inlinee(const struct pk_sample_node *node,
                                                 const struct pk_sample_context *call) {
    PK_EACH_INLINEE (inlinee, node)
        if (inlinee->place == call->place && inlinee->name == call->name)
            return inlinee;
    return NULL;
}

/* Redrafts a record with a call in place of the inlinee `moved`. */
static void draft_without(struct pk_sample_draft *draft, const struct pk_sample_node *top,
                          const struct pk_sample_node *moved) {
    PK_EACH_SAMPLE_NODE (node, top) {
        bool encloses = node < moved && moved < node + node->size;
        if (encloses && node->depth + 1 == moved->depth) {
            pk_draft_with_calls(draft, node->depth, node, moved, moved + 1);
        } else if (node < moved || node >= moved + moved->size) {
            struct pk_sample_node *copy = pk_draft_copy(draft, node->depth, node);
            if (encloses)
                copy->total = pk_saturating_add(pk_floored_subtract(copy->total, moved->total),
                                                moved->estimate);
        }
    }
}

static pk_error *move_inlinee(struct pk_sample_builder *builder, struct pk_sample_record from,
                              const struct pk_sample_node *moved) {
    struct pk_sample_draft remainder = {0};
    uint32_t base;
    PK_TRY(pk_sample_context_add(&builder->profile->samples, PK_NONE, 0, moved->name, &base));
    draft_without(&remainder, from.nodes, moved);
    pk_error *error = pk_draft_link(&remainder);
    if (!error && !(moved->attributes & PK_ALSO_IN_BASE)) {
        PK_EACH_SAMPLE_NODE (node, moved)
            pk_draft_copy(&builder->draft, node->depth - moved->depth, node);
        error = pk_sample_commit(builder, base, moved->estimate);
    }
    if (!error)
        error = pk_sample_replace(builder, from.context,
                                  &(struct pk_sample_part){remainder.nodes.items, from.head}, 1);
    pk_draft_release(&remainder);
    return error;
}

static pk_error *promote_inlinee(pk_profile *profile, uint32_t promoted, const char *chain,
                                 const struct pk_merge_step *step) {
    const struct pk_sample_context *contexts = profile->samples.contexts.items;
    uint32_t frames[PK_SAMPLE_MAX_DEPTH + 1], depth = contexts[promoted].depth;
    pk_sample_context_chain(&profile->samples, promoted, frames, (size_t)depth + 1);
    if (contexts[frames[0]].record == PK_NONE)
        return not_found(chain);
    struct pk_sample_record from = profile->samples.records.items[contexts[frames[0]].record];
    const struct pk_sample_node *moved = from.nodes;
    for (uint32_t i = 1; moved && i <= depth; i++)
        moved = find_inlinee(moved, &contexts[frames[i]]);
    if (!moved)
        return not_found(chain);
    struct pk_sample_builder builder = pk_sample_builder_for(profile, step);
    return pk_sample_builder_finish(&builder, depth ? move_inlinee(&builder, from, moved) : NULL);
}

pk_error *pk_samples_promote(pk_profile *profile, const char *chain,
                             const struct pk_merge_step *step) {
    struct pk_span text = pk_span_of(chain);
    if (pk_span_starts_with(text, "[") && pk_span_ends_with(text, "]"))
        text = (struct pk_span){text.data + 1, text.size - 2};
    uint32_t id;
    pk_error *error = pk_sample_context_parse(profile, text, &id);
    if (error && pk_error_code_of(error) == PK_ERROR_MALFORMED) {
        pk_error *usage = pk_error_new(PK_ERROR_USAGE, "%s", pk_error_details(error)->cause);
        pk_error_free(error);
        return usage;
    }
    if (error)
        return error;
    return profile->samples.flags & PK_SAMPLE_CONTEXTS ? promote_context(profile, id, chain, step)
                                                       : promote_inlinee(profile, id, chain, step);
}
