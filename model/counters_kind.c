#include "model/profile.h"

static void release(pk_profile *profile) {
    (void)profile;
}

const struct pk_kind pk_kind_counters = {
    .bit = PK_COUNTERS, .name = "instrumentation", .release = release};
