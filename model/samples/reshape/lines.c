/* Leaving details out of the lines of a sample profile. */
#include "model/samples/reshape/reshape.h"

/* A line runs as often as its hottest part, so the counts of its other discriminators become 0. */
static bool keep_largest_counts(struct pk_sample_cell *cells, size_t count) {
    struct pk_sample_cell *largest = NULL;
    bool has_discriminators = false;
    for (struct pk_sample_cell *cell = cells; cell < cells + count; cell++) {
        has_discriminators |= PK_SAMPLE_DISCRIMINATOR(cell->place) != 0;
        if (cell->kind != PK_CELL_BODY)
            continue;
        if (largest && PK_SAMPLE_OFFSET(largest->place) == PK_SAMPLE_OFFSET(cell->place)) {
            cell->count = PK_MAX(cell->count, largest->count);
            largest->count = 0;
        }
        largest = cell;
    }
    return has_discriminators;
}

static uint32_t drop_targets(struct pk_sample_cell *cells, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (cells[i].kind != PK_CELL_TARGET)
            cells[kept++] = cells[i];
    return kept;
}

pk_error *pk_samples_simplify_lines(pk_profile *profile, struct pk_line_details *drop,
                                    const struct pk_merge_step *step) {
    bool had_discriminators = false, had_targets = false;
    for (size_t id = 0; id < profile->samples.records.count; id++) {
        /* The record owns its nodes and cells, and is built again below. */
        struct pk_sample_node *nodes =
            (struct pk_sample_node *)profile->samples.records.items[id].nodes;
        for (struct pk_sample_node *node = nodes; node < nodes + nodes->size; node++) {
            struct pk_sample_cell *cells = (struct pk_sample_cell *)node->cells;
            uint32_t count = node->cell_count;
            if (drop->targets)
                node->cell_count = drop_targets(cells, count);
            had_targets |= node->cell_count < count;
            if (drop->discriminators)
                had_discriminators |= keep_largest_counts(cells, node->cell_count) ||
                                      PK_SAMPLE_DISCRIMINATOR(node->place);
        }
    }
    *drop = (struct pk_line_details){had_discriminators, had_targets};
    return had_targets || had_discriminators
               ? pk_samples_mask_discriminators(profile, had_discriminators ? 0 : UINT32_MAX, step)
               : NULL;
}
