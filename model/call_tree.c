#include "model/call_tree.h"

pk_error *pk_call_tree_add(struct pk_call_tree *tree, uint32_t parent, pk_name_id name,
                           bool inlined, uint32_t *id) {
    uint64_t key = (uint64_t)parent << 32 | name;
    PK_EACH_CANDIDATE (known, &tree->index, key) {
        const struct pk_call_frame *frame = &tree->frames.items[ *id = known];
        if (frame->parent == parent && frame->name == name && frame->inlined == inlined)
            return NULL;
    }
    *id = (uint32_t)tree->frames.count;
    PK_TRY_ALLOC(*id != PK_NONE && pk_index_add(&tree->index, key, *id) &&
                 PK_ARRAY_PUSH(&tree->frames, (struct pk_call_frame){parent, name, inlined}));
    return NULL;
}

void pk_call_tree_release(struct pk_call_tree *tree) {
    PK_ARRAY_FREE(&tree->frames);
    pk_index_release(&tree->index);
}
