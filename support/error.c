#include "support/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct pk_error {
    struct pk_error_details details;
    char *cause, *advice, *file, *function, *message;
};

static pk_error no_memory = {
    .details = {.code = PK_ERROR_NO_MEMORY, .cause = "out of memory", .offset = PK_NO_OFFSET}};

static const struct {
    const char *text;
    enum pk_remedy remedy;
} general_advice[PK_ERROR_IMPOSSIBLE + 1] = {
    [PK_ERROR_UNRECOGNIZED] = {"see which formats are read", PK_REMEDY_LIST_FORMATS},
    [PK_ERROR_TRUNCATED] = {"its writer was killed or the disk was full, so produce it again"},
    [PK_ERROR_MALFORMED] = {"correct the file or produce it again"},
    [PK_ERROR_VERSION] = {"see which versions are known", PK_REMEDY_LIST_FORMATS},
    [PK_ERROR_INCOMPATIBLE] = {"merge each group of inputs on its own"},
    [PK_ERROR_LOSSY] = {"accept the loss to go on", PK_REMEDY_ACCEPT_LOSS},
};

const char *pk_fault_id(enum pk_fault fault) {
#define ID(name, id) id,
    static const char *const ids[] = {NULL, PK_FAULTS(ID)};
    return ids[fault];
}

pk_error *pk_error_no_memory(void) {
    return &no_memory;
}

PK_PRINTF(2, 0)
static pk_error *make(struct pk_error_details details, const char *cause, va_list args) {
    pk_error *error = calloc(1, sizeof *error);
    if (!error || vasprintf(&error->cause, cause, args) < 0) {
        free(error);
        return &no_memory;
    }
    error->details = details;
    error->details.cause = error->cause;
    error->details.advice = general_advice[details.code].text;
    error->details.remedy = general_advice[details.code].remedy;
    return error;
}

#define RETURN_NEW_ERROR(...)                                                                      \
    va_list args;                                                                                  \
    va_start(args, cause);                                                                         \
    pk_error *error = make((struct pk_error_details){.code = code, __VA_ARGS__}, cause, args);     \
    va_end(args);                                                                                  \
    return error

pk_error *pk_error_new(enum pk_error_code code, const char *cause, ...) {
    RETURN_NEW_ERROR(.offset = PK_NO_OFFSET);
}

pk_error *pk_error_at_offset(enum pk_error_code code, uint64_t offset, const char *cause, ...) {
    RETURN_NEW_ERROR(.offset = offset);
}

pk_error *pk_error_at_line(enum pk_error_code code, uint64_t line, const char *cause, ...) {
    RETURN_NEW_ERROR(.offset = PK_NO_OFFSET, .line = line);
}

pk_error *pk_error_system(int system_errno, const char *action, const char *path) {
    pk_error *error =
        pk_error_new(PK_ERROR_SYSTEM, "cannot %s: %s", action, strerror(system_errno));
    if (error != &no_memory)
        error->details.system_errno = system_errno;
    return pk_error_in_file(error, path);
}

/* A detail that cannot be copied is left out; the cause still stands. */
static void set_once(pk_error *error, char **owned, const char **shown, struct pk_span text) {
    if (error != &no_memory && !*owned && text.data)
        *shown = *owned = strndup(text.data, text.size);
}

void pk_error_set_file(pk_error *error, const char *file) {
    if (file)
        set_once(error, &error->file, &error->details.file, pk_span_of(file));
}

void pk_error_set_function(pk_error *error, struct pk_span function) {
    set_once(error, &error->function, &error->details.function, function);
}

void pk_error_set_remedy(pk_error *error, enum pk_remedy remedy, const char *advice) {
    if (!advice || error == &no_memory || error->advice)
        return;
    set_once(error, &error->advice, &error->details.advice, pk_span_of(advice));
    bool is_loss = error->details.code == PK_ERROR_LOSSY;
    error->details.remedy = !remedy && is_loss ? PK_REMEDY_ACCEPT_LOSS : remedy;
}

void pk_error_set_fault(pk_error *error, enum pk_fault fault, uint64_t number) {
    if (error == &no_memory)
        return;
    error->details.fault = fault;
    error->details.id = pk_fault_id(fault);
    error->details.number = number;
}

void pk_error_drop_advice(pk_error *error) {
    if (error == &no_memory)
        return;
    free(error->advice);
    error->details.advice = error->advice = NULL;
    error->details.remedy = PK_REMEDY_NONE;
}

const char *pk_error_own_advice(const pk_error *error) {
    return error->advice;
}

bool pk_error_is_shortage(const pk_error *error) {
    int number = error->details.system_errno;
    return error == &no_memory || number == ENOMEM || number == EMFILE || number == ENFILE ||
           number == ENOBUFS;
}

pk_error *pk_error_rename_file(pk_error *error, const char *temporary, const char *file) {
    if (!error || !error->file || strcmp(error->file, temporary) != 0)
        return error;
    free(error->file);
    error->details.file = error->file = NULL;
    return pk_error_in_file(error, file);
}

const struct pk_error_details *pk_error_details(const pk_error *error) {
    return &error->details;
}

const char *pk_error_message(pk_error *error) {
    const struct pk_error_details *details = &error->details;
    if (error == &no_memory)
        return details->cause;
    free(error->message);
    error->message = NULL;
    size_t size;
    FILE *text = open_memstream(&error->message, &size);
    if (!text)
        return details->cause;
    if (details->file)
        fprintf(text, "%s: ", details->file);
    if (details->line)
        fprintf(text, "line %" PRIu64 ": ", details->line);
    else if (details->offset != PK_NO_OFFSET)
        fprintf(text, "offset %" PRIu64 ": ", details->offset);
    if (details->function)
        fprintf(text, "%s: ", details->function);
    fputs(details->cause, text);
    if (details->advice)
        fprintf(text, "; %s", details->advice);
    return fclose(text) == 0 && error->message ? error->message : details->cause;
}

void pk_error_free(pk_error *error) {
    if (!error || error == &no_memory)
        return;
    free(error->cause);
    free(error->advice);
    free(error->file);
    free(error->function);
    free(error->message);
    free(error);
}
