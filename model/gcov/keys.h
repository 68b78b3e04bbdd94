/* How gcc derives keys and file names. All keys are one CRC: polynomial 0x04C11DB7, high bit first,
 * no inversion, and strings with their NUL. */
#ifndef PK_MODEL_GCOV_KEYS_H
#define PK_MODEL_GCOV_KEYS_H

#include "support/os/file.h"

uint32_t pk_gcov_crc_word(uint32_t crc, uint32_t word);
uint32_t pk_gcov_crc_string(uint32_t crc, struct pk_span text);
/* The inverses: the CRC before the byte or string went in. */
uint32_t pk_gcov_crc_undo_byte(uint32_t crc, uint8_t byte);
uint32_t pk_gcov_crc_undo_zeros(uint32_t crc, size_t count);
uint32_t pk_gcov_crc_undo_string(uint32_t crc, struct pk_span text);

/* The ident of a function that is not static. */
uint32_t pk_gcov_public_ident(struct pk_span name);

/* Under -fprofile-use=DIR, gcc makes one file name of a path: '#' for '/' and '^' for "..". The
 * paths that follow are NULL without memory. */
char *pk_gcov_mangle(struct pk_arena *arena, const char *path);
/* Resolves "." and "..", and drops a leading slash. `escapes` is set if a ".." leads further up. */
char *pk_gcov_resolve_path(struct pk_arena *arena, const char *path, bool *escapes);
/* The path that either spelling stands for, resolved likewise.
 * A mangled name stands for itself, whichever directory it is in. */
char *pk_gcov_plain_path(struct pk_arena *arena, const char *path);
/* The path with another extension, as of the .gcno beside a .gcda. */
char *pk_gcov_sibling_path(struct pk_arena *arena, const char *path, const char *extension);
/* The number of trailing components that two plain paths share. */
size_t pk_gcov_shared_components(const char *a, const char *b);
/* Whether one plain path is the end of the other. */
bool pk_gcov_is_tail(const char *a, const char *b);

static inline uint64_t pk_gcov_file_name_key(const char *path) {
    return pk_hash_bytes(pk_span_of(pk_base_name(path)));
}

static inline bool pk_gcov_is_mangled(const char *path) {
    return strchr(pk_base_name(path), '#') != NULL;
}

#endif
