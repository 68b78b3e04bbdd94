#include "support/memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static void *prefer_huge_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    if (block && bytes >= HUGE_PAGE) {
        /* Whole pages around the block: splitting its mapping would stop realloc remapping it. */
        size_t lead = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - lead, lead + bytes, MADV_HUGEPAGE);
    }
#else
    (void)bytes;
#endif
    return block;
}

void *pk_reallocate(void *block, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    return prefer_huge_pages(realloc(block, bytes ? bytes : 1), bytes);
}

void *pk_allocate(size_t count, size_t size) {
    return pk_reallocate(NULL, count, size);
}

void *pk_allocate_zeroed(size_t count, size_t size) {
    return prefer_huge_pages(calloc(count ? count : 1, size), count * size);
}
