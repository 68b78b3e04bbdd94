#include "support/os/output/signals.h"

#include <errno.h>
#include <pthread.h>

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGXFSZ,   SIGXCPU,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGPIPE, SIGVTALRM, SIGPROF};

void pk_signals_hold(struct pk_held_signals *signals) {
    sigset_t *old_mask = &signals->old_mask;
    sigemptyset(&signals->held);
    pthread_sigmask(SIG_BLOCK, NULL, old_mask);
    for (size_t i = 0; i < PK_COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
            !sigismember(old_mask, fatal_signals[i]))
            sigaddset(&signals->held, fatal_signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &signals->held, NULL);
}

pk_error *pk_signals_check(const struct pk_held_signals *signals, const char *path) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < PK_COUNT_OF(fatal_signals); i++)
        if (sigismember(&signals->held, fatal_signals[i]) &&
            sigismember(&pending, fatal_signals[i]))
            return pk_error_system(EINTR, "write", path);
    return NULL;
}

void pk_signals_release(const struct pk_held_signals *signals) {
    pthread_sigmask(SIG_SETMASK, &signals->old_mask, NULL);
}
