/* Finding the moves of a build's sources in the pairs of its functions. */
#include "convert/gcov/moves.h"
#include "model/gcov/keys.h"
#include "support/sort.h"

/* Two functions of one file give the sizes of its old path and its new one. */
static void add_neighbors(struct pk_gcov_moves *moves, struct pk_gcov_places first,
                          struct pk_gcov_places second) {
    if (first.trained == first.built || first.trained == second.trained ||
        first.built == second.built)
        return;
    size_t old_size = pk_gcov_shared_path_size(first.trained, second.trained);
    size_t new_size = old_size ? pk_gcov_shared_path_size(first.built, second.built) : 0;
    size_t longer = PK_MAX(old_size, new_size);
    if (new_size)
        pk_gcov_moves_vote(moves, longer, longer - PK_MIN(old_size, new_size),
                           pk_gcov_move_change(first, longer));
}

static void find_by_neighbors(const struct pk_gcov_match *match, struct pk_gcov_moves *moves) {
    for (const struct pk_gcov_unit_match *unit = match->units; unit < match->units + match->count;
         unit++) {
        size_t last = SIZE_MAX;
        for (size_t i = 0; unit->trained && i < unit->built->object.function_count; i++) {
            if (!pk_gcov_is_paired(unit, i, false))
                continue;
            if (last != SIZE_MAX)
                add_neighbors(moves, pk_gcov_places_of(match, unit, last),
                              pk_gcov_places_of(match, unit, i));
            last = i;
        }
    }
}

enum { SAMPLES = 32, SAMPLED_SIZES = 256, SAMPLED_LINE_BITS = 10, MOST_GROWTH = 128 };

struct samples {
    struct pk_gcov_places items[SAMPLES + 1]; /* by their new checksums */
    size_t count;
};

/* The lowest checksums are a fair sample, which has a header's function only once. */
static void add_sample(struct samples *samples, const struct pk_gcov_moves *moves,
                       struct pk_gcov_places places) {
    size_t at = 0;
    while (at < samples->count && samples->items[at].built < places.built)
        at++;
    if (at == SAMPLES || (at < samples->count && samples->items[at].built == places.built) ||
        pk_gcov_moves_explain(moves, places))
        return;
    memmove(&samples->items[at + 1], &samples->items[at], (samples->count - at) * sizeof places);
    samples->items[at] = places;
    samples->count += samples->count < SAMPLES;
}

static struct samples sample_nameless(const struct pk_gcov_match *match,
                                      const struct pk_gcov_moves *moves) {
    struct samples samples = {0};
    for (const struct pk_gcov_unit_match *unit = match->units; unit < match->units + match->count;
         unit++)
        for (size_t i = 0; unit->trained && i < unit->built->object.function_count; i++)
            if (!unit->built->records[i].is_named && unit->partners[i].record != PK_NONE)
                add_sample(&samples, moves, pk_gcov_places_of(match, unit, i));
    return samples;
}

/* Replaces `best` if more samples agree on a move of this growth. Too small a size can agree as
 * well, so the largest wins a tie. `tries` has twice the room for every sample at every size. */
static void try_growth(const struct samples *samples, size_t growth, struct pk_keyed *tries,
                       struct pk_gcov_move *best) {
    struct pk_xor_span lines =
        pk_gcov_span_of_lines(growth, SAMPLED_LINE_BITS, growth ? 0 : PK_GCOV_SHIFT_BITS);
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++) {
        uint32_t change = pk_gcov_move_change(samples->items[i], 0);
        for (size_t size = 1; size <= SAMPLED_SIZES; size++) {
            change = pk_gcov_crc_undo_byte(change, 0);
            tries[count++] =
                (struct pk_keyed){pk_xor_span_reduce(&lines, change), size * SAMPLES + i};
        }
    }
    pk_sort_keyed_with(tries, count, tries + count);
    for (size_t i = 0, votes = 0; i < count; i++) {
        votes = i && tries[i].key == tries[i - 1].key ? votes + 1 : 1;
        size_t size = (size_t)tries[i].value / SAMPLES;
        if (votes > best->votes ||
            (votes == best->votes && growth == best->growth && size > best->path_size))
            *best = (struct pk_gcov_move){
                size, growth, pk_gcov_move_change(samples->items[tries[i].value % SAMPLES], size),
                votes};
    }
}

/* A name that is unknown cancels like the end of a path, but it hides the path's size. So every
 * size is tried, until more functions agree than chance would bring together. */
static pk_error *find_by_agreement(const struct pk_gcov_match *match, struct pk_gcov_moves *moves) {
    for (size_t round = moves->count; round < PK_GCOV_MOST_MOVES; round++) {
        struct samples samples = sample_nameless(match, moves);
        struct pk_keyed *tries = pk_allocate(samples.count * SAMPLED_SIZES, 2 * sizeof *tries);
        PK_TRY_ALLOC(tries);
        struct pk_gcov_move best = {0};
        for (size_t growth = 0; growth <= MOST_GROWTH && best.votes < samples.count; growth++)
            try_growth(&samples, growth, tries, &best);
        free(tries);
        if (best.votes < 3 + samples.count / 12)
            break;
        pk_gcov_moves_vote(moves, best.path_size, best.growth, best.change);
    }
    return NULL;
}

pk_error *pk_gcov_find_moves(const struct pk_gcov_match *match, struct pk_gcov_moves *moves) {
    moves->count = 0;
    find_by_neighbors(match, moves);
    return find_by_agreement(match, moves);
}
