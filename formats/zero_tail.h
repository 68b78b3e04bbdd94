/* After a crash, a file can have its full length while its last pages were never written. Zeros
 * often parse as empty records, so each binary reader says where they cannot be data. */
#ifndef PK_FORMATS_ZERO_TAIL_H
#define PK_FORMATS_ZERO_TAIL_H

#include "support/error.h"

/* Refuses a file that has bytes from `offset` on, if they are all zero. */
pk_error *pk_check_zero_tail(struct pk_span bytes, uint64_t offset);

/* The same for a place that is zero in a few sound files: the zeros must also start a page. */
static inline pk_error *pk_check_zero_pages(struct pk_span bytes, uint64_t offset) {
    enum { PAGE = 4096 };
    return offset < bytes.size ? pk_check_zero_tail(bytes, offset - offset % PAGE) : NULL;
}

#endif
