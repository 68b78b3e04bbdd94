/* Sending diagnostics, at once or (from a worker thread) later and in order. */
#ifndef PK_SUPPORT_DIAG_H
#define PK_SUPPORT_DIAG_H

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

/* `about` gives everything but the message and the id. `listener` may be NULL or empty. */
PK_PRINTF(3, 4)
void pk_diagnose(const struct pk_listener *listener, struct pk_diagnostic about,
                 const char *message, ...);

/* The arguments are a fault and any further fields, such as `.file` and `.remedy`. */
#define PK_WARN(...) ((struct pk_diagnostic){.severity = PK_WARNING, .fault = __VA_ARGS__})
#define PK_INFORM(...) ((struct pk_diagnostic){.severity = PK_NOTE, .fault = __VA_ARGS__})

/* Takes over a PK_ERROR_LOSSY error. Under `lossy` it becomes a warning with the error's fault. */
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
