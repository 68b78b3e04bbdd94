/* The inputs of a merge, in order: named files, directories and lists. */
#ifndef PK_CONVERT_MERGE_QUEUE_H
#define PK_CONVERT_MERGE_QUEUE_H

#include "support/diag.h"

struct pk_queued_input {
    const char *path;
    uint64_t weight;
    bool found;         /* in a directory, so it need not be a profile */
    size_t root_length; /* of that directory's part of `path`, with the slash */
};

/* Starts zeroed, but for the last two fields. */
struct pk_merge_queue {
    PK_ARRAY(struct pk_queued_input) inputs;
    struct pk_arena paths;
    const char *output; /* left out of directories; may be NULL */
    const struct pk_listener *listener;
};

pk_error *pk_queue_add_path(struct pk_merge_queue *queue, const char *path, uint64_t weight);
pk_error *pk_queue_add_list(struct pk_merge_queue *queue, const char *list);
void pk_queue_release(struct pk_merge_queue *queue);

#endif
