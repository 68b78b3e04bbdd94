/* Allocation of arrays. Page faults are much of the cost of a large profile, so large blocks ask
 * for huge pages, as long as those come quickly. Everything is released with free(). */
#ifndef PK_SUPPORT_OS_MEMORY_H
#define PK_SUPPORT_OS_MEMORY_H

#include "support/base.h"

#include <stdlib.h>

/* NULL only on failure, also when `count` is 0. */
void *pk_allocate(size_t count, size_t size);
void *pk_allocate_zeroed(size_t count, size_t size);
void *pk_reallocate(void *block, size_t count, size_t size);

#endif
