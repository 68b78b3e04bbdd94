/* The paths of source files. They are worked out as text, since the files may be elsewhere. */
#ifndef PK_FORMATS_COVERAGE_PATHS_H
#define PK_FORMATS_COVERAGE_PATHS_H

#include "support/arena.h"

/* These give NULL data when memory runs out. */

/* An absolute `path` is copied as it is. Any other is put below `directory`, without the `.` and
 * `..` that can go. */
struct pk_span pk_resolve_source_path(struct pk_arena *arena, struct pk_span directory,
                                      struct pk_span path);
/* Applies the first OLD,NEW whose OLD is a directory above `path`. Without one, gives `path`. */
struct pk_span pk_remap_source_path(struct pk_arena *arena, struct pk_strings remappings,
                                    struct pk_span path);

#endif
