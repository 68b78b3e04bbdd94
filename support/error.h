/* Making errors. The code that finds a fault gives the cause; callers add the place as the error
 * passes up. Every pk_error_* decorator accepts NULL, returns its argument and keeps the place and
 * advice that an inner caller has already given. */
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
void pk_error_set_remedy(pk_error *error, enum pk_remedy remedy, const char *advice);
void pk_error_set_fault(pk_error *error, enum pk_fault fault, uint64_t number);
/* For an error whose advice has been followed, and that is only reported. */
void pk_error_drop_advice(pk_error *error);
/* NULL if the error has only the general advice of its code. */
const char *pk_error_own_advice(const pk_error *error);
const char *pk_fault_id(enum pk_fault fault);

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

/* Replaces the general advice that comes with the error's code. A program adds its own words for
 * `remedy` after the advice, so the advice should end with that remedy. */
static inline pk_error *pk_error_suggest(pk_error *error, enum pk_remedy remedy,
                                         const char *advice) {
    if (error)
        pk_error_set_remedy(error, remedy, advice);
    return error;
}

/* For advice that needs no setting. That of a PK_ERROR_LOSSY gets PK_REMEDY_ACCEPT_LOSS. */
static inline pk_error *pk_error_advise(pk_error *error, const char *advice) {
    return pk_error_suggest(error, PK_REMEDY_NONE, advice);
}

/* Replaces any fault that the error has. */
static inline pk_error *pk_error_with_fault(pk_error *error, enum pk_fault fault) {
    if (error)
        pk_error_set_fault(error, fault, 0);
    return error;
}

/* The caller's words for a remedy, or NULL. */
static inline const char *pk_remedy_words(struct pk_strings words, enum pk_remedy remedy) {
    return remedy && (size_t)remedy < words.count ? words.items[remedy] : NULL;
}

/* The process ran out of memory or descriptors, which is no fault of the file that it was reading.
 */
bool pk_error_is_shortage(const pk_error *error);
/* Names `file` in an error that names `temporary`. */
pk_error *pk_error_rename_file(pk_error *error, const char *temporary, const char *file);

static inline enum pk_error_code pk_error_code_of(const pk_error *error) {
    return pk_error_details(error)->code;
}

#endif
