#ifndef PK_MODEL_CONTAINS_H
#define PK_MODEL_CONTAINS_H

#include "model/profile.h"

/* Whether each count of `part` has one at least as large at the same place in `whole`, as it has if
 * `whole` is a sum with `part` in it. The names of both have their GUIDs. */
pk_error *pk_profile_contains(const pk_profile *whole, const pk_profile *part, bool *contains);

#endif
