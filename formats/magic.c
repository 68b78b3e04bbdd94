#include "formats/format.h"

enum pk_match pk_match_magic(struct pk_span bytes, struct pk_span magic) {
    size_t common = PK_MIN(bytes.size, magic.size), wrong = 0;
    for (size_t i = 0; i < common; i++)
        wrong += bytes.data[i] != magic.data[i];
    if (common == magic.size && !wrong)
        return PK_MATCH_CERTAIN;
    /* A short magic number is too easily met by chance to allow for wrong bytes. */
    return wrong <= (common >= 8 ? 2 : 0) ? PK_MATCH_DAMAGED : PK_MATCH_NO;
}
