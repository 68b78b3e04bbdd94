#include "convert/rebase/rebased.h"

static bool copy_text(struct pk_arena *arena, const char **text) {
    return !*text || (*text = pk_arena_string(arena, pk_span_of(*text)));
}

pk_error *pk_rebased_add(pk_rebased *rebased, struct pk_rebased_function function) {
    struct pk_rebase_totals *totals = &rebased->totals;
    bool ran = false;
    for (unsigned way = 0; way < PK_CARRIED_COUNT; way++) {
        totals->weights[way] = pk_saturating_add(totals->weights[way], function.weights[way]);
        ran |= function.weights[way] > 0;
    }
    totals->functions[function.outcome] += ran;
    if (pk_doubtful_weight(function.weights))
        PK_TRY_ALLOC(copy_text(&rebased->arena, &function.name) &&
                     copy_text(&rebased->arena, &function.old_name) &&
                     copy_text(&rebased->arena, &function.file) &&
                     PK_ARRAY_PUSH(&rebased->functions, function));
    return NULL;
}

pk_profile *pk_rebased_profile(pk_rebased *rebased) {
    return rebased->profile;
}

const struct pk_rebase_totals *pk_rebased_totals(const pk_rebased *rebased) {
    return &rebased->totals;
}

const struct pk_rebased_function *pk_rebased_function(const pk_rebased *rebased, size_t index) {
    return index < rebased->functions.count ? &rebased->functions.items[index] : NULL;
}

void pk_rebased_free(pk_rebased *rebased) {
    if (!rebased)
        return;
    pk_profile_free(rebased->profile);
    PK_ARRAY_FREE(&rebased->functions);
    pk_arena_release(&rebased->arena);
    free(rebased);
}
