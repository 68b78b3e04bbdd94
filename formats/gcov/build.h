/* What gcc will look up when it compiles a build, as a tree without counts. */
#ifndef PK_FORMATS_GCOV_BUILD_H
#define PK_FORMATS_GCOV_BUILD_H

#include "model/profile.h"

/* `paths` are instrumented objects, archives and programs, .gcno and .gcda files, and directories
 * of them. With `for_names`, the symbols of code that is not instrumented count too, and graphs are
 * not looked for. The result is settled; the caller frees it even after a failure. */
pk_error *pk_gcov_read_build(struct pk_strings paths, bool for_names, pk_profile **out);

#endif
