/* The call paths of a profile by name, whatever the line that a call is on. */
#ifndef PK_MODEL_CALL_TREE_H
#define PK_MODEL_CALL_TREE_H

#include "model/names/names.h"
#include "support/diag.h"

struct pk_call_frame {
    uint32_t parent; /* has a lower id; PK_NONE at the root */
    pk_name_id name;
    bool inlined;
    double weight; /* its own, while the tree is built */
};

/* Starts zeroed. */
struct pk_call_tree {
    PK_ARRAY(struct pk_call_frame) frames;
    struct pk_id_index index;
};

/* Finds or makes the frame. */
pk_error *pk_call_tree_add(struct pk_call_tree *tree, uint32_t parent, pk_name_id name,
                           bool inlined, uint32_t *id);
void pk_call_tree_release(struct pk_call_tree *tree);

#endif
