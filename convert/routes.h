/* Translations between kinds of profile. routes.c says which exist. */
#ifndef PK_CONVERT_ROUTES_H
#define PK_CONVERT_ROUTES_H

#include "convert/steps.h"

struct pk_route_step {
    const pk_profile *from;
    pk_profile *into; /* empty, and of the new kind */
    const struct pk_block_convert_options *options;
    const struct pk_write_options *target;
    const struct pk_listener *listener;
};

typedef pk_error *pk_route(const struct pk_route_step *step);

pk_route pk_route_solve_counters;
pk_route pk_route_counter_entries;
pk_route pk_route_sample_entries;
pk_route pk_route_lines_to_samples;

void pk_warn_of_negative_edges(const pk_profile *profile, const struct pk_listener *listener);

#endif
