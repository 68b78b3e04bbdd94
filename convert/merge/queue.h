/* The inputs of a merge, in order: named files, directories and lists. */
#ifndef PK_CONVERT_MERGE_QUEUE_H
#define PK_CONVERT_MERGE_QUEUE_H

#include "support/diag.h"
#include <profkit/profile.h>

struct pk_queued_input {
    const char *path;
    uint64_t weight;
    bool found;              /* in a directory, so it need not be a profile */
    int16_t list_errno;      /* `path` is a directory that cannot be listed */
    uint32_t root_length;    /* of that directory's part of `path`, with the slash */
    uint32_t run_length;     /* of the end of that part which is the folder of a GCC run, or 0 */
    uint32_t share;          /* its place in the queue's `shares` plus 1, or 0 */
    const char *hidden_path; /* where the file is, if a merge has taken its name away; else NULL */
    const pk_profile *profile; /* in place of a file; else NULL */
};

struct pk_input_share {
    const char *path;
    double share;
};

/* Starts zeroed, but for the settings. */
struct pk_merge_queue {
    PK_ARRAY(struct pk_queued_input) inputs;
    PK_ARRAY(struct pk_input_share) shares;
    struct pk_arena paths;
    bool left_out_output;
    /* Settings: */
    unsigned threads;
    const char *output; /* left out of directories; may be NULL */
    bool keep_unlisted; /* a directory that cannot be listed is an input, and not an error */
    const struct pk_listener *listener; /* hears of hidden inputs; may be NULL */
};

pk_error *pk_queue_add_path(struct pk_merge_queue *queue, const char *path, uint64_t weight);
pk_error *pk_queue_add_list(struct pk_merge_queue *queue, const char *list);
/* Whether a file's name says that it was meant to be a profile. */
bool pk_has_profile_name(const char *name);
void pk_queue_release(struct pk_merge_queue *queue);

#endif
