/* Recognising, among the functions of a build, those that a profile has under another name. */
#ifndef PK_VALIDATE_BUILD_RENAMES_H
#define PK_VALIDATE_BUILD_RENAMES_H

#include "validate/build/matching.h"

/* Pairs absent lookups with functions that have no profile, and updates both. */
pk_error *pk_find_renames(struct pk_matching *matching);
/* Whether two symbols are declared alike, apart from being static. */
bool pk_differ_in_linkage_only(struct pk_span a, struct pk_span b);

#endif
