#include "report/facts.h"

#include "formats/format.h"
#include "support/os/parallel.h"

#include <stdio.h>

enum { LABEL_WIDTH = 16, THREADS_FROM = 1024 };

static void add_fact(struct pk_facts *facts, struct pk_fact fact) {
    if (facts->count < PK_MAX_FACTS)
        facts->items[facts->count++] = fact;
}

/* Writes `number`, grouped, and the words after it, in brackets. */
static pk_error *make_remark(char *text, size_t size, uint64_t number, const char *words,
                             const char *more) {
    struct pk_sink digits = {0};
    pk_put_cell(&digits, pk_cell_whole(number), PK_STYLE_TEXT);
    snprintf(text, size, "(%.*s %s%s)", PK_SPAN_ARGS(pk_sink_bytes(&digits)), words, more);
    pk_error *error = pk_sink_finish(&digits);
    pk_sink_release(&digits);
    return error;
}

static const struct pk_cutoff *cutoff_at(const struct pk_summary *summary, uint64_t per_million) {
    const struct pk_cutoff *cutoff = summary->cutoffs;
    while (cutoff + 1 < summary->cutoffs + summary->cutoff_count &&
           cutoff->per_million < per_million)
        cutoff++;
    return cutoff;
}

static pk_error *add_thresholds(struct pk_facts *facts) {
    const struct pk_view *view = facts->view;
    const struct pk_summary *summary = &facts->summary;
    const struct pk_cutoff *hot = cutoff_at(summary, PK_HOT_CUTOFF);
    const struct pk_cutoff *cold = cutoff_at(summary, PK_COLD_CUTOFF);
    bool any = summary->total > 0;
    facts->hot_threshold = hot->min_count;
    facts->cold_threshold = cold->min_count;
    PK_TRY(make_remark(facts->hot, sizeof facts->hot, hot->count, view->kind->items,
                       " reach it, and hold 99%"));
    PK_TRY(make_remark(facts->cold, sizeof facts->cold, cold->count, view->kind->items,
                       " reach it, and hold 99.9999%"));
    add_fact(facts,
             (struct pk_fact){"hot_threshold", "hot threshold",
                              any ? pk_cell_whole(hot->min_count) : pk_cell_none(), facts->hot});
    add_fact(facts,
             (struct pk_fact){"cold_threshold", "cold threshold",
                              any ? pk_cell_whole(cold->min_count) : pk_cell_none(), facts->cold});
    return NULL;
}

static pk_error *summarize(const struct pk_view *view, struct pk_facts *facts) {
    *facts = (struct pk_facts){.view = view};
    return view->has_thresholds ? pk_profile_summary(view->profile, &facts->summary) : NULL;
}

static pk_error *add_facts(const struct pk_ranking *ranking, struct pk_facts *facts) {
    const struct pk_view *view = ranking->view;
    const struct pk_format *format = view->profile->meta.row;
    if (format && format->describe_readers)
        format->describe_readers(view->profile, facts->readers, sizeof facts->readers);
    else if (format)
        snprintf(facts->readers, sizeof facts->readers, "%s",
                 format->readers ? format->readers : "no compiler");
    PK_TRY(make_remark(facts->ran, sizeof facts->ran, ranking->ran, "with ", view->unit));
    struct pk_amount max = {0};
    for (size_t id = 0; id < ranking->functions.count; id++)
        pk_amount_raise(&max, ranking->functions.items[id].max);
    size_t only_inlined = ranking->functions.count - ranking->recorded;
    const struct pk_fact common[] = {
        {"read_by", "read by", pk_cell_text(facts->readers)},
        {"functions", "functions", pk_cell_whole(ranking->recorded),
         ranking->total.form && ranking->ran < ranking->recorded ? facts->ran : NULL},
        {"functions_with_counts", NULL, pk_cell_whole(ranking->ran)},
        {"only_inlined", only_inlined ? "only inlined" : NULL, pk_cell_whole(only_inlined),
         "(further functions, without a record)"},
        {"unit", NULL, pk_cell_text(view->unit)},
        {"total", "total", pk_cell_amount(ranking->total), view->unit},
        {"max", "largest", pk_cell_amount(max)},
    };
    for (size_t i = 0; i < PK_COUNT_OF(common); i++)
        add_fact(facts, common[i]);
    PK_TRY(add_thresholds(facts));
    facts->description.summary = &facts->summary;
    PK_TRY(view->kind->describe(view, &facts->description));
    for (size_t i = 0; i < facts->description.tally_count; i++) {
        struct pk_tally tally = facts->description.tallies[i];
        add_fact(facts,
                 (struct pk_fact){tally.key, tally.count || tally.remark ? tally.label : NULL,
                                  pk_cell_whole(tally.count), tally.remark});
    }
    return NULL;
}

pk_error *pk_facts_gather(const struct pk_ranking *ranking, struct pk_facts *facts) {
    PK_TRY(summarize(ranking->view, facts));
    return add_facts(ranking, facts);
}

struct survey {
    const struct pk_view *view;
    struct pk_ranking *ranking;
    struct pk_facts *facts;
};

static pk_error *rank_or_summarize(void *arg, size_t task) {
    const struct survey *survey = arg;
    return task == 0 ? pk_ranking_make(survey->view, survey->ranking)
                     : summarize(survey->view, survey->facts);
}

pk_error *pk_rank_with_facts(const struct pk_view *view, struct pk_ranking *ranking,
                             struct pk_facts *facts) {
    unsigned threads = view->record_count < THREADS_FROM ? 1 : 0;
    PK_TRY(
        pk_parallel_tasks(threads, 2, rank_or_summarize, &(struct survey){view, ranking, facts}));
    return add_facts(ranking, facts);
}

const char *pk_hotness(const struct pk_facts *facts, const struct pk_ranked *function) {
    if (!facts->summary.total || function->max.form != PK_AMOUNT_WHOLE)
        return NULL;
    return function->max.whole >= facts->hot_threshold    ? "hot"
           : function->max.whole <= facts->cold_threshold ? "cold"
                                                          : "neither hot nor cold";
}

void pk_put_title(struct pk_sink *out, const struct pk_view *view) {
    const struct pk_meta *meta = &view->profile->meta;
    pk_put_cell(out, pk_cell_text(pk_profile_origin(view->profile)), PK_STYLE_TEXT);
    pk_put_format(out, ": %s", view->kind->title);
    if (meta->format && meta->version)
        pk_put_format(out, " (%s, version %u)", meta->format, meta->version);
    else if (meta->format)
        pk_put_format(out, " (%s)", meta->format);
    pk_put_char(out, '\n');
}

static bool is_labelled(const struct pk_fact *fact) {
    return fact->label && fact->value.type;
}

static void put_text(struct pk_sink *out, const struct pk_facts *facts) {
    pk_put_title(out, facts->view);
    if (facts->description.flag_count)
        pk_put_format(out, "  %-*s ", LABEL_WIDTH, "flags");
    for (size_t i = 0; i < facts->description.flag_count; i++)
        pk_put_format(out, "%s%s", facts->description.flags[i],
                      i + 1 < facts->description.flag_count ? ", " : "\n");
    for (const struct pk_fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        if (!is_labelled(fact))
            continue;
        pk_put_format(out, "  %-*s ", LABEL_WIDTH, fact->label);
        pk_put_cell(out, fact->value, PK_STYLE_TEXT);
        if (fact->remark)
            pk_put_format(out, " %s", fact->remark);
        pk_put_char(out, '\n');
    }
}

static void fill_cutoff(void *arg, size_t row, struct pk_cell *cells) {
    const struct pk_cutoff *cutoff = &((const struct pk_summary *)arg)->cutoffs[row];
    cells[0] = pk_cell_whole(cutoff->per_million);
    cells[1] = pk_cell_whole(cutoff->min_count);
    cells[2] = pk_cell_whole(cutoff->count);
}

/* The page shows the same lines as text does. */
static void put_lines(struct pk_printer *printer, const struct pk_facts *facts) {
    pk_doc_list(&printer->doc, "lines", PK_DOC_INLINE);
    for (const struct pk_fact *fact = facts->items; fact < facts->items + facts->count; fact++)
        if (is_labelled(fact)) {
            struct pk_cell cells[] = {pk_cell_text(fact->label), fact->value,
                                      pk_cell_text(fact->remark)};
            pk_print_list(printer, cells, PK_COUNT_OF(cells));
        }
    pk_doc_end_list(&printer->doc);
}

static void put_object(struct pk_printer *printer, const struct pk_facts *facts) {
    static const struct pk_column cutoff_columns[] = {{"per_million"}, {"min_count"}, {"counts"}};
    const struct pk_meta *meta = &facts->view->profile->meta;
    pk_print_member(printer, "file", pk_cell_text(meta->origin));
    pk_print_member(printer, "kind", pk_cell_text(pk_kind_id(facts->view->part)));
    pk_print_member(printer, "format", pk_cell_text(meta->format));
    pk_print_member(printer, "version",
                    meta->version ? pk_cell_whole(meta->version) : pk_cell_none());
    pk_doc_list(&printer->doc, "flags", PK_DOC_INLINE);
    for (size_t i = 0; i < facts->description.flag_count; i++)
        pk_doc_word(&printer->doc, NULL, facts->description.flags[i]);
    pk_doc_end_list(&printer->doc);
    for (size_t i = 0; i < facts->count; i++)
        pk_print_member(printer, facts->items[i].key, facts->items[i].value);
    if (printer->style == PK_STYLE_PAGE) {
        pk_print_member(printer, "title", pk_cell_text(facts->view->kind->title));
        pk_print_member(printer, "items", pk_cell_text(facts->view->kind->items));
        put_lines(printer, facts);
    }
    struct pk_summary summary = facts->summary;
    pk_print_table(printer, "cutoffs",
                   &(struct pk_table){cutoff_columns, PK_COUNT_OF(cutoff_columns),
                                      summary.total ? summary.cutoff_count : 0, fill_cutoff,
                                      &summary});
}

void pk_print_facts(struct pk_printer *printer, const char *key, const struct pk_facts *facts) {
    if (printer->style == PK_STYLE_TEXT) {
        put_text(printer->out, facts);
        return;
    }
    pk_doc_map(&printer->doc, key, PK_DOC_LINES);
    put_object(printer, facts);
    pk_doc_end_map(&printer->doc);
}
