/* The hottest functions. */
#include "report/show/show.h"

struct listing {
    const struct pk_showing *showing;
    double *cumulative;
};

static const struct pk_column columns[] = {
    {"name"},
    {"demangled"},
    {"share", "share"},
    {"cumulative", "cumulative"},
    {NULL, "own"},
    {NULL, "inlined"},
    {"total", "total"},
    {"entry", "entry"},
    {"max"},
    {"records"},
    {"own"},
    {"inlined"},
    {NULL, "function"},
};

/* Prefetches, since ranked functions lie scattered and a name takes three dependent loads. */
static void prefetch_ahead(const struct pk_ranking *ranking, size_t rank) {
    enum { STRIDE = 2 };
    const struct pk_name *names = ranking->view->profile->names.entries.items;
    if (rank + (size_t)3 * STRIDE >= ranking->functions.count)
        return;
    const struct pk_ranked *farthest = pk_ranking_at(ranking, rank + (size_t)3 * STRIDE);
    pk_prefetch(farthest);
    pk_prefetch(&farthest->total);
    pk_prefetch(&farthest->max.value);
    pk_prefetch(&names[pk_ranking_at(ranking, rank + (size_t)2 * STRIDE)->name]);
    const struct pk_name *next = &names[pk_ranking_at(ranking, rank + STRIDE)->name];
    for (size_t at = 0; at < next->length; at += 64)
        pk_prefetch(next->text + at);
}

static void fill(void *arg, size_t rank, struct pk_cell *cells) {
    const struct listing *listing = arg;
    const struct pk_ranking *ranking = listing->showing->ranking;
    prefetch_ahead(ranking, rank);
    const struct pk_ranked *function = pk_ranking_at(ranking, rank);
    struct pk_name name = pk_view_name(ranking->view, function->name);
    const struct pk_cell made[PK_COUNT_OF(columns)] = {
        pk_cell_name(name),
        pk_cell_readable(name),
        pk_cell_share(function->own.value, ranking->own.value),
        pk_cell_share(listing->cumulative[rank], ranking->own.value),
        ranking->has_inlinees ? pk_cell_amount(function->own) : pk_cell_none(),
        ranking->has_inlinees ? pk_cell_whole(function->inlined) : pk_cell_none(),
        pk_cell_amount(function->total),
        pk_cell_amount(function->entry),
        pk_cell_amount(function->max),
        pk_cell_whole(function->record_count),
        pk_cell_amount(function->own),
        pk_cell_whole(function->inlined),
        pk_printer_name(listing->showing->printer, name),
    };
    memcpy(cells, made, sizeof made);
}

pk_error *pk_show_functions(const struct pk_showing *showing) {
    const struct pk_ranking *ranking = showing->ranking;
    struct pk_printer *printer = showing->printer;
    size_t rows = pk_rows_shown(printer, showing->top, PK_SCREENFUL, ranking->functions.count);
    PK_TRY(pk_ranking_sort(showing->ranking, rows));
    struct listing listing = {showing, pk_allocate(rows, sizeof(double))};
    PK_TRY_ALLOC(listing.cumulative);
    for (size_t rank = 0; rank < rows; rank++)
        listing.cumulative[rank] =
            (rank ? listing.cumulative[rank - 1] : 0) + pk_ranking_at(ranking, rank)->own.value;
    pk_print_table(printer, "functions",
                   &(struct pk_table){columns, PK_COUNT_OF(columns), rows, fill, &listing, true});
    pk_print_rest(printer, ranking->functions.count - rows);
    free(listing.cumulative);
    return NULL;
}
