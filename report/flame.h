/* The tree of a flame graph: call paths by name, whatever the line that a call is on. */
#ifndef PK_REPORT_FLAME_H
#define PK_REPORT_FLAME_H

#include "report/view/view.h"

struct pk_flame_frame {
    uint32_t parent; /* has a lower id; PK_NONE at the root */
    pk_name_id name;
    bool inlined;
    double weight; /* its own, while the tree is built */
};

/* Starts zeroed. */
struct pk_flame {
    PK_ARRAY(struct pk_flame_frame) frames;
    struct pk_id_index index;
};

/* Finds or makes the frame. */
pk_error *pk_flame_add(struct pk_flame *flame, uint32_t parent, pk_name_id name, bool inlined,
                       uint32_t *id);

/* Writes the heaviest frames as JSON, each after its parent, or null if there are no call paths. */
pk_error *pk_put_flame(struct pk_sink *out, const struct pk_view *view);

#endif
