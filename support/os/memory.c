#include "support/os/memory.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* A sanitizer has to know the exact size of a block. */
#if defined MADV_HUGEPAGE && !defined PK_SANITIZED

enum { HUGE_PAGE = 2 << 20, SLOW_FAULT_NS = 1000000 };
/* Timing a page makes it resident, and the end of a large block may never be used. */
enum { MOST_TIMED = 8 * HUGE_PAGE };

/* A huge page comes several times faster than as many small ones, unless the kernel has to compact
 * memory for it, or a hypervisor has taken it back. Then it is several times slower. */
static atomic_bool huge_pages_are_slow;

static bool wants_huge_pages(size_t bytes) {
    return bytes >= HUGE_PAGE / 2 && bytes < SIZE_MAX / 2 && !huge_pages_are_slow;
}

static int64_t processor_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool comes_slowly(volatile char *page) {
    int64_t start = processor_ns();
    *page = 0;
    return processor_ns() - start > SLOW_FAULT_NS;
}

/* The ragged ends of a block get small pages, so it is aligned, and an end that fills most of a
 * huge page is rounded up. */
static void *allocate_huge(size_t bytes) {
    if (bytes % HUGE_PAGE >= HUGE_PAGE / 2)
        bytes += -bytes % HUGE_PAGE;
    void *block;
    if (posix_memalign(&block, HUGE_PAGE, bytes) != 0)
        return NULL;
    madvise(block, bytes, MADV_HUGEPAGE);
    for (size_t at = 0; at + HUGE_PAGE <= PK_MIN(bytes, MOST_TIMED); at += HUGE_PAGE)
        if (comes_slowly((char *)block + at)) {
            huge_pages_are_slow = true;
            madvise(block, bytes, MADV_NOHUGEPAGE);
            break;
        }
    return block;
}

static void *resize(void *block, size_t bytes) {
    if (!wants_huge_pages(bytes))
        return realloc(block, bytes);
    if (!block)
        return allocate_huge(bytes);
    char *grown = realloc(block, bytes);
    /* Whole pages around the block: splitting its mapping would stop realloc remapping it. */
    size_t page_offset = (uintptr_t)grown % (size_t)sysconf(_SC_PAGESIZE);
    if (grown)
        madvise(grown - page_offset, page_offset + bytes, MADV_HUGEPAGE);
    return grown;
}

/* Not calloc: a fresh page that is read before it is written takes two faults, and the second
 * interrupts every other thread. */
static void *allocate_zeroed(size_t bytes) {
    void *volatile block = resize(NULL, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

#else

static void *resize(void *block, size_t bytes) {
    return realloc(block, bytes);
}

static void *allocate_zeroed(size_t bytes) {
    return calloc(1, bytes);
}

#endif

void *pk_reallocate(void *block, size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : resize(block, bytes ? bytes : 1);
}

void *pk_allocate(size_t count, size_t size) {
    return pk_reallocate(NULL, count, size);
}

void *pk_allocate_zeroed(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : allocate_zeroed(bytes ? bytes : 1);
}
