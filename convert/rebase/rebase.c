/* Chooses the way to carry a profile by its kind, and orders the functions of the report. */
#include "convert/rebase/rebased.h"

#include "support/options.h"
#include "support/sort.h"

static const struct {
    unsigned kind;
    pk_rebaser *rebase;
} rebasers[] = {
    {PK_COUNTERS, pk_rebase_counters},
    {PK_GCOV, pk_rebase_gcov},
};

static pk_error *conclude(pk_rebased *rebased) {
    struct pk_rebase_totals *totals = &rebased->totals;
    double all = pk_rebased_weight(totals);
    double matched =
        (double)totals->weights[PK_CARRIED_EXACTLY] + (double)totals->weights[PK_CARRIED_MATCHED];
    totals->matched_share = all > 0 ? matched / all : 1;
    size_t count = rebased->functions.count;
    struct pk_rebased_function *items = rebased->functions.items;
    const struct pk_rebased_function *unsorted =
        pk_arena_copy(&rebased->arena, items, count, sizeof *items);
    struct pk_keyed *order = pk_arena_allocate(&rebased->arena, 2 * count, sizeof *order);
    PK_TRY_ALLOC(unsorted && order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct pk_keyed){~pk_doubtful_weight(items[i].weights), i};
    pk_sort_keyed_with(order, count, order + count);
    for (size_t i = 0; i < count; i++)
        items[i] = unsorted[order[i].value];
    return NULL;
}

static pk_error *rebase(const pk_profile *profile, const struct pk_rebase_options *options,
                        pk_rebased *rebased) {
    if (!options->from == !options->from_graphs || !options->onto == !options->onto_graphs)
        return pk_error_new(PK_ERROR_USAGE, "the old and the new build must each be given once");
    for (size_t i = 0; i < PK_COUNT_OF(rebasers); i++)
        if (profile->kinds & rebasers[i].kind) {
            PK_TRY(rebasers[i].rebase(profile, options, rebased));
            return conclude(rebased);
        }
    pk_error *error = pk_error_new(PK_ERROR_IMPOSSIBLE, "it has no instrumentation counters");
    pk_error_advise(error, "only those are tied to a graph; compilers fit samples and heap data to "
                           "changed code themselves");
    return pk_error_in_file(error, profile->meta.origin);
}

pk_error *pk_rebase(const pk_profile *profile, const struct pk_rebase_options *options,
                    pk_rebased **out) {
    struct pk_rebase_options loaded;
    *out = NULL;
    PK_TRY(PK_TAKE_OPTIONS(&loaded, options));
    pk_rebased *rebased = pk_allocate_zeroed(1, sizeof *rebased);
    PK_TRY_ALLOC(rebased);
    pk_error *error = rebase(profile, &loaded, rebased);
    if (error)
        pk_rebased_free(rebased);
    else
        *out = rebased;
    return error;
}
