#include <profkit/base.h>

const char *pk_version(void) {
    return PK_VERSION;
}
