/* Unaligned loads and stores in a stated byte order. */
#ifndef PK_SUPPORT_IO_ENDIAN_H
#define PK_SUPPORT_IO_ENDIAN_H

#include "support/base.h"

enum pk_byte_order { PK_LITTLE_ENDIAN, PK_BIG_ENDIAN };

#define PK_HOST_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN)

#define PK_DEFINE_ACCESS(bits)                                                                     \
    static inline uint##bits##_t pk_load_u##bits(const void *from, enum pk_byte_order order) {     \
        uint##bits##_t value;                                                                      \
        memcpy(&value, from, sizeof value);                                                        \
        return order == PK_HOST_ORDER ? value : __builtin_bswap##bits(value);                      \
    }                                                                                              \
    static inline void pk_store_u##bits(void *to, uint##bits##_t value,                            \
                                        enum pk_byte_order order) {                                \
        value = order == PK_HOST_ORDER ? value : __builtin_bswap##bits(value);                     \
        memcpy(to, &value, sizeof value);                                                          \
    }

PK_DEFINE_ACCESS(16)
PK_DEFINE_ACCESS(32)
PK_DEFINE_ACCESS(64)

#endif
