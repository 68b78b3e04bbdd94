/* Shared libraries that few runs need. Linking one would add to the start-up time of every run, so
 * it is loaded at its first use, and stays. */
#ifndef PK_SUPPORT_OS_LIBRARY_H
#define PK_SUPPORT_OS_LIBRARY_H

#include "support/error.h"

struct pk_import {
    const char *name;
    void *pointer; /* to the function pointer that is to be set */
};

pk_error *pk_library_load(const char *file, const struct pk_import *imports, size_t count);

#endif
