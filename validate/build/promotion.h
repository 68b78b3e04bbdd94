/* Link-time optimisation renames static functions. ThinLTO makes one that another module uses
 * global, as `f.llvm.N`, where N is a hash of its module. Full LTO numbers those that share a name,
 * as `f.N`. The second stage of context-sensitive PGO counts them under these names. But N is
 * another number in the final build, so LLVM loses these records. */
#ifndef PK_VALIDATE_BUILD_PROMOTION_H
#define PK_VALIDATE_BUILD_PROMOTION_H

#include "validate/build/build.h"

/* Gives, for each name of the profile that has such a suffix, the one that it has in the
 * final program; an empty one if the build does not show that. `*out` is scratch memory. */
pk_error *pk_find_final_suffixes(const struct pk_subject *subject, struct pk_span **out);

#endif
