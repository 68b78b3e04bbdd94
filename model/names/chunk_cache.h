/* Programs that link the same object file hold the same chunk of names, byte for byte. A merge
 * keeps such chunks inflated and hashed. Most chunks never come again, so the first meeting leaves
 * only a digest, and the second the content. Any thread may call these functions. */
#ifndef PK_MODEL_NAMES_CHUNK_CACHE_H
#define PK_MODEL_NAMES_CHUNK_CACHE_H

#include "model/names/names.h"
#include "support/io/name_chunks.h"
#include "support/map.h"

#include <pthread.h>

/* The names point into the text, where a NUL follows each. */
struct pk_chunk_content {
    const char *text;
    const struct pk_name *names;
    size_t count;
};

/* Starts zeroed, but for the lock. */
struct pk_chunk_cache {
    pthread_mutex_t lock;
    PK_MAP(struct pk_cached_chunk) chunks;
    struct pk_arena arena;
};

/* Gives the content of an equal chunk, which lasts as long as the cache, or else no text. In that
 * case `*ticket` is one for pk_chunk_cache_keep if the content is wanted, and otherwise PK_NONE. */
struct pk_chunk_content pk_chunk_cache_meet(struct pk_chunk_cache *cache,
                                            const struct pk_name_chunk *chunk, uint32_t *ticket);
/* A cache that is full, or short of memory, keeps nothing. */
void pk_chunk_cache_keep(struct pk_chunk_cache *cache, uint32_t ticket,
                         const struct pk_name_chunk *chunk, struct pk_chunk_content content);
void pk_chunk_cache_release(struct pk_chunk_cache *cache);

#endif
