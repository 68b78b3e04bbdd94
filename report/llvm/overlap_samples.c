/* `overlap` of sample profiles. */
#include "model/amount.h"
#include "report/llvm/overlap.h"
#include "report/llvm/tie_order.h"

struct lister {
    const struct pk_overlap_job *job;
    struct pk_sample_overlap overlap;
    struct pk_sample_pair *pairs;   /* for each test record; NULL if no function is asked for */
    PK_ARRAY(struct pk_keyed) rows; /* complemented base samples, and test record */
};

static void keep_pair(const struct pk_sample_pair *pair, void *arg) {
    ((struct lister *)arg)->pairs[pair->test_record] = *pair;
}

static void put_tally(struct pk_sink *out, const char *title, const char *items,
                      const struct pk_tally *tally) {
    pk_put_share(out, title, pk_count_share(tally->both, tally->either));
    pk_put_format(out, "    overlap %s: ", items);
    pk_put_figure(out, "", tally->both, "\n");
    pk_put_format(out, "    %s unique in base profile: ", items);
    pk_put_figure(out, "", tally->base_only, "\n");
    pk_put_format(out, "    %s unique in test profile: ", items);
    pk_put_figure(out, "", tally->test_only, "\n");
}

static void put_program(struct pk_sink *out, const struct pk_sample_overlap *overlap) {
    const struct pk_tally *samples = &overlap->samples;
    pk_put_share(out, "  Whole program profile similarity: ", overlap->similarity);
    pk_put_share(
        out, "  Whole program sample overlap: ", pk_count_share(samples->both, samples->either));
    pk_put_share(out, "    percentage of samples unique in base profile: ",
                 pk_count_share(samples->base_only, samples->base));
    pk_put_share(out, "    percentage of samples unique in test profile: ",
                 pk_count_share(samples->test_only, samples->test));
    pk_put_figure(out, "    total samples in base profile: ", samples->base, "\n");
    pk_put_figure(out, "    total samples in test profile: ", samples->test, "\n");
    put_tally(out, "  Function overlap: ", "functions", &overlap->functions);
    put_tally(out, "  Hot-function overlap: ", "hot functions", &overlap->hot_functions);
    put_tally(out, "  Hot-block overlap: ", "hot blocks", &overlap->hot_blocks);
}

static void put_key(struct pk_sink *out, const struct lister *lister, size_t record) {
    const pk_profile *test = lister->job->profiles[PK_TEST];
    pk_put_sample_context(out, test, test->samples.records.items[record].context);
}

static bool is_listed(const struct lister *lister, const struct pk_sample_pair *pair,
                      struct pk_sink *key) {
    const struct pk_llvm_overlap_options *options = &lister->job->options;
    if (options->has_value_cutoff && pair->test_max >= options->value_cutoff)
        return true;
    key->used = 0;
    if (options->function)
        put_key(key, lister, pair->test_record);
    return pair->matched && (pair->similarity < (double)options->similarity_cutoff / 1e6 ||
                             pk_overlap_asks_for(options, pk_sink_bytes(key)));
}

static pk_error *choose_rows(struct lister *lister) {
    const pk_profile *test = lister->job->profiles[PK_TEST];
    uint32_t *order;
    PK_TRY(pk_tie_order(test, &order));
    struct pk_sink key = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < test->samples.records.count; i++) {
        const struct pk_sample_pair *pair = &lister->pairs[order[i]];
        sound = !is_listed(lister, pair, &key) ||
                PK_ARRAY_PUSH(&lister->rows, (struct pk_keyed){~pair->samples.base, order[i]});
    }
    sound = sound && !key.error && pk_sort_keyed(lister->rows.items, lister->rows.count);
    pk_sink_release(&key);
    free(order);
    return sound ? NULL : pk_error_no_memory();
}

static void put_row(struct pk_sink *out, const struct lister *lister,
                    const struct pk_sample_pair *pair) {
    static const unsigned next_columns[] = {15, 30, 43, 53, 67, 81, 96, 111};
    const struct pk_tally *samples = &pair->samples, *all = &lister->overlap.samples;
    const double shares[] = {pk_count_share(samples->base, all->base),
                             pk_count_share(samples->test, all->test),
                             pair->similarity,
                             pk_count_share(samples->both, samples->either),
                             pk_count_share(samples->base_only, samples->base),
                             pk_count_share(samples->test_only, samples->test)};
    const uint64_t sums[] = {samples->base, samples->test};
    uint64_t start = pk_sink_offset(out);
    for (size_t i = 0; i < PK_COUNT_OF(next_columns); i++) {
        if (i < PK_COUNT_OF(shares))
            pk_put_percentage(out, shares[i] * 100, 2);
        else
            pk_put_decimal(out, sums[i - PK_COUNT_OF(shares)]);
        pk_put_tab(out, start, next_columns[i]);
    }
    put_key(out, lister, pair->test_record);
    pk_put_char(out, '\n');
}

static pk_error *list(struct pk_sink *out, struct lister *lister) {
    const struct pk_overlap_job *job = lister->job;
    struct pk_overlap_options options = {.size = sizeof options,
                                         .hot = job->options.hot,
                                         .visit_samples = lister->pairs ? keep_pair : NULL,
                                         .arg = lister};
    PK_TRY(pk_overlap_samples(job->profiles[PK_BASE], job->profiles[PK_TEST], &options,
                              &lister->overlap));
    const struct pk_tally *samples = &lister->overlap.samples;
    for (size_t side = 0; side < PK_SIDES; side++)
        if (!(side == PK_BASE ? samples->base : samples->test))
            pk_put_format(out, "Sum of sample counts for profile %s is 0.\n", job->paths[side]);
    if (!samples->base || !samples->test)
        return NULL;
    pk_put_overlap_title(out, job);
    put_program(out, &lister->overlap);
    if (!lister->pairs)
        return NULL;
    PK_TRY(choose_rows(lister));
    if (lister->rows.count)
        pk_put_text(out, "Function-level details:\n"
                         "Base weight    Test weight    Similarity   Overlap   Base unique   "
                         "Test unique   Base samples   Test samples   Function name\n");
    for (size_t i = 0; i < lister->rows.count; i++)
        put_row(out, lister, &lister->pairs[lister->rows.items[i].value]);
    return NULL;
}

pk_error *pk_list_sample_overlap(struct pk_sink *out, void *arg) {
    const struct pk_overlap_job *job = arg;
    struct lister lister = {job};
    if (job->options.has_value_cutoff || job->options.function || job->options.similarity_cutoff)
        PK_TRY_ALLOC(lister.pairs = pk_allocate(job->profiles[PK_TEST]->samples.records.count,
                                                sizeof *lister.pairs));
    pk_error *error = list(out, &lister);
    free(lister.pairs);
    PK_ARRAY_FREE(&lister.rows);
    return error;
}
