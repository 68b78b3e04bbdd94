/* The coverage files of GCC and of clang --coverage. A .gcno has each function's graph and lines;
 * its .gcda has a counter for each arc that is not on the spanning tree. */
#ifndef PK_FORMATS_BLOCK_GCOV_H
#define PK_FORMATS_BLOCK_GCOV_H

#include "formats/format.h"

enum pk_match pk_gcda_probe(struct pk_span bytes);
pk_error *pk_gcda_read(const struct pk_reading *reading, pk_profile *profile);

/* Fills an empty profile. Errors in `gcno` name `gcno_path`; it and `listener` may be NULL. */
pk_error *pk_gcov_read_pair(struct pk_span gcda, struct pk_span gcno, const char *gcno_path,
                            const struct pk_listener *listener, pk_profile *profile);

#endif
