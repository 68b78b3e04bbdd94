/* Conventions shared by the whole API.
 *
 * - A function that can fail returns `pk_error *`: NULL on success.
 * - An options struct begins with `size`; set it to `sizeof` the struct, so that the struct can
 *   grow. A zero field, or a NULL struct, means the default.
 * - What an accessor returns is borrowed until the profile changes or is freed.
 * - Many threads may read one profile at once; one may change it.
 * - Every `*_free` accepts NULL. The library never prints and never exits. */
#ifndef PROFKIT_BASE_H
#define PROFKIT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PK_API extern "C" __attribute__((visibility("default")))
#else
#define PK_API __attribute__((visibility("default")))
#endif

typedef struct pk_error pk_error;
typedef struct pk_profile pk_profile;

struct pk_strings {
    const char *const *items;
    size_t count;
};

/* The library's version, such as "0.1.0". */
PK_API const char *pk_version(void);

#endif
