/* How the source files of a build have moved since its training. A move replaces the start of some
 * paths, and changes the line checksums of all their functions alike. So the pairs that agree show
 * the moves, and a pair that was only guessed can be held to them. */
#ifndef PK_CONVERT_GCOV_MOVES_H
#define PK_CONVERT_GCOV_MOVES_H

#include "convert/gcov/neighbors.h"

enum { PK_GCOV_MOST_MOVES = 8 };

/* A set of 32-bit words that is closed under xor. No word of the basis has the top bit of an
 * earlier one. */
struct pk_xor_span {
    uint32_t basis[32];
    size_t count;
};

struct pk_gcov_move {
    size_t path_size; /* the longer of the old and the new, for the file that showed the move */
    size_t growth;    /* how much longer that is than the other */
    uint32_t change;  /* what one of its functions leaves; see `change_of` */
    size_t votes;
    /* What the lines add to `change`, for a function that has kept its line and for one that has
     * shifted. */
    struct pk_xor_span kept, shifted;
};

struct pk_gcov_moves {
    struct pk_gcov_move items[PK_GCOV_MOST_MOVES];
    size_t count;
};

pk_error *pk_gcov_find_moves(const struct pk_gcov_match *match, struct pk_gcov_moves *moves);
/* Whether a move, or the lack of one, turns the old checksum into the new. A pair of two different
 * functions passes a few times in a hundred. */
bool pk_gcov_moves_explain(const struct pk_gcov_moves *moves, struct pk_gcov_places places);

#endif
