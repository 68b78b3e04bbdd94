/* Takes the place of support/os/library.c in the static executable. A shared library would bring
 * the machine's libc with it, which need not work beside the one that is linked in. */
#include "support/os/library.h"

pk_error *pk_library_load(const char *file, const struct pk_import *imports, size_t count) {
    (void)imports;
    (void)count;
    return pk_error_advise(
        pk_error_new(PK_ERROR_IMPOSSIBLE, "the static executable cannot load %s", file),
        "use a build of profkit that is linked dynamically");
}
