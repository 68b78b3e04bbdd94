/* Gives each function one record, without callers and without inlinees. */
#include "model/samples/reshape/reshape.h"

/* An inlinee can claim to be counted in its function's own record too. If that record is too small
 * to hold all such copies, it was trimmed or filtered out later, and the copies have to count.
 * For each name id, this gives the total of the copies that its record does not cover. */
static uint64_t *uncovered_totals(const pk_profile *profile) {
    const struct pk_samples *samples = &profile->samples;
    uint64_t *totals = pk_allocate_zeroed(profile->names.entries.count, sizeof *totals);
    const struct pk_sample_record *records = samples->records.items;
    size_t count = totals ? samples->records.count : 0;
    for (size_t i = 0; i < count; i++)
        for (const struct pk_sample_node *node = records[i].nodes, *end = node + node->size;
             node < end; node += pk_sample_repeats(node) ? node->size : 1)
            if (pk_sample_repeats(node))
                totals[node->name] = pk_saturating_add(totals[node->name], node->total);
    /* A copy within another copy may be in that sum already, so it only gives a lower bound. */
    for (size_t i = 0; i < count; i++)
        PK_EACH_SAMPLE_NODE (node, records[i].nodes)
            if (pk_sample_repeats(node))
                totals[node->name] = PK_MAX(totals[node->name], node->total);
    for (size_t i = 0; i < count; i++) {
        uint64_t *total = &totals[records[i].nodes->name];
        *total -= PK_MIN(*total, records[i].nodes->total);
    }
    return totals;
}

/* Every inlined copy adds to its function's record, and leaves a call in its caller. */
static pk_error *flatten_record(struct pk_sample_builder *builder, const struct pk_sample_node *top,
                                const uint64_t *uncovered) {
    for (const struct pk_sample_node *node = top; node < top + top->size; node++) {
        if (pk_sample_repeats(node) && !uncovered[node->name]) {
            node += node->size - 1;
            continue;
        }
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
    uint64_t *uncovered = contexts ? NULL : uncovered_totals(profile);
    PK_TRY_ALLOC(contexts || uncovered);
    struct pk_reshaping reshaping;
    pk_error *error = pk_reshaping_start(&reshaping, profile, step);
    for (size_t i = 0; !error && i < reshaping.count; i++) {
        struct pk_sample_record *record = &reshaping.records[i];
        if (!contexts && i + 1 < reshaping.count)
            pk_sample_prefetch(record + 1);
        error = contexts ? pk_reshaping_shorten(&reshaping, record, 1)
                         : flatten_record(&reshaping.builder, record->nodes, uncovered);
        if (!contexts)
            pk_sample_record_release(record);
    }
    free(uncovered);
    PK_TRY(pk_reshaping_finish(&reshaping, error));
    samples->flags &= ~(unsigned)PK_SAMPLE_CONTEXTS;
    /* Inlinees have no head count, so the first line is the only measure that covers all copies. */
    for (size_t i = 0; !contexts && i < samples->records.count; i++)
        samples->records.items[i].head = samples->records.items[i].nodes->estimate;
    return NULL;
}
