/* The names and graphs of a .gcno. */
#ifndef PK_FORMATS_GCOV_NOTES_H
#define PK_FORMATS_GCOV_NOTES_H

#include "formats/gcov/file.h"
#include "support/map.h"

struct pk_gcno_function {
    uint64_t ident;
    /* Arcs on the tree, and the entry and exit edges, are unknown. The others have the count 0. */
    struct pk_block_function data;
    struct pk_span name;
    uint32_t lineno_checksum, cfg_checksum;
};

/* Starts zeroed. The caller frees `functions`. */
struct pk_gcno {
    struct pk_gcov_file file;
    struct pk_span directory; /* in which gcc ran; empty before GCC 9 */
    PK_MAP(struct pk_gcno_function) functions;
};

/* The functions' arrays go to `arena`, and the texts point into `bytes`. */
pk_error *pk_gcno_parse(struct pk_gcno *gcno, struct pk_span bytes, struct pk_arena *arena);

/* Names the unit's functions, and gives them their graphs if the .gcno is of the same compilation.
 * If it is not, the error is PK_ERROR_INCOMPATIBLE, and the names stay. */
pk_error *pk_gcno_apply(const struct pk_gcno *gcno, const char *gcno_path, pk_profile *profile,
                        struct pk_gcov_unit *unit);
/* Parses the bytes and applies them. `gcno_path` may be NULL. */
pk_error *pk_gcno_apply_bytes(struct pk_span bytes, const char *gcno_path, pk_profile *profile,
                              struct pk_gcov_unit *unit);

#endif
