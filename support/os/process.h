/* Running another program, without a shell. */
#ifndef PK_SUPPORT_OS_PROCESS_H
#define PK_SUPPORT_OS_PROCESS_H

#include "support/io/sink.h"

struct pk_process {
    const char *directory;
    const char *const *arguments; /* end with NULL; the first is looked up as a shell would */
    /* Called as standard error grows. The program is ended as soon as this gives true. */
    bool (*has_said_enough)(struct pk_span said, void *arg);
    void *arg;
};

struct pk_process_end {
    bool was_ended; /* by `has_said_enough`; the others are then 0 */
    int exit_code, signal;
};

/* Appends its standard error to a memory sink. Its input and output are /dev/null. */
pk_error *pk_process_run(const struct pk_process *process, struct pk_sink *said,
                         struct pk_process_end *end);

#endif
