/* Where the functions of a program are in its source, as its debug information says. */
#ifndef PK_REPORT_SOURCE_DECLARATIONS_H
#define PK_REPORT_SOURCE_DECLARATIONS_H

#include "object/object.h"

struct pk_declared {
    pk_name_id symbol;
    pk_name_id file, unit; /* among the paths; the unit is the file that was compiled */
    uint32_t line;
    uint64_t plain_key; /* of the symbol, at PK_SAME_ACROSS_KINDS */
};

/* Starts zeroed. A function that many units have is listed once. */
struct pk_declarations {
    PK_ARRAY(struct pk_declared) list;
    struct pk_names symbols;
    struct pk_names paths;    /* whole, where the program says so, and without "." and ".." */
    struct pk_id_index index; /* by the plain key, and by the GUID of a symbol with a suffix */
    struct pk_span root;      /* the directory that holds every unit, with its slash */
    bool has_root;
};

pk_error *pk_declarations_add_dwarf(struct pk_declarations *declarations, struct pk_object *object);
/* The function that a profile calls so; NULL if there is none, or namesakes cannot be told apart.
 * Marks in `met`, by position in the list, all that it might be. */
const struct pk_declared *pk_declarations_find(const struct pk_declarations *declarations,
                                               struct pk_name name, bool *met);
void pk_declarations_release(struct pk_declarations *declarations);

/* Adds `path`, which may be relative to `directory`. */
pk_error *pk_declarations_add_path(struct pk_declarations *declarations, struct pk_span directory,
                                   struct pk_span path, pk_name_id *id);
/* The same for a file that was compiled in `directory`. The root then holds both. */
pk_error *pk_declarations_add_unit(struct pk_declarations *declarations, struct pk_span directory,
                                   struct pk_span path, pk_name_id *id);
/* From the root, if it lies below it. */
const char *pk_declarations_path(const struct pk_declarations *declarations, pk_name_id path);

#endif
