/* A draft is a record in the making: nodes in preorder, each followed by its cells, in any order
 * and with repeats. Combining turns any number of trees into one draft that is sorted and has no
 * repeats. Reading, merging, renaming and reshaping all come down to that, so nothing is ever
 * inserted into a sorted array. */
#ifndef PK_MODEL_SAMPLES_DRAFT_H
#define PK_MODEL_SAMPLES_DRAFT_H

#include "model/profile.h"

typedef PK_ARRAY(struct pk_sample_cell) pk_sample_cells;

/* Starts zeroed. A failed allocation sticks, and pk_draft_link reports it. */
struct pk_sample_draft {
    PK_ARRAY(struct pk_sample_node) nodes;
    pk_sample_cells cells;
    bool out_of_memory;
    struct pk_sample_node discard;
};

/* `depth` is at most one more than that of the last node. The result is valid until the next call.
 * To add cells to an earlier node, open a repeat of it. */
static inline struct pk_sample_node *pk_draft_open(struct pk_sample_draft *draft, uint32_t depth,
                                                   uint64_t place, pk_name_id name) {
    if (PK_ARRAY_PUSH(&draft->nodes,
                      (struct pk_sample_node){.place = place, .name = name, .depth = depth}))
        return &draft->nodes.items[draft->nodes.count - 1];
    draft->out_of_memory = true;
    return &draft->discard;
}

/* Adds to the last node. A target needs a body cell at its place. */
static inline void pk_draft_cell(struct pk_sample_draft *draft, uint64_t place,
                                 enum pk_sample_cell_kind kind, pk_name_id name, uint64_t count) {
    if (!draft->out_of_memory &&
        PK_ARRAY_PUSH(&draft->cells, (struct pk_sample_cell){place, count, name, kind}))
        draft->nodes.items[draft->nodes.count - 1].cell_count++;
    else
        draft->out_of_memory = true;
}

/* Opens a copy of `node`, with its cells and without its inlinees. */
struct pk_sample_node *pk_draft_copy(struct pk_sample_draft *draft, uint32_t depth,
                                     const struct pk_sample_node *node);
/* Fills in every node's `cells`, `size`, `inlinee_count` and `estimate`. */
pk_error *pk_draft_link(struct pk_sample_draft *draft);
/* The count of the first line, or the estimates of the inlinees there if they come no later. */
uint64_t pk_sample_estimate(const struct pk_sample_node *node);
/* The bytes that a linked draft takes as one block, and that block, made in `memory`. */
size_t pk_draft_size(const struct pk_sample_draft *draft);
struct pk_sample_node *pk_draft_pack(const struct pk_sample_draft *draft, void *memory);
void pk_draft_release(struct pk_sample_draft *draft);

static inline void pk_draft_clear(struct pk_sample_draft *draft) {
    draft->nodes.count = draft->cells.count = 0;
}

/* Tools write one tree without repeats, sorted except for its call targets. If this linked draft is
 * such a tree, this sorts the targets and gives true. Otherwise it has to be combined. */
bool pk_sample_sort_in_place(const pk_profile *profile, struct pk_sample_draft *draft);

/* Adds a record of another profile, under the step's `names` and `weight`. Gives false, with
 * nothing changed, if it has a line, inlinee or checksum that `record` lacks, or if a count
 * overflows. */
bool pk_sample_add_in_place(struct pk_sample_record *record, const struct pk_sample_record *added,
                            const struct pk_merge_step *step);

/* A linked tree that is to be added to a record. */
struct pk_sample_part {
    const struct pk_sample_node *top;
    uint64_t head;
    bool foreign;       /* the step's `names` and `weight` apply to it */
    bool sorted;        /* it is a record of the profile, so in order already */
    const char *origin; /* for messages, if it is not the combiner's */
};

/* Set the first fields and leave the rest zero. */
struct pk_sample_combiner {
    const pk_profile *profile; /* whose names the result has */
    /* Of nodes with different checksums the first stays; dropping the others needs `lossy`. */
    struct pk_merge_step step;
    const char *origin;    /* the file that warnings name; may be NULL */
    uint32_t dropped_bits; /* of discriminators */
    bool lines_only;       /* leaves out call targets and vtables */
    bool join_attributes;  /* of all parts; otherwise those of the first stay */

    struct pk_sample_draft result;
    uint64_t head;
    bool saturated;
    pk_sample_cells waiting, spare;
};

/* Leaves the sum of the parts in `result`, linked, and `head`. */
pk_error *pk_sample_combine(struct pk_sample_combiner *combiner, pk_name_id name,
                            const struct pk_sample_part *parts, size_t count);
void pk_sample_combiner_release(struct pk_sample_combiner *combiner);

#endif
