/* The summary that compilers take their thresholds from. */
#include "model/summary.h"
#include "model/samples/draft.h"

static void add_function(struct pk_summary_builder *builder, const struct pk_sample_node *top,
                         uint64_t head) {
    builder->summary.functions++;
    builder->summary.max_function_count = PK_MAX(builder->summary.max_function_count, head);
    PK_EACH_COUNTED_NODE (node, top) {
        PK_EACH_SAMPLE_CELL (cell, node)
            if (cell->kind == PK_CELL_BODY)
                pk_summary_add(builder, cell->count);
    }
}

/* Record indexes by function and, within one, hottest first: its checksum is the one that counts.
 */
static void group_by_function(const struct pk_samples *samples, struct pk_keyed *items) {
    size_t count = samples->records.count;
    for (size_t i = 0; i < count; i++)
        items[i] = (struct pk_keyed){~samples->records.items[i].nodes->total, i};
    pk_sort_keyed_with(items, count, items + count);
    for (size_t i = 0; i < count; i++)
        items[i].key = samples->records.items[items[i].value].nodes->name;
    pk_sort_keyed_with(items, count, items + count);
}

static pk_error *add_merged_contexts(const pk_profile *profile,
                                     struct pk_summary_builder *builder) {
    size_t count = profile->samples.records.count;
    struct pk_keyed *items = pk_allocate(count, 2 * sizeof *items);
    struct pk_sample_part *parts = pk_allocate(count, sizeof *parts);
    struct pk_sample_combiner combiner = {.profile = profile, .step.lossy = true};
    if (!items || !parts) {
        free(items);
        free(parts);
        return pk_error_no_memory();
    }
    pk_error *error = NULL;
    group_by_function(&profile->samples, items);
    for (size_t start = 0, end = 0; !error && start < count; start = end) {
        for (; end < count && items[end].key == items[start].key; end++) {
            struct pk_sample_record record = profile->samples.records.items[items[end].value];
            pk_sample_prefetch(&record);
            parts[end - start] = (struct pk_sample_part){record.nodes, record.head};
        }
        error = pk_sample_combine(&combiner, (pk_name_id)items[start].key, parts, end - start);
        if (!error)
            add_function(builder, combiner.result.nodes.items, combiner.head);
    }
    pk_sample_combiner_release(&combiner);
    free(items);
    free(parts);
    return error;
}

pk_error *pk_samples_summarize_at(const pk_profile *profile, const uint64_t *per_million,
                                  size_t cutoff_count, struct pk_summary *out) {
    const struct pk_samples *samples = &profile->samples;
    struct pk_summary_builder builder = {0};
    if ((samples->flags & PK_SAMPLE_CONTEXTS) && !samples->summary_by_context) {
        pk_error *error = add_merged_contexts(profile, &builder);
        if (error) {
            PK_ARRAY_FREE(&builder.large);
            return error;
        }
    } else {
        for (size_t i = 0; i < samples->records.count; i++)
            add_function(&builder, samples->records.items[i].nodes, samples->records.items[i].head);
    }
    return pk_summary_finish_at(&builder, per_million, cutoff_count, out);
}
