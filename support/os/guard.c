#include "support/os/guard.h"

_Thread_local pk_input_guard *pk_current_guard;

pk_error *pk_guard_new(pk_input_guard **out) {
    PK_TRY_ALLOC(*out = malloc(sizeof **out));
    **out = (pk_input_guard){PTHREAD_MUTEX_INITIALIZER};
    return NULL;
}

pk_error *pk_input_guard_new(pk_input_guard **out) {
    *out = NULL;
    if (pk_current_guard)
        return pk_error_new(PK_ERROR_USAGE, "this thread already has an input guard");
    PK_TRY(pk_guard_new(out));
    pk_current_guard = *out;
    return NULL;
}

void pk_input_guard_free(pk_input_guard *guard) {
    if (!guard)
        return;
    if (pk_current_guard == guard)
        pk_current_guard = NULL;
    pk_file_set_release(&guard->files);
    pthread_mutex_destroy(&guard->lock);
    free(guard);
}

pk_input_guard *pk_guard_enter(pk_input_guard *guard) {
    pk_input_guard *outer = pk_current_guard;
    pk_current_guard = outer ? outer : guard;
    return outer;
}

void pk_guard_leave(pk_input_guard *outer) {
    pk_current_guard = outer;
}

pk_error *pk_guard_note_read(struct pk_file_status file) {
    pk_input_guard *guard = pk_current_guard;
    if (!guard || file.type != PK_REGULAR_FILE)
        return NULL;
    pthread_mutex_lock(&guard->lock);
    pk_error *error = pk_file_set_add(&guard->files, file);
    pthread_mutex_unlock(&guard->lock);
    return error;
}

pk_error *pk_input_guard_check(const char *path) {
    pk_input_guard *guard = pk_current_guard;
    if (!guard || strcmp(path, "-") == 0)
        return NULL;
    struct pk_file_status file = pk_path_status(path);
    pthread_mutex_lock(&guard->lock);
    bool was_read = pk_file_set_has(&guard->files, file);
    pthread_mutex_unlock(&guard->lock);
    return was_read ? pk_error_advise(
                          pk_error_in_file(
                              pk_error_with_fault(pk_error_new(PK_ERROR_INCOMPATIBLE,
                                                               "the output would replace an input"),
                                                  PK_FAULT_OUTPUT_IS_INPUT),
                              path),
                          "name another file")
                    : NULL;
}

pk_error *pk_input_guard_add(const char *path) {
    return pk_guard_note_read(pk_path_status(path));
}
