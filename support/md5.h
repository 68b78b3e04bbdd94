#ifndef PK_SUPPORT_MD5_H
#define PK_SUPPORT_MD5_H

#include "support/base.h"

void pk_md5(struct pk_span bytes, uint8_t digest[16]);
/* The first eight bytes of the digest, little-endian. */
uint64_t pk_md5_low(struct pk_span bytes);
/* The same for each of many texts, several times as fast. */
void pk_md5_low_of_each(const struct pk_span *texts, size_t count, uint64_t *digests);

#endif
