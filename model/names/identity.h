/* Which function is which. Two names are the same function at a level if their keys are equal. */
#ifndef PK_MODEL_NAMES_IDENTITY_H
#define PK_MODEL_NAMES_IDENTITY_H

#include "model/names/canonical.h"
#include "model/names/names.h"
#include "support/io/sink.h"

/* What each level leaves of "src/a.c;f.__uniq.7.llvm.9". A name's own GUID is the exact level. */
enum pk_identity {
    PK_SAME_SYMBOL,       /* f.__uniq.7.llvm.9: what a symbol table has */
    PK_SAME_FUNCTION,     /* src/a.c and f.__uniq.7: no clone suffix, and either delimiter */
    PK_SAME_ACROSS_KINDS, /* f: what counters, samples and blocks all know of it */
    PK_SAME_ACROSS_BUILDS /* a.c and f: no directory, and no hash or codegen unit of Rust */
};

/* But for PK_SAME_ACROSS_BUILDS, a key without a file is the GUID of what is left, so that it meets
 * a name that is known only by its MD5. Other keys differ from run to run. */
uint64_t pk_function_key(struct pk_name name, enum pk_identity level);

/* The piece of the name that PK_SAME_SYMBOL leaves. */
struct pk_span pk_symbol_of(struct pk_span name);
/* The piece that PK_SAME_ACROSS_KINDS leaves. */
struct pk_span pk_plain_symbol_of(struct pk_span name);
bool pk_is_rust_name(struct pk_span name);
/* Whether it is a legacy Rust symbol with a dot inside, where LLVM's sample loader cuts it. */
bool pk_is_cut_by_sample_loader(struct pk_span symbol);

/* `file;name` for `file:name` and the reverse, in `room`; NULL data if the name has no file. */
struct pk_span pk_other_delimiter(struct pk_span name, struct pk_sink *room);
/* The symbol of a static function in a build with or without -funique-internal-linkage-names. */
void pk_put_static_symbol(struct pk_sink *out, struct pk_name_parts parts, bool unique);

#endif
