/* Whether two .gcda files come from one compilation of one object. */
#ifndef PK_MODEL_GCOV_COMPILATION_H
#define PK_MODEL_GCOV_COMPILATION_H

#include "model/gcov/gcov.h"
#include "model/gcov/keys.h"

/* Equal for the files of one object of one build. */
static inline uint64_t pk_gcov_compilation_key(const struct pk_gcov_unit *unit, const char *path) {
    uint64_t key = pk_mix(pk_gcov_file_name_key(path), unit->object.stamp);
    PK_EACH_GCOV_RECORD (record, unit)
        key = pk_mix(key, (uint64_t)record->data.ident << 32 | record->data.lineno_checksum);
    return key;
}

/* Under -frandom-seed, every compilation has one of two stamps, so the key proves less. */
static inline bool pk_gcov_has_stamp(const struct pk_gcov_unit *unit) {
    return unit->object.stamp && unit->object.stamp != UINT32_MAX;
}

#endif
