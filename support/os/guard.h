/* The files that an operation has read, and that its outputs must not replace. A guard is current
 * on one thread and on the workers that it starts, so a reader that finds a further file by itself
 * needs no code to protect it. */
#ifndef PK_SUPPORT_OS_GUARD_H
#define PK_SUPPORT_OS_GUARD_H

#include "support/os/file.h"
#include <profkit/io.h>

#include <pthread.h>

struct pk_input_guard {
    pthread_mutex_t lock;
    struct pk_file_set files;
    bool sync_outputs; /* they hold the only copy of what was read */
};

/* NULL if there is none. */
extern _Thread_local pk_input_guard *pk_current_guard;

/* Makes `guard` current, unless the caller's own is. Gives what pk_guard_leave takes. */
pk_input_guard *pk_guard_enter(pk_input_guard *guard);
void pk_guard_leave(pk_input_guard *outer);

/* Tells the current guard, if there is one. */
pk_error *pk_guard_note_read(struct pk_file_status file);

/* Makes a guard that is not current. */
pk_error *pk_guard_new(pk_input_guard **out);

#endif
