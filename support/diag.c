#include "support/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void pk_diagnose(const struct pk_listener *listener, struct pk_diagnostic about,
                 const char *message, ...) {
    if (!listener || !listener->receive)
        return;
    char text[4096];
    va_list args;
    va_start(args, message);
    vsnprintf(text, sizeof text, message, args);
    va_end(args);
    about.message = text;
    about.id = pk_fault_id(about.fault);
    about.remedy = about.cause ? pk_error_details(about.cause)->remedy : about.remedy;
    listener->receive(&about, listener->arg);
}

pk_error *pk_accept_loss(pk_error *loss, bool lossy, const struct pk_listener *listener) {
    const struct pk_error_details *details = pk_error_details(loss);
    if (!lossy || details->code != PK_ERROR_LOSSY)
        return loss;
    enum pk_fault fault = details->fault ? details->fault : PK_FAULT_DATA_DROPPED;
    pk_diagnose(listener, PK_WARN(fault, .file = details->file, .function = details->function),
                "%s", details->cause);
    pk_error_free(loss);
    return NULL;
}

static const char *keep(struct pk_diag_log *log, const char *text) {
    return text ? pk_arena_string(&log->text, pk_span_of(text)) : NULL;
}

static void append(const struct pk_diagnostic *diagnostic, void *arg) {
    struct pk_diag_log *log = arg;
    struct pk_diagnostic copy = *diagnostic;
    copy.message = keep(log, diagnostic->message);
    copy.file = keep(log, diagnostic->file);
    copy.function = keep(log, diagnostic->function);
    copy.cause = NULL;
    if (copy.message)
        (void)PK_ARRAY_PUSH(&log->entries, copy);
}

struct pk_listener pk_diag_log_listener(struct pk_diag_log *log) {
    return (struct pk_listener){append, log};
}

void pk_diag_log_flush(struct pk_diag_log *log, const struct pk_listener *listener) {
    for (size_t i = 0; listener && listener->receive && i < log->entries.count; i++)
        listener->receive(&log->entries.items[i], listener->arg);
    PK_ARRAY_FREE(&log->entries);
    pk_arena_release(&log->text);
}
