/* Finding the program behind a raw profile by its build id. */
#ifndef PK_FORMATS_DEBUG_FILES_H
#define PK_FORMATS_DEBUG_FILES_H

#include "support/arena.h"
#include "support/error.h"
#include <profkit/io.h>

enum { PK_MAX_BUILD_ID = 64 };

struct pk_build_id_text {
    char digits[2 * PK_MAX_BUILD_ID + 1];
};

/* Longer ids are cut. */
struct pk_build_id_text pk_build_id_text(struct pk_span id);

static inline bool pk_looks_for_debug_files(const struct pk_read_options *options) {
    return options->debug_directories.count || options->debuginfod;
}

/* Tries the directories, and then the servers if the options allow it. `*path` is in `arena`. */
pk_error *pk_find_debug_file(const struct pk_read_options *options, struct pk_span build_id,
                             struct pk_arena *arena, const char **path);

#endif
