#include "model/profile.h"

static void release(pk_profile *profile) {
    (void)profile;
}

const struct pk_kind pk_kind_heap = {.bit = PK_HEAP, .name = "heap", .release = release};
