/* The table of hot functions in a sample profile. */
#include "model/amount.h"
#include "report/llvm/show.h"
#include "report/llvm/tie_order.h"
#include "report/overlap/hotness.h"

enum { MAX_COLUMN = 24, ENTRY_COLUMN = 42, NAME_COLUMN = 58 };

struct hot_list {
    uint64_t threshold;
    uint64_t all_samples, hot_samples;
    PK_ARRAY(struct pk_keyed) records; /* complemented total, and record */
};

static pk_error *collect(const pk_profile *profile, struct hot_list *list) {
    uint32_t *order;
    PK_TRY(pk_tie_order(profile, &order));
    bool sound = true;
    for (size_t i = 0; sound && i < profile->samples.records.count; i++) {
        const struct pk_sample_node *top = profile->samples.records.items[order[i]].nodes;
        list->all_samples = pk_saturating_add(list->all_samples, top->total);
        if (pk_block_totals_of(top, 0).max < list->threshold)
            continue;
        list->hot_samples = pk_saturating_add(list->hot_samples, top->total);
        sound = PK_ARRAY_PUSH(&list->records, (struct pk_keyed){~top->total, order[i]});
    }
    free(order);
    PK_TRY_ALLOC(sound && pk_sort_keyed(list->records.items, list->records.count));
    return NULL;
}

static void put_heading(const struct hot_list *list, size_t functions, struct pk_sink *out) {
    pk_put_figure(out, "", list->records.count, " out of ");
    pk_put_figure(out, "", functions, " functions with profile (");
    pk_put_percentage(out, pk_count_share(list->records.count, functions) * 100, 2);
    pk_put_figure(out, ") are considered hot functions (max sample >= ", list->threshold, ").\n");
    pk_put_figure(out, "", list->hot_samples, " out of ");
    pk_put_figure(out, "", list->all_samples, " profile counts (");
    pk_put_percentage(out, pk_count_share(list->hot_samples, list->all_samples) * 100, 2);
    pk_put_text(out, ") are from hot functions.\n"
                     " Total sample (%)       Max sample        Entry sample    Function name\n");
}

static void put_row(const pk_profile *profile, const struct pk_sample_record *record,
                    uint64_t all_samples, struct pk_sink *out) {
    uint64_t start = pk_sink_offset(out), total = record->nodes->total;
    pk_put_figure(out, " ", total, " (");
    pk_put_percentage(out, total ? (double)total * 100 / (double)all_samples : 0, 2);
    pk_put_char(out, ')');
    pk_put_tab(out, start, MAX_COLUMN);
    pk_put_decimal(out, pk_block_totals_of(record->nodes, 0).max);
    pk_put_tab(out, start, ENTRY_COLUMN);
    pk_put_decimal(out, pk_sample_entry_estimate(&profile->samples, record));
    pk_put_tab(out, start, NAME_COLUMN);
    pk_put_sample_context(out, profile, record->context);
    pk_put_char(out, '\n');
}

pk_error *pk_show_hot_samples(const pk_profile *profile, const struct pk_llvm_show_options *options,
                              struct pk_sink *out) {
    struct pk_summary summary;
    PK_TRY(pk_summary_as_read(profile, &summary));
    struct hot_list list = {pk_hot_threshold(&summary, options->hot)};
    pk_error *error = collect(profile, &list);
    if (!error)
        put_heading(&list, profile->samples.records.count, out);
    for (size_t i = 0; !error && i < list.records.count && (!options->top || i < options->top); i++)
        put_row(profile, &profile->samples.records.items[list.records.items[i].value],
                list.all_samples, out);
    PK_ARRAY_FREE(&list.records);
    return error;
}
