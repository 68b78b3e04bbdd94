/* Telling a directory of GCC runs from one tree. */
#ifndef PK_CONVERT_MERGE_GCC_RUNS_H
#define PK_CONVERT_MERGE_GCC_RUNS_H

#include "convert/merge/queue.h"

/* `inputs` were found in one directory. If it holds a tree for each run, as after
 * -fprofile-generate=runs/%p, this moves the root of each .gcda down to the folder of its run. */
pk_error *pk_find_gcc_runs(struct pk_queued_input *inputs, size_t count);

#endif
