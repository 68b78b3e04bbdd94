#include "convert/steps.h"

pk_error *pk_step_route(pk_profile *profile, const struct pk_conversion *conversion) {
    (void)profile, (void)conversion;
    return NULL;
}
