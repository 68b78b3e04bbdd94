/* The output of a merge, which may hold earlier counts. It is a file or a directory, of any format.
 * Merges into one output take turns: each holds its lock from before the scan until it is freed. */
#ifndef PK_CONVERT_MERGE_STORED_H
#define PK_CONVERT_MERGE_STORED_H

#include "support/os/lock.h"

/* Starts zeroed. */
struct pk_stored_output {
    struct pk_lock name_lock, file_lock;
    struct pk_file_set files; /* the output, or every file below it, as the merge found them */
    bool is_input;
    struct pk_journal *journal; /* NULL unless inputs are consumed */
    struct pk_arena paths;
};

/* Takes the lock, and completes what a killed merge left. */
pk_error *pk_stored_output_open(struct pk_stored_output *stored, const char *path, bool consume);
void pk_stored_output_close(struct pk_stored_output *stored);

#endif
