#include "report/curve.h"

/* Each point lies this fraction of its N beyond the last. */
enum { STEP_DIVISOR = 25 };

struct curve {
    PK_ARRAY(struct pk_keyed) weights;
    double total;
    double hot_count, cold_count;
    size_t hot_rank, cold_rank;
    bool out_of_memory;
};

static void collect(const struct pk_item *item, void *arg) {
    struct curve *curve = arg;
    double weight = item->count.value;
    if (weight <= 0)
        return;
    curve->total += weight;
    curve->hot_rank += weight >= curve->hot_count;
    curve->cold_rank += weight >= curve->cold_count;
    struct pk_keyed entry = {pk_descending(weight)};
    memcpy(&entry.value, &weight, sizeof weight);
    curve->out_of_memory |= !PK_ARRAY_PUSH(&curve->weights, entry);
}

static void put_points(struct pk_printer *printer, const struct curve *curve) {
    double sum = 0, weight;
    for (size_t rank = 1, next = 1; rank <= curve->weights.count; rank++) {
        memcpy(&weight, &curve->weights.items[rank - 1].value, sizeof weight);
        sum += weight;
        if (rank < next && rank < curve->weights.count)
            continue;
        next = rank + 1 + rank / STEP_DIVISOR;
        struct pk_cell cells[] = {pk_cell_whole(rank), pk_cell_share(sum, curve->total)};
        pk_print_list(printer, cells, PK_COUNT_OF(cells));
    }
}

pk_error *pk_print_curve(struct pk_printer *printer, const struct pk_facts *facts) {
    const struct pk_view *view = facts->view;
    struct curve curve = {.hot_count = (double)pk_summary_threshold(&facts->summary, PK_HOT_CUTOFF),
                          .cold_count =
                              (double)pk_summary_threshold(&facts->summary, PK_COLD_CUTOFF)};
    for (size_t i = 0; i < view->record_count; i++)
        view->kind->each_item(view, i, &(struct pk_item_walk){collect, &curve, true});
    bool sorted = !curve.out_of_memory && pk_sort_keyed(curve.weights.items, curve.weights.count);
    pk_doc_map(&printer->doc, "curve", PK_DOC_INLINE);
    pk_doc_number(&printer->doc, "hot", curve.hot_rank);
    pk_doc_number(&printer->doc, "cold", curve.cold_rank);
    pk_doc_list(&printer->doc, "points", PK_DOC_INLINE);
    put_points(printer, &curve);
    pk_doc_end_list(&printer->doc);
    pk_doc_end_map(&printer->doc);
    PK_ARRAY_FREE(&curve.weights);
    return sorted ? NULL : pk_error_no_memory();
}
