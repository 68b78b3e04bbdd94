/* Which compiler made an object. */
#ifndef PK_OBJECT_TOOLCHAIN_H
#define PK_OBJECT_TOOLCHAIN_H

#include "object/object.h"

/* A program also holds start-up code from the system's compiler, so a later one here wins. */
enum pk_compiler { PK_UNKNOWN_COMPILER, PK_GCC, PK_APPLE_CLANG, PK_CLANG, PK_RUSTC };

/* A field is 0 where the object does not say. */
struct pk_toolchain {
    enum pk_compiler compiler;
    unsigned release;     /* the major number; for rustc, the one after "1." */
    unsigned llvm;        /* the LLVM release inside the compiler */
    uint64_t raw_version; /* the version word of its raw profiles, flags included */
    bool is_instrumented;
    bool is_linked;
};

/* Fills in the first three fields. */
pk_error *pk_object_find_compiler(struct pk_object *object, struct pk_toolchain *toolchain);
/* The same, from a text that holds the compiler's --version line. */
void pk_find_compiler(struct pk_span text, struct pk_toolchain *toolchain);
/* "clang", "rustc" and so on; NULL if it is unknown. */
const char *pk_compiler_name(enum pk_compiler compiler);

#endif
