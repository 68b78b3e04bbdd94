#include "model/samples/draft.h"

struct pk_sample_node *pk_draft_copy(struct pk_sample_draft *draft, uint32_t depth,
                                     const struct pk_sample_node *node) {
    struct pk_sample_node *copy = pk_draft_open(draft, depth, node->place, node->name);
    copy->total = node->total;
    copy->checksum = node->checksum;
    copy->attributes = node->attributes;
    for (uint32_t i = 0; i < node->cell_count; i++) {
        const struct pk_sample_cell *cell = &node->cells[i];
        pk_draft_cell(draft, cell->place, cell->kind, cell->name, cell->count);
    }
    return copy;
}

uint64_t pk_sample_estimate(const struct pk_sample_node *node) {
    uint32_t first = 0;
    while (first < node->cell_count && node->cells[first].kind != PK_CELL_BODY)
        first++;
    uint64_t count = 0;
    if (first < node->cell_count && (node->size == 1 || node->cells[first].place < node[1].place)) {
        count = node->cells[first].count;
    } else {
        PK_EACH_INLINEE (inlinee, node) {
            if (inlinee->place != node[1].place)
                break;
            count = pk_saturating_add(count, inlinee->estimate);
        }
    }
    return count ? count : node->total > 0;
}

pk_error *pk_draft_link(struct pk_sample_draft *draft) {
    PK_TRY_ALLOC(!draft->out_of_memory && PK_ARRAY_RESERVE(&draft->cells, 1));
    if (draft->nodes.count > UINT32_MAX || draft->cells.count > UINT32_MAX)
        return pk_error_new(PK_ERROR_LIMIT, "a record has more than 2^32 lines or inlinees");
    const struct pk_sample_cell *cells = draft->cells.items + draft->cells.count;
    for (size_t i = draft->nodes.count; i-- > 0;) {
        struct pk_sample_node *node = &draft->nodes.items[i];
        node->cells = cells -= node->cell_count;
        node->inlinee_count = 0;
        uint32_t size = 1;
        for (; i + size < draft->nodes.count && node[size].depth > node->depth;
             size += node[size].size)
            node->inlinee_count++;
        node->size = size;
        node->estimate = pk_sample_estimate(node);
    }
    return NULL;
}

size_t pk_draft_size(const struct pk_sample_draft *draft) {
    return draft->nodes.count * sizeof *draft->nodes.items +
           draft->cells.count * sizeof *draft->cells.items;
}

struct pk_sample_node *pk_draft_pack(const struct pk_sample_draft *draft, void *memory) {
    struct pk_sample_node *nodes = memory;
    struct pk_sample_cell *cells = (struct pk_sample_cell *)(nodes + draft->nodes.count);
    memcpy(cells, draft->cells.items, draft->cells.count * sizeof *cells);
    for (size_t i = 0; i < draft->nodes.count; cells += nodes[i++].cell_count) {
        nodes[i] = draft->nodes.items[i];
        nodes[i].cells = cells;
    }
    return nodes;
}

void pk_draft_release(struct pk_sample_draft *draft) {
    PK_ARRAY_FREE(&draft->nodes);
    PK_ARRAY_FREE(&draft->cells);
}
