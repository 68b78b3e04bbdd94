/* Conventions shared by the whole API.
 *
 * - A function that can fail returns `pk_error *`: NULL on success. The caller frees the error.
 * - An options struct begins with `size`. Zero the whole struct, then set `size` to its `sizeof`.
 *   A zero field, or a NULL struct, means the default. The fields that an older program lacks are
 *   zero. A newer program's struct is refused if it sets a field that this library lacks.
 * - Arguments, and all that they point to, are used only during the call, unless its comment says
 *   otherwise.
 * - What an accessor returns is borrowed until the profile changes or is freed.
 * - Many threads may read one profile at once; one may change it.
 * - Every `*_free` accepts NULL. The library never prints and never exits. */
#ifndef PROFKIT_BASE_H
#define PROFKIT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The version of these headers. The build reads it from here. */
#define PK_VERSION_MAJOR 0
#define PK_VERSION_MINOR 1
#define PK_VERSION_PATCH 0
#define PK_VERSION_NUMBER (PK_VERSION_MAJOR * 10000 + PK_VERSION_MINOR * 100 + PK_VERSION_PATCH)

#ifdef __cplusplus
#define PK_API extern "C" __attribute__((visibility("default")))
#else
#define PK_API __attribute__((visibility("default")))
#endif

/* The compiler warns if the caller ignores the error. */
#define PK_MUST_CHECK __attribute__((warn_unused_result))

typedef struct pk_error pk_error;
typedef struct pk_profile pk_profile;

struct pk_strings {
    const char *const *items;
    size_t count;
};

/* The version of the library that is running, such as "0.1.0". It is never freed. */
PK_API const char *pk_version(void);

#endif
