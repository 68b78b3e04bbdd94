/* How the source files of a build have moved since its training. A move replaces the start of some
 * paths, and changes the line checksums of all their functions alike. So the pairs that agree show
 * the moves, and a pair that was only guessed can be held to them. */
#ifndef PK_CONVERT_GCOV_MOVES_H
#define PK_CONVERT_GCOV_MOVES_H

#include "convert/gcov/neighbors.h"
#include "support/xor_span.h"

/* A function is taken to shift by fewer lines than PK_GCOV_SHIFT_BITS can count. */
enum { PK_GCOV_MOST_MOVES = 8, PK_GCOV_SHIFT_BITS = 8 };

struct pk_gcov_move {
    size_t path_size; /* the longer of the old and the new, for the file that showed the move */
    size_t growth;    /* how much longer that is than the other */
    uint32_t change;  /* what one of its functions leaves; see pk_gcov_move_change */
    size_t votes;
    /* What the lines add to `change`, for a function that has kept its line and for one that has
     * shifted. */
    struct pk_xor_span kept, shifted;
};

struct pk_gcov_moves {
    struct pk_gcov_move items[PK_GCOV_MOST_MOVES];
    size_t count;
};

/* The end of the path is in both checksums and cancels. With the longer path taken out, there
 * remain the lines and a constant of the move. */
uint32_t pk_gcov_move_change(struct pk_gcov_places places, size_t path_size);
/* All that a line and a shift of so many bits can add to a change. */
struct pk_xor_span pk_gcov_span_of_lines(size_t growth, unsigned line_bits, unsigned shift_bits);
/* Counts one more sign of a move, and adds the move if it is new. */
void pk_gcov_moves_vote(struct pk_gcov_moves *moves, size_t path_size, size_t growth,
                        uint32_t change);

pk_error *pk_gcov_find_moves(const struct pk_gcov_match *match, struct pk_gcov_moves *moves);
/* Whether a move, or the lack of one, turns the old checksum into the new. A pair of two different
 * functions passes a few times in a hundred. */
bool pk_gcov_moves_explain(const struct pk_gcov_moves *moves, struct pk_gcov_places places);

#endif
