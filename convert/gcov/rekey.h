/* Writing a tree anew for a build, as if that build had been trained. */
#ifndef PK_CONVERT_GCOV_REKEY_H
#define PK_CONVERT_GCOV_REKEY_H

#include "convert/gcov/match.h"

/* Numbers of functions, unless they say otherwise. */
struct pk_gcov_rekeying {
    size_t carried;
    size_t rekeyed, guessed; /* among those */
    size_t targets;          /* pairs whose callee got another ident */
    /* By function of the settled tree. The caller frees it, even after a failure. */
    bool *is_carried;
};

/* Makes a settled tree for -fprofile-use=DIR. A function that cannot be carried is left out, since
 * zeros would say that it is cold. Files of objects that the build lacks stay as they are. */
pk_error *pk_gcov_rekey(const struct pk_gcov_match *match, struct pk_gcov_rekeying *done,
                        pk_profile **out);

#endif
