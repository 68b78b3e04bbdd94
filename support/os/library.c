#include "support/os/library.h"

#include <dlfcn.h>

pk_error *pk_library_load(const char *file, const struct pk_import *imports, size_t count) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL), *function = library;
    for (size_t i = 0; function && i < count; i++) {
        function = dlsym(library, imports[i].name);
        memcpy(imports[i].pointer, (const void *)&function, sizeof function);
    }
    if (function)
        return NULL;
    return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE, "cannot load %s: %s", file, dlerror()),
                           "install that library, which is a part of elfutils");
}
