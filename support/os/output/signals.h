/* Holding back the signals that would end the process, until a temporary file is gone. */
#ifndef PK_SUPPORT_OS_OUTPUT_SIGNALS_H
#define PK_SUPPORT_OS_OUTPUT_SIGNALS_H

#include "support/error.h"

#include <signal.h>

struct pk_held_signals {
    sigset_t held, old_mask;
};

void pk_signals_hold(struct pk_held_signals *signals);
/* Fails if one of them is waiting, so that the write to `path` is given up. */
pk_error *pk_signals_check(const struct pk_held_signals *signals, const char *path);
void pk_signals_release(const struct pk_held_signals *signals);

#endif
