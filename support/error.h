/* Making errors. The code that finds a fault gives the cause; callers add the place as the error
 * passes up. Every pk_error_* decorator accepts NULL, returns its argument and keeps what an inner
 * caller has already said. */
#ifndef PK_SUPPORT_ERROR_H
#define PK_SUPPORT_ERROR_H

#include "support/base.h"
#include <profkit/error.h>

#define PK_TRY(call)                                                                               \
    do {                                                                                           \
        pk_error *pk_try_error = (call);                                                           \
        if (PK_UNLIKELY(pk_try_error))                                                             \
            return pk_try_error;                                                                   \
    } while (0)

/* For allocating calls, which give false or NULL on failure. */
#define PK_TRY_ALLOC(succeeded)                                                                    \
    do {                                                                                           \
        if (PK_UNLIKELY(!(succeeded)))                                                             \
            return pk_error_no_memory();                                                           \
    } while (0)

#define PK_MAKES_ERROR __attribute__((returns_nonnull, warn_unused_result, cold))

PK_MAKES_ERROR PK_PRINTF(2, 3) pk_error *pk_error_new(enum pk_error_code code, const char *cause,
                                                      ...);
PK_MAKES_ERROR PK_PRINTF(3, 4) pk_error *pk_error_at_offset(enum pk_error_code code,
                                                            uint64_t offset, const char *cause,
                                                            ...);
PK_MAKES_ERROR PK_PRINTF(3, 4) pk_error *pk_error_at_line(enum pk_error_code code, uint64_t line,
                                                          const char *cause, ...);
/* `action` completes "cannot ...". */
PK_MAKES_ERROR pk_error *pk_error_system(int system_errno, const char *action, const char *path);
PK_MAKES_ERROR pk_error *pk_error_no_memory(void);

void pk_error_set_file(pk_error *error, const char *file);
void pk_error_set_function(pk_error *error, struct pk_span function);
void pk_error_set_advice(pk_error *error, const char *advice);
void pk_error_set_id(pk_error *error, const char *id);

/* Inline, so that static analysis sees that an error stays an error. */
static inline pk_error *pk_error_in_file(pk_error *error, const char *file) {
    if (error)
        pk_error_set_file(error, file);
    return error;
}

static inline pk_error *pk_error_in_function(pk_error *error, struct pk_span function) {
    if (error)
        pk_error_set_function(error, function);
    return error;
}

/* Replaces the general advice that comes with the error's code. */
static inline pk_error *pk_error_advise(pk_error *error, const char *advice) {
    if (error)
        pk_error_set_advice(error, advice);
    return error;
}

/* `id` is a string literal: the id of the validator's rule for this fault. */
static inline pk_error *pk_error_with_id(pk_error *error, const char *id) {
    if (error)
        pk_error_set_id(error, id);
    return error;
}

static inline enum pk_error_code pk_error_code_of(const pk_error *error) {
    return pk_error_details(error)->code;
}

#endif
