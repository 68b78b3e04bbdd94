/* The spellings under which compilers look a function up. Readers never rewrite a name; rules and
 * converters ask here. Every result is a piece of the name that was given. */
#ifndef PK_MODEL_NAMES_CANONICAL_H
#define PK_MODEL_NAMES_CANONICAL_H

#include "support/base.h"
#include <profkit/rename.h>

/* A static function is `file;name` in an instrumentation profile, and before LLVM 18 `file:name`.
 */
struct pk_name_parts {
    struct pk_span file; /* empty if there is none */
    struct pk_span function;
    char separator; /* ';', ':' or 0 */
};

struct pk_name_parts pk_name_split(struct pk_span name);

static inline bool pk_is_slash(char byte) {
    return byte == '/' || byte == '\\';
}

static inline struct pk_span pk_source_base_name(struct pk_span path) {
    size_t start = path.size;
    while (start && !pk_is_slash(path.data[start - 1]))
        start--;
    return pk_span_from(path, start);
}

/* `name` without the suffixes that the policy cuts. Dots in the file of `file;name` do not count.
 */
struct pk_span pk_canonical_name(struct pk_span name, enum pk_suffix_policy policy);
/* The same, but PK_CUT_KNOWN spares the suffixes under which clang looks counters up. */
struct pk_span pk_canonical_counter_name(struct pk_span name, enum pk_suffix_policy policy);

/* What precedes the first dot: all that GCC up to 15 reads of a name. */
struct pk_span pk_name_stem(struct pk_span name);

/* All that PK_CUT_KNOWN cuts, such as ".part.0.llvm.7"; empty if the name has no such suffix. */
static inline struct pk_span pk_clone_suffix(struct pk_span name) {
    return pk_span_from(name, pk_canonical_name(name, PK_CUT_KNOWN).size);
}

/* The ".llvm.N" of a static function that ThinLTO made global, or the ".N" that full LTO gives all
 * but one of those that share a name. Empty if the name ends in neither. */
struct pk_span pk_link_time_suffix(struct pk_span name);

/* The ".__uniq.N" of -funique-internal-linkage-names; empty if the name has none. */
struct pk_span pk_uniq_suffix(struct pk_span name);

/* A legacy Rust symbol ends in a hash of this size. */
enum { PK_RUST_HASH_SIZE = sizeof "17h0123456789abcdefE" - 1 };
/* Its size without any suffix, which cannot be found by the dots; 0 for any other symbol. */
size_t pk_legacy_rust_size(struct pk_span symbol);

#endif
