/* How much of the weight the hottest N counts hold. Counts go into narrow bins, since sorting them
 * all would be slow. The curve is exact at the end of each bin, and within one takes the mean. */
#include "report/html/page.h"

enum {
    STEP_DIVISOR = 25, /* each point lies this fraction of its N beyond the last */
    BIN_SHIFT = 46,    /* keeps the exponent of a double and 6 bits: counts within 1.6% */
    BINS = 1 << (63 - BIN_SHIFT),
};

struct bin {
    size_t count;
    double sum;
};

struct curve {
    struct bin *bins; /* the heaviest first */
    size_t first_bin, count;
    double total;
    double hot_count, cold_count;
    size_t hot_rank, cold_rank;
};

static void collect(const struct pk_item *item, void *arg) {
    struct curve *curve = arg;
    double weight = item->count.value;
    if (weight <= 0)
        return;
    size_t bin = (size_t)(pk_descending(weight) >> BIN_SHIFT) % BINS;
    curve->bins[bin].count++;
    curve->bins[bin].sum += weight;
    curve->first_bin = PK_MIN(curve->first_bin, bin);
    curve->count++;
    curve->total += weight;
    curve->hot_rank += weight >= curve->hot_count;
    curve->cold_rank += weight >= curve->cold_count;
}

static void put_points(struct pk_printer *printer, const struct curve *curve) {
    double sum = 0;
    size_t passed = 0, rank = 1;
    for (size_t index = curve->first_bin; passed < curve->count; index++) {
        const struct bin *bin = &curve->bins[index];
        while (rank <= passed + bin->count) {
            double held = sum + bin->sum * pk_count_share(rank - passed, bin->count);
            struct pk_cell cells[] = {pk_cell_whole(rank), pk_cell_share(held, curve->total)};
            pk_print_list(printer, cells, PK_COUNT_OF(cells));
            rank = 1 + PK_MAX(rank, PK_MIN(rank + rank / STEP_DIVISOR, curve->count - 1));
        }
        passed += bin->count;
        sum += bin->sum;
    }
}

pk_error *pk_page_print_curve(const struct pk_page *page, struct pk_printer *printer) {
    const struct pk_view *view = &page->view;
    struct curve curve = {pk_allocate_zeroed(BINS, sizeof *curve.bins), BINS,
                          .hot_count = (double)page->facts.hot_threshold,
                          .cold_count = (double)page->facts.cold_threshold};
    PK_TRY_ALLOC(curve.bins);
    for (size_t i = 0; i < view->record_count; i++)
        view->kind->each_item(view, i, &(struct pk_item_walk){collect, &curve, true});
    pk_doc_map(&printer->doc, "curve", PK_DOC_INLINE);
    pk_doc_number(&printer->doc, "hot", curve.hot_rank);
    pk_doc_number(&printer->doc, "cold", curve.cold_rank);
    pk_doc_list(&printer->doc, "points", PK_DOC_INLINE);
    put_points(printer, &curve);
    pk_doc_end_list(&printer->doc);
    pk_doc_end_map(&printer->doc);
    free(curve.bins);
    return NULL;
}
