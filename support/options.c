#include "support/options.h"

#include <profkit/profkit.h>

pk_error *pk_options_check(const void *given, size_t size) {
    size_t given_size = size;
    if (given)
        memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size)
        return pk_error_new(PK_ERROR_USAGE, "the `size` of an options struct must be its sizeof");
    for (size_t at = size; at < given_size; at++)
        if (((const char *)given)[at])
            return pk_error_new(PK_ERROR_USAGE, "an option at offset %zu is unknown to profkit %s",
                                at, pk_version());
    return NULL;
}

pk_error *pk_options_take(void *current, size_t size, const void *given) {
    pk_error *error = pk_options_check(given, size);
    pk_options_load(current, size, error ? NULL : given);
    return error;
}

pk_error *pk_take_read_options(struct pk_read_options *current,
                               const struct pk_read_options *given) {
    PK_TRY(PK_TAKE_OPTIONS(current, given));
    PK_TRY(PK_CHECK_OPTIONS(current->samples));
    return PK_CHECK_OPTIONS(current->blocks);
}

pk_error *pk_take_write_options(struct pk_write_options *current,
                                const struct pk_write_options *given) {
    PK_TRY(PK_TAKE_OPTIONS(current, given));
    PK_TRY(PK_CHECK_OPTIONS(current->counters));
    PK_TRY(PK_CHECK_OPTIONS(current->coverage));
    PK_TRY(PK_CHECK_OPTIONS(current->samples));
    PK_TRY(PK_CHECK_OPTIONS(current->blocks));
    return PK_CHECK_OPTIONS(current->heap);
}
