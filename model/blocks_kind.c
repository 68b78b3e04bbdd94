#include "model/profile.h"

static void release(pk_profile *profile) {
    (void)profile;
}

const struct pk_kind pk_kind_blocks = {.bit = PK_BLOCKS, .name = "block", .release = release};
