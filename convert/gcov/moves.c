#include "convert/gcov/moves.h"

#include "model/gcov/keys.h"

/* Each bit that a test leaves open doubles the chance that a wrong pair passes. So a function that
 * has shifted, in a path that has changed its size, must be early in its file, must not have gone
 * far, and must have a path of about the usual size. */
enum {
    LINE_BITS = 16,
    SHIFTED_LINE_BITS = 11,
    SHIFT_BITS_WITHOUT_GROWTH = 13,
    PATH_SIZE_SPREAD = 48,
};

/* A line goes into both checksums, and a change runs one of them back too far by `growth`. */
struct pk_xor_span pk_gcov_span_of_lines(size_t growth, unsigned line_bits, unsigned shift_bits) {
    struct pk_xor_span span = {0};
    for (uint32_t line = 1; !(line >> line_bits); line <<= 1)
        pk_xor_span_widen(&span, line ^ pk_gcov_crc_undo_zeros(line, growth));
    for (uint32_t shift = 1; !(shift >> shift_bits); shift <<= 1)
        pk_xor_span_widen(&span, shift);
    return span;
}

uint32_t pk_gcov_move_change(struct pk_gcov_places places, size_t path_size) {
    return pk_gcov_crc_undo_zeros(places.trained ^ places.built, path_size);
}

static bool explains(const struct pk_gcov_move *move, struct pk_gcov_places places) {
    uint32_t change = pk_gcov_move_change(places, 0);
    for (size_t size = 1; size <= PK_GCOV_LONGEST_SOURCE_PATH; size++) {
        change = pk_gcov_crc_undo_byte(change, 0);
        bool may_shift = !move->growth || (size + PATH_SIZE_SPREAD >= move->path_size &&
                                           size <= move->path_size + PATH_SIZE_SPREAD);
        if (!pk_xor_span_reduce(&move->kept, change ^ move->change) ||
            (may_shift && !pk_xor_span_reduce(&move->shifted, change ^ move->change)))
            return true;
    }
    return false;
}

/* A file whose lines have shifted looks like a move of its own, so rare moves give way. */
void pk_gcov_moves_vote(struct pk_gcov_moves *moves, size_t path_size, size_t growth,
                        uint32_t change) {
    struct pk_gcov_move *rarest = moves->items;
    for (struct pk_gcov_move *move = moves->items; move < moves->items + moves->count; move++) {
        if (move->growth == growth && !pk_xor_span_reduce(&move->kept, change ^ move->change)) {
            move->votes++;
            return;
        }
        rarest = move->votes < rarest->votes ? move : rarest;
    }
    *(moves->count < PK_GCOV_MOST_MOVES ? &moves->items[moves->count++] : rarest) =
        (struct pk_gcov_move){
            path_size,
            growth,
            change,
            1,
            pk_gcov_span_of_lines(growth, LINE_BITS, 0),
            pk_gcov_span_of_lines(growth, SHIFTED_LINE_BITS,
                                  growth ? PK_GCOV_SHIFT_BITS : SHIFT_BITS_WITHOUT_GROWTH)};
}

bool pk_gcov_moves_explain(const struct pk_gcov_moves *moves, struct pk_gcov_places places) {
    for (size_t i = 0; i < moves->count; i++)
        if (explains(&moves->items[i], places))
            return true;
    return pk_gcov_shared_path_size(places.trained, places.built);
}
