/* Looking into a sample profile, and taking records out of it. */
#include "model/profile.h"

const struct pk_sample_cell *pk_sample_cells_at(const struct pk_sample_node *node, uint64_t place) {
    size_t low = 0, high = node->cell_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (node->cells[middle].place < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low < node->cell_count && node->cells[low].place == place ? &node->cells[low] : NULL;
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

void pk_samples_keep(struct pk_samples *samples, const bool *keep) {
    uint32_t kept = 0;
    for (size_t i = 0; i < samples->records.count; i++) {
        struct pk_sample_record record = samples->records.items[i];
        samples->contexts.items[record.context].record = keep[i] ? kept : PK_NONE;
        if (keep[i])
            samples->records.items[kept++] = record;
        else
            pk_sample_record_release(&record);
    }
    samples->records.count = kept;
}

void pk_sample_backlog_release(struct pk_sample_backlog *backlog) {
    PK_ARRAY_FREE(&backlog->additions);
    pk_index_release(&backlog->contexts);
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
