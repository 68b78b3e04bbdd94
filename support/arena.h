/* Many small allocations that are freed together. An arena starts zeroed. */
#ifndef PK_SUPPORT_ARENA_H
#define PK_SUPPORT_ARENA_H

#include "support/base.h"
#include <stdarg.h>

struct pk_arena {
    struct pk_arena_chunk *chunks;
    char *next;
    size_t left;
    size_t total;
};

void *pk_arena_grow(struct pk_arena *arena, size_t bytes);
void pk_arena_release(struct pk_arena *arena);
/* Moves all of `from` into `arena`; allocations stay where they are. */
void pk_arena_adopt(struct pk_arena *arena, struct pk_arena *from);

/* A formatted text; NULL without memory. */
PK_PRINTF(2, 3) char *pk_arena_format(struct pk_arena *arena, const char *format, ...);
PK_PRINTF(2, 0) char *pk_arena_vformat(struct pk_arena *arena, const char *format, va_list args);

/* Not zeroed, aligned to 8. NULL only on failure. */
static inline void *pk_arena_allocate(struct pk_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (PK_UNLIKELY(__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2))
        return NULL;
    size_t padded = bytes + pk_padding_to_8(bytes);
    if (PK_UNLIKELY(padded >= arena->left))
        return pk_arena_grow(arena, bytes);
    char *block = arena->next;
    arena->next += padded;
    arena->left -= padded;
    return block;
}

static inline void *pk_arena_zeroed(struct pk_arena *arena, size_t count, size_t size) {
    void *block = pk_arena_allocate(arena, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

static inline void *pk_arena_copy(struct pk_arena *arena, const void *items, size_t count,
                                  size_t size) {
    void *block = pk_arena_allocate(arena, count, size);
    return block && count ? memcpy(block, items, count * size) : block;
}

/* A NUL-terminated copy. */
static inline char *pk_arena_string(struct pk_arena *arena, struct pk_span text) {
    char *copy = pk_arena_allocate(arena, text.size + 1, 1);
    if (!copy)
        return NULL;
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

#endif
