/* C++ names of either ABI, and Rust names, as people read them. For display only: the result is not
 * unique, and still has to be escaped for a terminal. */
#ifndef PK_MODEL_NAMES_DEMANGLE_H
#define PK_MODEL_NAMES_DEMANGLE_H

#include "support/base.h"

struct pk_demangled {
    char text[4096];
};

/* Whether a symbol starts as those of C++ or Rust do. */
static inline bool pk_is_mangled(struct pk_span symbol) {
    return pk_span_starts_with(symbol, "_Z") || pk_span_starts_with(symbol, "_R") ||
           pk_span_starts_with(symbol, "?");
}

/* Gives the readable form, kept in `buffer`, or `name` itself if it is not mangled or the result
 * would not fit. A `file;` or `file:` prefix stays, and a suffix follows in brackets:
 *
 *     a.cpp;_ZL4walki.llvm.42  ->  a.cpp;walk(int) [.llvm.42] */
struct pk_span pk_demangle(struct pk_span name, struct pk_demangled *buffer);
/* The same, but a name of the Itanium ABI lacks its parameters, which saves most of the time. */
struct pk_span pk_demangle_briefly(struct pk_span name, struct pk_demangled *buffer);
/* A demangled name up to its last list of parameters. */
struct pk_span pk_without_parameters(struct pk_span name);

#endif
