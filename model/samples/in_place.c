/* Once a few runs of a program have been merged, a further one seldom has a new line or inlinee.
 * Its counts are then added to the record where it lies. */
#include "model/samples/draft.h"

struct addition {
    const pk_name_id *names;
    uint64_t weight;
    bool overflowed;
};

static inline void add(struct addition *addition, uint64_t *sum, uint64_t count) {
    addition->overflowed |= __builtin_mul_overflow(count, addition->weight, &count);
    addition->overflowed |= __builtin_add_overflow(*sum, count, sum);
}

static inline bool add_cells(struct addition *addition, const struct pk_sample_node *sum,
                             const struct pk_sample_node *node) {
    struct pk_sample_cell *to = (struct pk_sample_cell *)sum->cells, *end = to + sum->cell_count;
    PK_EACH_SAMPLE_CELL (cell, node) {
        pk_name_id name = cell->kind == PK_CELL_BODY ? cell->name : addition->names[cell->name];
        while (to < end && (to->place != cell->place || to->kind != cell->kind || to->name != name))
            to++;
        if (to == end)
            return false;
        add(addition, &to++->count, cell->count);
    }
    return true;
}

/* Stops with false at the first thing that `record` has no place for. */
static bool add_tree(struct addition *addition, struct pk_sample_record *record,
                     const struct pk_sample_record *added) {
    struct pk_sample_node *to = record->nodes, *end = to + to->size;
    add(addition, &record->head, added->head);
    PK_EACH_SAMPLE_NODE (node, added->nodes) {
        pk_name_id name = addition->names[node->name];
        while (to < end && to->depth >= node->depth &&
               (to->depth != node->depth || to->place != node->place || to->name != name))
            to += to->size;
        if (to == end || to->depth < node->depth ||
            (node->checksum && node->checksum != to->checksum))
            return false;
        add(addition, &to->total, node->total);
        if (!add_cells(addition, to++, node))
            return false;
    }
    return true;
}

bool pk_sample_add_in_place(struct pk_sample_record *record, const struct pk_sample_record *added,
                            const struct pk_merge_step *step) {
    struct addition addition = {step->names, step->weight};
    if (!add_tree(&addition, record, added) || addition.overflowed) {
        /* Sums wrap here, so the same walk with the negated weight undoes the addition. */
        add_tree(&(struct addition){step->names, -step->weight}, record, added);
        return false;
    }
    for (size_t i = record->nodes->size; i-- > 0;)
        record->nodes[i].estimate = pk_sample_estimate(&record->nodes[i]);
    return true;
}
