/* The coverage mappings in one program, library, object or archive, with regions still encoded. */
#ifndef PK_FORMATS_COVERAGE_COVMAP_H
#define PK_FORMATS_COVERAGE_COVMAP_H

#include "model/names/name_list.h"
#include "object/object.h"

/* The source files that the functions of a translation unit refer to by number. */
struct pk_translation_unit {
    uint64_t digest; /* of the stored list; functions find their unit by it */
    const struct pk_span *files;
    uint32_t file_count;
};

struct pk_function_mapping {
    uint32_t name, unit; /* indexes into the lists of the covmap */
    uint64_t hash;
    struct pk_span encoded;
    bool has_unused_copy;
    bool is_compiled_again; /* it is static, and its program has compiled another of that name */
};

/* It starts zeroed, and owns all that it points to. */
struct pk_covmap {
    PK_ARRAY(struct pk_translation_unit) units;
    PK_ARRAY(struct pk_function_mapping) functions; /* of each object, one for each name */
    struct pk_name_list names; /* also of functions that have counters and no mapping */
    struct pk_span build_id;   /* may be empty */
    bool is_linked;
    PK_ARRAY(struct pk_sink) name_buffers;
    size_t used_buffers;
    struct pk_arena arena;
};

/* Adds the mappings of one object, which may have none. `compilation_directory` replaces the one
 * that the object states, unless it is NULL. */
pk_error *pk_covmap_add_object(struct pk_covmap *covmap, struct pk_object *object,
                               const char *compilation_directory, unsigned threads);
/* Empties it, and keeps the memory for the next binary. */
void pk_covmap_clear(struct pk_covmap *covmap);
void pk_covmap_release(struct pk_covmap *covmap);

#endif
