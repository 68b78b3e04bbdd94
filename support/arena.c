#include "support/arena.h"

#include "support/os/memory.h"
#include <stdio.h>

/* With its header, the largest chunk fills two huge pages. */
enum { FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = (4 << 20) - 64 };

/* Sanitized builds give each allocation its own block, so that overruns are seen. */
#ifdef PK_SANITIZED
enum { SHARE_CHUNKS = 0 };
#else
enum { SHARE_CHUNKS = 1 };
#endif

struct pk_arena_chunk {
    struct pk_arena_chunk *next;
    uint64_t bytes[];
};

void *pk_arena_grow(struct pk_arena *arena, size_t bytes) {
    size_t usual = PK_MIN(PK_MAX(2 * arena->total, FIRST_CHUNK), LARGEST_CHUNK);
    bool shared = SHARE_CHUNKS && bytes < usual / 4;
    size_t size = shared ? usual : bytes;
    struct pk_arena_chunk *chunk = pk_allocate(sizeof *chunk + size, 1);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->total += size;
    if (shared) {
        size_t padded = bytes + pk_padding_to_8(bytes);
        arena->next = (char *)chunk->bytes + padded;
        arena->left = size - padded;
    }
    return chunk->bytes;
}

char *pk_arena_vformat(struct pk_arena *arena, const char *format, va_list args) {
    char *text;
    if (vasprintf(&text, format, args) < 0)
        return NULL;
    char *kept = pk_arena_string(arena, pk_span_of(text));
    free(text);
    return kept;
}

char *pk_arena_format(struct pk_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = pk_arena_vformat(arena, format, args);
    va_end(args);
    return text;
}

void pk_arena_adopt(struct pk_arena *arena, struct pk_arena *from) {
    struct pk_arena_chunk **end = &from->chunks;
    while (*end)
        end = &(*end)->next;
    *end = arena->chunks;
    arena->chunks = from->chunks;
    arena->total += from->total;
    *from = (struct pk_arena){0};
}

void pk_arena_release(struct pk_arena *arena) {
    while (arena->chunks) {
        struct pk_arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free(chunk);
    }
    *arena = (struct pk_arena){0};
}
