/* Which runs of a training matter; docs/runs.md describes the listing. Its functions write as those
 * of <profkit/report.h> do. */
#ifndef PROFKIT_RUNS_H
#define PROFKIT_RUNS_H

#include <profkit/merge.h>
#include <profkit/report.h>

enum pk_run_grouping {
    PK_BY_DEFAULT,  /* by input, unless there is only one */
    PK_BY_RUN,      /* each file */
    PK_BY_INPUT,    /* each file or directory that was queued */
    PK_BY_DIRECTORY /* the files that lie in one directory */
};

/* Other fields mean what they do in pk_show_options. */
struct pk_runs_options {
    size_t size;
    enum pk_show_format format;
    enum pk_run_grouping by;
    bool mangled;
    uint64_t top;
    unsigned width;
    struct pk_strings remedy_words;
    /* Graph files of the build. With them, what an IR profile reaches is told by basic blocks and
     * not counters. A coverage mapping in the merger's `read.binary` does that for the front end's.
     */
    struct pk_strings graphs;
};

/* Lists the inputs that are queued, with the weights and shares that the merge would give them.
 * Call it once, in place of pk_merger_finish, on a merger that does not consume. */
PK_API PK_MUST_CHECK pk_error *pk_show_runs(pk_merger *merger, const char *path,
                                            const struct pk_runs_options *options);
PK_API PK_MUST_CHECK pk_error *pk_show_runs_memory(pk_merger *merger,
                                                   const struct pk_runs_options *options,
                                                   char **text, size_t *size);

#endif
