/* Which functions of one object are in the same source file. A program does not say, but its line
 * checksums do: without its name, a checksum is the line combined with a constant of the path. */
#ifndef PK_CONVERT_GCOV_NEIGHBORS_H
#define PK_CONVERT_GCOV_NEIGHBORS_H

#include "convert/gcov/match.h"

enum { PK_GCOV_LONGEST_SOURCE_PATH = 400 };

/* The two line checksums of a pair, each with the name in the build taken out, if it has one. */
struct pk_gcov_places {
    uint32_t trained, built;
};

/* Whether a function of the build has a name, and a partner that is guessed or sure. */
static inline bool pk_gcov_is_paired(const struct pk_gcov_unit_match *unit, size_t built,
                                     bool is_guessed) {
    return unit->built->records[built].is_named && unit->partners[built].record != PK_NONE &&
           unit->partners[built].is_guessed == is_guessed;
}

struct pk_gcov_places pk_gcov_places_of(const struct pk_gcov_match *match,
                                        const struct pk_gcov_unit_match *unit, size_t built);
/* A function of the build that is near `built` in its source file, and whose partner is guessed or
 * sure, as `is_guessed` asks; or PK_NONE. */
uint32_t pk_gcov_paired_neighbor(const struct pk_gcov_match *match,
                                 const struct pk_gcov_unit_match *unit, size_t built,
                                 bool is_guessed);
/* Whether two named functions of the build can be in one file, of up to `lines` lines. */
bool pk_gcov_in_one_file(const pk_profile *build, const struct pk_gcov_record *first,
                         const struct pk_gcov_record *second, uint32_t lines);
/* The size of the path, if two places can be near lines of one file; otherwise 0. */
size_t pk_gcov_shared_path_size(uint32_t first, uint32_t second);

#endif
