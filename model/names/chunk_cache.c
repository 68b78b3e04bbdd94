#include "model/names/chunk_cache.h"

enum { SMALLEST_PAYLOAD = 128, MOST_BYTES = 64 << 20, MOST_CHUNKS = 1 << 18 };

struct pk_cached_chunk {
    uint64_t digest;
    struct pk_name_chunk chunk; /* its payload is a copy, once there is content */
    struct pk_chunk_content content;
};

static bool same_chunk(const struct pk_name_chunk *a, const struct pk_name_chunk *b) {
    return a->size == b->size && a->packed == b->packed && pk_span_equal(a->payload, b->payload);
}

struct pk_chunk_content pk_chunk_cache_meet(struct pk_chunk_cache *cache,
                                            const struct pk_name_chunk *chunk, uint32_t *ticket) {
    *ticket = PK_NONE;
    if (!cache || chunk->payload.size < SMALLEST_PAYLOAD)
        return (struct pk_chunk_content){0};
    struct pk_cached_chunk known = {pk_hash_bytes(chunk->payload)};
    pthread_mutex_lock(&cache->lock);
    uint32_t id = PK_MAP_FIND(&cache->chunks, known.digest);
    if (id != PK_NONE)
        known = cache->chunks.items[id];
    else if (cache->chunks.count < MOST_CHUNKS)
        (void)PK_MAP_ADD(&cache->chunks, known);
    pthread_mutex_unlock(&cache->lock);
    if (!known.content.text)
        *ticket = id;
    return known.content.text && same_chunk(&known.chunk, chunk) ? known.content
                                                                 : (struct pk_chunk_content){0};
}

/* The text has `size` bytes and a NUL. */
static void copy_content(struct pk_chunk_content content, size_t size, char *text,
                         struct pk_name *names) {
    memcpy(text, content.text, size + 1);
    for (size_t i = 0; i < content.count; i++) {
        names[i] = content.names[i];
        names[i].text = text + (content.names[i].text - content.text);
    }
}

void pk_chunk_cache_keep(struct pk_chunk_cache *cache, uint32_t ticket,
                         const struct pk_name_chunk *chunk, struct pk_chunk_content content) {
    size_t names_size = content.count * sizeof *content.names;
    size_t size = names_size + chunk->payload.size + chunk->size + 1;
    pthread_mutex_lock(&cache->lock);
    struct pk_cached_chunk *known = &cache->chunks.items[ticket];
    struct pk_name *names = !known->content.text && cache->arena.total + size <= MOST_BYTES
                                ? pk_arena_allocate(&cache->arena, size, 1)
                                : NULL;
    if (names) {
        char *payload = (char *)names + names_size, *text = payload + chunk->payload.size;
        known->chunk = *chunk;
        known->chunk.payload.data = memcpy(payload, chunk->payload.data, chunk->payload.size);
        copy_content(content, chunk->size, text, names);
        known->content = (struct pk_chunk_content){text, names, content.count};
    }
    pthread_mutex_unlock(&cache->lock);
}

void pk_chunk_cache_release(struct pk_chunk_cache *cache) {
    PK_MAP_FREE(&cache->chunks);
    pk_arena_release(&cache->arena);
    pthread_mutex_destroy(&cache->lock);
}
