/* Withdrawing the guessed pairs that the line checksums contradict. Such a function may be a new
 * one with the control flow and the place of an old one. */
#include "convert/gcov/moves.h"

static void withdraw(struct pk_gcov_unit_match *unit, size_t built) {
    unit->partners[built].record = PK_NONE;
    unit->partners[built].is_guessed = false;
}

static bool has_guesses(const struct pk_gcov_unit_match *unit) {
    for (size_t i = 0; unit->trained && i < unit->built->object.function_count; i++)
        if (unit->partners[i].is_guessed)
            return true;
    return false;
}

/* If no file of the build has two functions, nothing shows how this object's source has moved. */
static bool knows_move(const struct pk_gcov_match *match, const struct pk_gcov_unit_match *unit,
                       const struct pk_gcov_moves *moves) {
    for (size_t i = 0; i < unit->built->object.function_count; i++)
        if (pk_gcov_is_paired(unit, i, false) &&
            pk_gcov_moves_explain(moves, pk_gcov_places_of(match, unit, i)))
            return true;
    return false;
}

/* Without a name, the moves are the only evidence for a pair, so it needs them. */
static void test_against_moves(const struct pk_gcov_match *match, struct pk_gcov_unit_match *unit,
                               const struct pk_gcov_moves *moves) {
    bool is_known = knows_move(match, unit, moves);
    for (size_t i = 0; i < unit->built->object.function_count; i++)
        if (unit->partners[i].is_guessed && (is_known || !unit->built->records[i].is_named) &&
            !pk_gcov_moves_explain(moves, pk_gcov_places_of(match, unit, i)))
            withdraw(unit, i);
}

/* Two functions of one file agree in their old checksums too, unless one of them is new. Nothing
 * shows which, so both are withdrawn, but only after each has served as a neighbor. */
static pk_error *test_against_neighbors(struct pk_gcov_match *match,
                                        struct pk_gcov_unit_match *unit) {
    size_t count = unit->built->object.function_count;
    bool *is_contradicted = pk_arena_zeroed(&match->arena, count, sizeof(bool));
    PK_TRY_ALLOC(is_contradicted);
    for (size_t i = 0; i < count; i++) {
        uint32_t neighbor = pk_gcov_is_paired(unit, i, true)
                                ? pk_gcov_paired_neighbor(match, unit, i, true)
                                : PK_NONE;
        is_contradicted[i] =
            neighbor != PK_NONE &&
            !pk_gcov_shared_path_size(pk_gcov_places_of(match, unit, i).trained,
                                      pk_gcov_places_of(match, unit, neighbor).trained);
    }
    for (size_t i = 0; i < count; i++)
        if (is_contradicted[i])
            withdraw(unit, i);
    return NULL;
}

pk_error *pk_gcov_test_guesses(struct pk_gcov_match *match) {
    struct pk_gcov_unit_match *unit = match->units, *end = unit + match->count;
    while (unit < end && !has_guesses(unit))
        unit++;
    if (unit == end)
        return NULL;
    struct pk_gcov_moves moves;
    PK_TRY(pk_gcov_find_moves(match, &moves));
    for (; unit < end; unit++)
        if (has_guesses(unit)) {
            test_against_moves(match, unit, &moves);
            PK_TRY(test_against_neighbors(match, unit));
        }
    return NULL;
}
