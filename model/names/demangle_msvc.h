/* The names of Microsoft's C++ ABI, which clang uses for Windows too. */
#ifndef PK_MODEL_NAMES_DEMANGLE_MSVC_H
#define PK_MODEL_NAMES_DEMANGLE_MSVC_H

#include "support/base.h"

/* Every step of the result is a piece of this. */
struct pk_msvc_scratch {
    char text[32 << 10];
};

/* The qualified name and the parameters, spelled as for other targets: `ns::Box<int>::get(char
 * const*) const`. The parameters are left out if they cannot be read. Empty if the name cannot. */
struct pk_span pk_demangle_msvc(struct pk_span mangled, struct pk_msvc_scratch *scratch);

#endif
