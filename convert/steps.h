/* The steps of pk_convert. Each gets loaded options and a profile with sealed names, and does
 * nothing unless the options and the profile call for it. */
#ifndef PK_CONVERT_STEPS_H
#define PK_CONVERT_STEPS_H

#include "formats/format.h"
#include <profkit/convert.h>

struct pk_conversion {
    const struct pk_convert_options *options;
    const struct pk_write_options *target; /* never NULL */
    const struct pk_format *format;        /* NULL if no target was given */
};

typedef pk_error *pk_convert_step(pk_profile *profile, const struct pk_conversion *conversion);

/* Runs first, since filters remove the functions whose hashes tell the compiler. */
pk_convert_step pk_step_note_hashes;
pk_convert_step pk_step_rename;
pk_convert_step pk_step_reshape_samples;
pk_convert_step pk_step_supplement;
pk_convert_step pk_step_filter;
pk_convert_step pk_step_sparse;
pk_convert_step pk_step_drop_traces;
/* Solves graphs, joins companion inputs, and changes the kind to one that the format holds. */
pk_convert_step pk_step_route;
pk_convert_step pk_step_invent_hotness;
pk_convert_step pk_step_retarget_counters;
/* Adapts samples to the target, and meets the size limit. */
pk_convert_step pk_step_fit_samples;

#endif
