/* Preloaded, this fails allocation number REFUSE_ALLOCATION of a program, those of the C library
 * and of shared libraries included, and says so on standard error. */
#include <errno.h>
#include <profkit/base.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static bool refuses(void) {
    static const char notice[] = "allocation refused\n";
    static atomic_long made;
    const char *number = getenv("REFUSE_ALLOCATION");
    if (!number || made++ != atol(number))
        return false;
    (void)!write(STDERR_FILENO, notice, sizeof notice - 1);
    errno = ENOMEM;
    return true;
}

PK_API void *malloc(size_t size) {
    return refuses() ? NULL : __libc_malloc(size);
}

PK_API void *calloc(size_t nmemb, size_t size) {
    return refuses() ? NULL : __libc_calloc(nmemb, size);
}

PK_API void *realloc(void *ptr, size_t size) {
    return refuses() ? NULL : __libc_realloc(ptr, size);
}
