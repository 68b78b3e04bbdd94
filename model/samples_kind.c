#include "model/profile.h"

static void release(pk_profile *profile) {
    (void)profile;
}

const struct pk_kind pk_kind_samples = {.bit = PK_SAMPLES, .name = "sample", .release = release};
