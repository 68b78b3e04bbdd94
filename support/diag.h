/* Sending diagnostics, at once or (from a worker thread) later and in order. */
#ifndef PK_SUPPORT_DIAG_H
#define PK_SUPPORT_DIAG_H

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

/* `about` gives everything but the message. `listener` may be NULL or empty. */
PK_PRINTF(3, 4)
void pk_diagnose(const struct pk_listener *listener, struct pk_diagnostic about,
                 const char *message, ...);

#define PK_WARN(rule, ...) ((struct pk_diagnostic){.id = rule, .severity = PK_WARNING, __VA_ARGS__})
#define PK_INFORM(rule, ...) ((struct pk_diagnostic){.id = rule, .severity = PK_NOTE, __VA_ARGS__})

/* Takes over a PK_ERROR_LOSSY error. Under `lossy` it becomes a warning with the error's id. */
pk_error *pk_accept_loss(pk_error *loss, bool lossy, const struct pk_listener *listener);

/* Starts zeroed. */
struct pk_diag_log {
    struct pk_arena text;
    PK_ARRAY(struct pk_diagnostic) entries;
};

struct pk_listener pk_diag_log_listener(struct pk_diag_log *log);
/* Sends everything to `listener`, which may be NULL, and empties the log. */
void pk_diag_log_flush(struct pk_diag_log *log, const struct pk_listener *listener);

#endif
