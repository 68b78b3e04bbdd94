/* The summary that compilers take their thresholds from. */
#include "model/summary.h"
#include "model/samples/draft.h"

/* As pk_summary_add, without branches: neither the kind nor the size of a cell can be predicted. */
static void add_lines(struct pk_summary_builder *builder, const struct pk_sample_cell *cell,
                      const struct pk_sample_cell *end) {
    if (!PK_ARRAY_RESERVE(&builder->large, (size_t)(end - cell) + 1) || !builder->large.items) {
        builder->out_of_memory = true;
        return;
    }
    uint64_t *large = builder->large.items + builder->large.count;
    for (; cell < end; cell++) {
        uint64_t count = *large = cell->count;
        bool is_line = cell->kind == PK_CELL_BODY, is_small = count < PK_SMALL_COUNTS;
        builder->small[count % PK_SMALL_COUNTS] += is_line & is_small;
        large += is_line & !is_small;
    }
    builder->large.count = (size_t)(large - builder->large.items);
}

static void add_function(struct pk_summary_builder *builder, const struct pk_sample_node *top,
                         uint64_t head) {
    builder->summary.functions++;
    builder->summary.max_function_count = PK_MAX(builder->summary.max_function_count, head);
    const struct pk_sample_cell *start = top->cells;
    for (const struct pk_sample_node *node = top; node < top + top->size; node++) {
        if (pk_sample_repeats(node)) {
            add_lines(builder, start, node->cells);
            start = pk_sample_cells_end(node);
            node += node->size - 1;
        }
    }
    add_lines(builder, start, pk_sample_cells_end(top));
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
    struct pk_sample_combiner combiner = {
        .profile = profile, .step.lossy = true, .lines_only = true};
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
            add_function(&builder, pk_sample_record_at(samples, i)->nodes,
                         samples->records.items[i].head);
    }
    return pk_summary_finish_at(&builder, per_million, cutoff_count, out);
}
