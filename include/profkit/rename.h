/* Respelling the function names in a profile of any kind. Every use of a name changes, and records
 * whose keys then meet are merged. A name known only by its MD5 is found by `remap_file` alone. */
#ifndef PROFKIT_RENAME_H
#define PROFKIT_RENAME_H

#include <profkit/profile.h>

/* Which compiler-added suffixes to cut from a name. */
enum pk_suffix_policy {
    PK_CUT_NONE,
    /* `.llvm.N` and `.part.N`, as clang cuts them from callees. `.__uniq.N` stays. */
    PK_CUT_SELECTED,
    /* Everything from the first dot, as clang cuts it from its own functions. `.__uniq.N` stays,
     * since clang keeps it on the functions that have it. */
    PK_CUT_ALL,
    /* GCC's clones: `.isra.N`, `.constprop.N`, `.lto_priv.N`, `.part.N` and `.cold`. */
    PK_CUT_GCC_CLONES,
    /* Every suffix that clang or GCC is known to add to a copy or a piece of a function. In an
     * instrumentation profile, pieces that clang counts on their own, such as `.resume`, stay. */
    PK_CUT_KNOWN,
};

/* Applied to each name in the order of these fields. */
struct pk_rename_options {
    size_t size;
    const char *remap_file; /* lines of OLD NEW; `#` starts a comment line */
    struct pk_strings
        path_prefixes; /* OLD=NEW, for the file in `file;name`; the first match wins */
    enum pk_suffix_policy suffixes;
};

/* How many bytes of `name` the policy keeps. */
PK_API size_t pk_canonical_length(const char *name, size_t length, enum pk_suffix_policy policy);

#endif
