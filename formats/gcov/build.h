/* What gcc will look up when it compiles a build, as a tree without counts. */
#ifndef PK_FORMATS_GCOV_BUILD_H
#define PK_FORMATS_GCOV_BUILD_H

#include "formats/format.h"
#include "model/profile.h"

/* `paths` are instrumented objects, archives and programs, .gcno files, profiles of the build, and
 * directories of them. `read_profile` is pk_read_one_file, which a format cannot call by itself.
 * The result is settled; the caller frees it even after a failure. */
pk_error *pk_gcov_read_build(struct pk_strings paths, pk_file_reader *read_profile,
                             pk_profile **out);

#endif
