/* The steps of pk_convert. Each gets loaded options and a profile whose names have GUIDs, and does
 * nothing unless the options and the profile call for it. */
#ifndef PK_CONVERT_STEPS_H
#define PK_CONVERT_STEPS_H

#include "formats/format.h"

typedef pk_error *pk_convert_step(pk_profile *profile, const struct pk_conversion *conversion);

pk_convert_step pk_step_rename;
pk_convert_step pk_step_reshape_samples;
pk_convert_step pk_step_supplement;
pk_convert_step pk_step_filter;
pk_convert_step pk_step_sparse;
/* Joins blocks to a binary's address map or a module's entry counts, before they can become another
 * kind. */
pk_convert_step pk_step_join_blocks;
/* Changes the kind to one that the format holds, solving graphs where they are given. */
pk_convert_step pk_step_route;
/* Applies a stated scale, and the module of an llvmprof.out. */
pk_convert_step pk_step_finish_blocks;
pk_convert_step pk_step_size_limit;

#endif
