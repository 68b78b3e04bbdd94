/* Looking into a sample profile, and taking records out of it. */
#include "model/profile.h"

const struct pk_sample_cell *pk_sample_cells_at(const struct pk_sample_node *node, uint64_t place) {
    size_t at = PK_COUNT_BELOW(node->cells, node->cell_count, place);
    return at < node->cell_count && node->cells[at].place == place ? &node->cells[at] : NULL;
}

/* A body cell has the name 0, and adds nothing to it. */
static void note_names(const struct pk_sample_node *top, uint8_t *uses) {
    static const uint8_t use_of[] = {
        [PK_CELL_TARGET] = PK_NAMES_TARGET, [PK_CELL_VTABLE] = PK_NAMES_VTABLE};
    PK_EACH_SAMPLE_NODE (node, top)
        uses[node->name] |= node == top ? PK_NAMES_KEY : PK_NAMES_INLINEE;
    for (const struct pk_sample_cell *cell = top->cells, *end = pk_sample_cells_end(top);
         cell < end; cell++)
        uses[cell->name] |= use_of[cell->kind];
}

pk_error *pk_samples_name_uses(const pk_profile *profile, uint8_t **uses) {
    const struct pk_samples *samples = &profile->samples;
    size_t names = profile->names.entries.count;
    PK_TRY_ALLOC(*uses = pk_allocate_zeroed(names + samples->contexts.count, 1));
    uint8_t *calls_a_record = *uses + names;
    for (size_t id = samples->contexts.count; id-- > 0;) {
        const struct pk_sample_context *context = &samples->contexts.items[id];
        if (calls_a_record[id])
            (*uses)[context->name] |= PK_NAMES_FRAME;
        if (context->depth && (calls_a_record[id] || context->record != PK_NONE))
            calls_a_record[context->caller] = 1;
    }
    for (size_t i = 0; i < samples->records.count; i++)
        note_names(pk_sample_record_at(samples, i)->nodes, *uses);
    return NULL;
}

void pk_sample_renumber_names(struct pk_sample_record *record, const pk_name_id *names) {
    struct pk_sample_node *top = record->nodes;
    for (struct pk_sample_node *node = top; node < top + top->size; node++)
        node->name = names[node->name];
    struct pk_sample_cell *cell = (struct pk_sample_cell *)top->cells;
    for (const struct pk_sample_cell *end = pk_sample_cells_end(top); cell < end; cell++)
        cell->name = names[cell->name] & -(uint32_t)(cell->kind != PK_CELL_BODY);
}

pk_error *pk_samples_intern_symbol(pk_profile *profile, struct pk_span name) {
    return pk_names_add(&profile->samples.symbols, name) == PK_NONE ? pk_error_no_memory() : NULL;
}

void pk_samples_drop_symbols(pk_profile *profile) {
    pk_names_release(&profile->samples.symbols);
}

void pk_samples_remove_released(struct pk_samples *samples) {
    uint32_t kept = 0;
    for (size_t i = 0; i < samples->records.count; i++) {
        struct pk_sample_record record = samples->records.items[i];
        samples->contexts.items[record.context].record = record.nodes ? kept : PK_NONE;
        if (record.nodes)
            samples->records.items[kept++] = record;
    }
    samples->records.count = kept;
}

pk_error *pk_samples_keep_hottest(pk_profile *profile, size_t count) {
    struct pk_sample_order order;
    PK_TRY(pk_sample_order_make(profile, 1, &order));
    for (size_t i = count; i < profile->samples.records.count; i++)
        pk_sample_record_release(&profile->samples.records.items[order.standard[i]]);
    pk_samples_remove_released(&profile->samples);
    pk_sample_order_release(&order);
    return NULL;
}

void pk_sample_backlog_release(struct pk_sample_backlog *backlog) {
    PK_ARRAY_FREE(&backlog->additions);
    PK_MAP_FREE(&backlog->contexts);
    pk_arena_release(&backlog->arena);
    *backlog = (struct pk_sample_backlog){0};
}

void pk_samples_release(struct pk_samples *samples) {
    pk_sample_backlog_release(&samples->backlog);
    for (size_t i = 0; i < samples->records.count; i++)
        pk_sample_record_release(&samples->records.items[i]);
    PK_ARRAY_FREE(&samples->records);
    PK_ARRAY_FREE(&samples->contexts);
    pk_index_release(&samples->context_index);
    pk_arena_release(&samples->arena);
    pk_names_release(&samples->symbols);
    *samples = (struct pk_samples){0};
}
