#include "support/memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* A sanitizer has to know the exact size. */
static bool wants_huge_pages(size_t bytes) {
#if defined MADV_HUGEPAGE && !defined PK_SANITIZED
    return bytes >= HUGE_PAGE / 2 && bytes < SIZE_MAX / 2;
#else
    (void)bytes;
    return false;
#endif
}

static void *ask_for_huge_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    /* Whole pages around the block: splitting its mapping would stop realloc remapping it. */
    size_t lead = (uintptr_t)block % (size_t)getpagesize();
    if (block && wants_huge_pages(bytes))
        madvise((char *)block - lead, lead + bytes, MADV_HUGEPAGE);
#else
    (void)bytes;
#endif
    return block;
}

/* The ragged ends of a block get small pages, so it is aligned, and an end that fills most of a
 * huge page is rounded up. */
static void *allocate_aligned(size_t bytes) {
    if (bytes % HUGE_PAGE >= HUGE_PAGE / 2)
        bytes += -bytes % HUGE_PAGE;
    void *block;
    return posix_memalign(&block, HUGE_PAGE, bytes) ? NULL : ask_for_huge_pages(block, bytes);
}

void *pk_reallocate(void *block, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    if (!block && wants_huge_pages(bytes))
        return allocate_aligned(bytes);
    return ask_for_huge_pages(realloc(block, bytes ? bytes : 1), bytes);
}

void *pk_allocate(size_t count, size_t size) {
    return pk_reallocate(NULL, count, size);
}

void *pk_allocate_zeroed(size_t count, size_t size) {
    if (!wants_huge_pages(pk_saturating_multiply(count, size)))
        return calloc(count ? count : 1, size);
    void *block = allocate_aligned(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}
