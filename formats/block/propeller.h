/* The list that clang reads under -fbasic-block-sections=list=FILE. Each function that ran gets one
 * cluster, of its blocks that ran in their present order; clang moves the rest to name.cold. */
#ifndef PK_FORMATS_BLOCK_PROPELLER_H
#define PK_FORMATS_BLOCK_PROPELLER_H

#include "formats/format.h"

pk_error *pk_propeller_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_propeller_write(const pk_profile *profile, const struct pk_writing *writing,
                             struct pk_sink *out);

#endif
