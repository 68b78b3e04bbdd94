/* Which functions of one object are in the same source file. A program does not say, but its line
 * checksums do: without its name, a checksum is the line combined with a constant of the path. */
#ifndef PK_CONVERT_GCOV_NEIGHBORS_H
#define PK_CONVERT_GCOV_NEIGHBORS_H

#include "convert/gcov/match.h"

enum { PK_GCOV_LONGEST_SOURCE_PATH = 400 };

/* A function of the build that is near `built` in its source file, and whose partner is guessed or
 * sure, as `is_guessed` asks; or PK_NONE. */
uint32_t pk_gcov_paired_neighbor(const struct pk_gcov_match *match,
                                 const struct pk_gcov_unit_match *unit, size_t built,
                                 bool is_guessed);
/* Whether two line checksums without their names can be of near lines in one file. */
bool pk_gcov_may_share_file(uint32_t first, uint32_t second);

#endif
