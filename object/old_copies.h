/* The code that earlier builds have left in a directory. */
#ifndef PK_OBJECT_OLD_COPIES_H
#define PK_OBJECT_OLD_COPIES_H

#include "model/profile.h"
#include "object/inventory.h"

/* A record of the profile that fits one file of the build, and not a newer one. */
struct pk_outdated {
    uint32_t record;
    const char *older, *newer;
};

/* Starts zeroed. The caller frees `outdated`. */
struct pk_old_copies {
    bool found; /* some file was marked as passed over */
    PK_ARRAY(struct pk_outdated) outdated;
};

/* Marks each of `files` that a newer one replaces as passed over. `inventory` and `code` were read
 * from them, and the instrumented names have GUIDs. Without a profile, nothing tells an older build
 * from a similar program, so only a file of the same name can replace another. */
pk_error *pk_find_old_copies(struct pk_build_files *files, const struct pk_inventory *inventory,
                             const struct pk_code *code, const pk_profile *profile,
                             struct pk_old_copies *copies);

#endif
