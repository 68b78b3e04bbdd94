#include "support/md5.h"

#include "support/io/endian.h"

#include <md5.h>

void pk_md5(struct pk_span bytes, uint8_t digest[16]) {
    MD5_CTX context;
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)bytes.data, bytes.size);
    MD5Final(digest, &context);
}

uint64_t pk_md5_low(struct pk_span bytes) {
    uint8_t digest[16];
    pk_md5(bytes, digest);
    return pk_load_u64(digest, PK_LITTLE_ENDIAN);
}
