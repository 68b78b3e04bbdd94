/* Converts between samples and blocks, through what both have: entry counts and source lines. */
#include "convert/routes.h"

#include <stdio.h>

static pk_error *add_heads(const struct pk_route_step *step, const struct pk_sample_order *order,
                           uint64_t *heads) {
    const pk_profile *from = step->from;
    memset(heads, 0xff, from->names.entries.count * sizeof *heads);
    /* A function has a record for each of its calling contexts. */
    for (size_t i = 0; i < from->samples.records.count; i++) {
        const struct pk_sample_record *record = &from->samples.records.items[i];
        uint64_t *sum = &heads[record->nodes->name];
        *sum = pk_known_count(pk_saturating_add(*sum == PK_UNKNOWN ? 0 : *sum, record->head));
    }
    for (size_t i = 0; i < from->names.entries.count; i++) {
        pk_name_id id = order->names[i];
        if (heads[id] == PK_UNKNOWN)
            continue;
        struct pk_span name = pk_name_text(&from->names, id);
        char guid[24];
        if (!name.data) {
            snprintf(guid, sizeof guid, "%llu", (unsigned long long)pk_name_guid(&from->names, id));
            name = pk_span_of(guid);
        }
        PK_TRY(pk_blocks_add_entry_count(step->into, pk_names_add(&step->into->names, name),
                                         PK_UNKNOWN, heads[id]));
    }
    return NULL;
}

pk_error *pk_route_sample_entries(const struct pk_route_step *step) {
    struct pk_sample_order order;
    PK_TRY(pk_sample_order_make(step->from, step->target->threads, &order));
    uint64_t *heads = pk_allocate(step->from->names.entries.count, sizeof *heads);
    pk_error *error = heads ? add_heads(step, &order, heads) : pk_error_no_memory();
    free(heads);
    pk_sample_order_release(&order);
    PK_TRY(error);
    pk_diagnose(step->listener, PK_INFORM(PK_FAULT_FUNCTION_LEVEL, .file = step->from->meta.origin),
                "each function becomes one block, with the samples at its entry; inlined calls are "
                "not among them");
    return NULL;
}

struct line_table {
    PK_ARRAY(struct pk_keyed) counts; /* by line offset */
    PK_ARRAY(struct pk_sample_cell) cells;
};

/* Compilers weigh a block by its hottest line, so a line gets the count of its hottest block. */
static pk_error *tabulate(struct line_table *table, const struct pk_block_function *function) {
    table->counts.count = table->cells.count = 0;
    for (size_t i = 0; i < function->line_count; i++) {
        const struct pk_block_line *line = &function->lines[i];
        uint64_t count = pk_block_executions(function, line->block);
        uint32_t offset = line->line - function->first_line;
        if (!line->file && offset <= PK_SAMPLE_MAX_OFFSET && count != PK_UNKNOWN)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&table->counts, (struct pk_keyed){offset, count}));
    }
    PK_TRY_ALLOC(pk_sort_keyed(table->counts.items, table->counts.count));
    for (size_t i = 0; i < table->counts.count; i++) {
        struct pk_keyed line = table->counts.items[i];
        if (!i || line.key != table->counts.items[i - 1].key)
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&table->cells,
                                       (struct pk_sample_cell){PK_SAMPLE_PLACE(line.key, 0)}));
        uint64_t *count = &table->cells.items[table->cells.count - 1].count;
        *count = PK_MAX(*count, line.value);
    }
    return NULL;
}

static pk_error *add_record(pk_profile *into, struct pk_name name,
                            const struct pk_block_function *function, struct line_table *table) {
    PK_TRY(tabulate(table, function));
    struct pk_sample_node node = {.cells = table->cells.items,
                                  .cell_count = (uint32_t)table->cells.count};
    for (size_t i = 0; i < table->cells.count; i++)
        node.total = pk_saturating_add(node.total, table->cells.items[i].count);
    if (!node.total)
        return NULL;
    uint32_t context;
    PK_TRY(pk_samples_add_name(into, name, &node.name));
    PK_TRY(pk_samples_add_context(into, PK_SAMPLE_NONE, 0, node.name, &context));
    return pk_samples_add(
        into, context, function->entry_count == PK_UNKNOWN ? 0 : function->entry_count, &node, 1);
}

pk_error *pk_route_lines_to_samples(const struct pk_route_step *step) {
    const pk_profile *from = step->from;
    if (!(pk_profile_uses(from, PK_BLOCKS) & PK_USES_BLOCK_LINES))
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE,
                         "samples belong to source lines, and its blocks have none"),
            "build with the compiler's --coverage and convert the .gcda files, or record samples "
            "with perf");
    pk_error *loss =
        pk_error_new(PK_ERROR_LOSSY, "samples made from block counts are synthetic: they have no "
                                     "discriminators, inlined calls or call targets");
    pk_error_advise(pk_error_with_fault(loss, PK_FAULT_SYNTHETIC_SAMPLES), "accept that to go on");
    PK_TRY(pk_accept_loss(loss, step->target->lossy, step->listener));
    struct line_table table = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < from->blocks.records.count; i++) {
        struct pk_name name;
        const struct pk_block_function *function = pk_blocks_function(from, i, &name);
        error = add_record(step->into, name, function, &table);
    }
    PK_ARRAY_FREE(&table.counts);
    PK_ARRAY_FREE(&table.cells);
    return error;
}
