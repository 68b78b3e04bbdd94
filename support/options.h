/* Options structs that can grow. Whatever a caller passes is checked once, at the public function
 * that receives it. pk_options_load then reads the nested ones. */
#ifndef PK_SUPPORT_OPTIONS_H
#define PK_SUPPORT_OPTIONS_H

#include "support/error.h"
#include <profkit/io.h>

/* Refuses a struct without a size, or a newer one that sets a field beyond `size`. */
PK_MUST_CHECK pk_error *pk_options_check(const void *given, size_t size);
#define PK_CHECK_OPTIONS(given) pk_options_check(given, sizeof *(given))

/* Checks `given`, which may be NULL, and copies it. `*current` is zeroed on failure. */
PK_MUST_CHECK pk_error *pk_options_take(void *current, size_t size, const void *given);
#define PK_TAKE_OPTIONS(current, given) pk_options_take(current, sizeof *(current), given)

/* These check the nested structs too. */
PK_MUST_CHECK pk_error *pk_take_read_options(struct pk_read_options *current,
                                             const struct pk_read_options *given);
PK_MUST_CHECK pk_error *pk_take_write_options(struct pk_write_options *current,
                                              const struct pk_write_options *given);

#endif
