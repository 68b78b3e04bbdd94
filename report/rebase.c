/* The account of a rebase, as text or JSON. */
#include "convert/rebase/rebased.h"
#include "report/table.h"
#include "support/io/destination.h"
#include "support/options.h"

enum { SCREENFUL = 10 };

static const struct {
    const char *id, *words;
} ways[PK_CARRIED_COUNT] = {
    [PK_CARRIED_EXACTLY] = {"exact", "carried exactly"},
    [PK_CARRIED_MATCHED] = {"matched", "matched"},
    [PK_CARRIED_GUESSED] = {"guessed", "guessed"},
    [PK_CARRIED_DROPPED] = {"dropped", "dropped"},
    [PK_CARRIED_AS_IT_WAS] = {"undescribed", "kept, without a graph"},
};

struct request {
    const pk_rebased *rebased;
    struct pk_rebase_report_options options;
    struct pk_printer printer;
    double total;
};

static void fill_way(void *arg, size_t way, struct pk_cell *cells) {
    const struct request *request = arg;
    const struct pk_rebase_totals *totals = &request->rebased->totals;
    cells[0] = pk_cell_share((double)totals->weights[way], request->total);
    cells[1] = pk_cell_whole(totals->weights[way]);
    cells[2] = pk_cell_whole(totals->functions[way]);
    cells[3] = pk_cell_text(ways[way].words);
}

static const struct pk_column way_columns[] = {
    {"share", "share"}, {"weight", "weight"}, {"functions", "functions"}, {NULL, "how", true}};

static void fill_function(void *arg, size_t row, struct pk_cell *cells) {
    const struct request *request = arg;
    const struct pk_rebased_function *function = &request->rebased->functions.items[row];
    const uint64_t *weights = function->weights;
    *cells++ = pk_cell_share((double)pk_doubtful_weight(weights), request->total);
    *cells++ = pk_cell_whole(weights[PK_CARRIED_MATCHED]);
    *cells++ = pk_cell_whole(weights[PK_CARRIED_GUESSED]);
    *cells++ = pk_cell_whole(weights[PK_CARRIED_DROPPED]);
    *cells++ = pk_cell_text(ways[function->outcome].id);
    *cells++ = pk_cell_text(function->file);
    *cells++ = pk_cell_line(function->line);
    *cells++ = pk_cell_text(function->name);
    *cells++ = pk_cell_text(function->old_name);
    *cells = pk_printer_name(&request->printer,
                             (struct pk_name){function->name, strlen(function->name)});
}

static void print_functions(struct request *request) {
    static const struct pk_column columns[] = {
        {"share", "share"}, {"matched", "matched"},  {"guessed", "guessed"}, {"dropped", "dropped"},
        {"outcome"},        {"file", "file", true},  {"line", "line"},       {"name"},
        {"old_name"},       {NULL, "function", true}};
    size_t count = request->rebased->functions.count;
    struct pk_table table = {columns, PK_COUNT_OF(columns), count, fill_function, request};
    pk_print_top_rows(&request->printer, "retrain", table, request->options.top, SCREENFUL);
}

static void print_text(struct request *request) {
    const struct pk_rebase_totals *totals = &request->rebased->totals;
    struct pk_sink *out = request->printer.out;
    pk_put_cell(out, pk_cell_share(totals->matched_share, 1), PK_STYLE_TEXT);
    pk_put_text(out, " of the weight was carried exactly or matched.\n\n");
    size_t rows = PK_CARRIED_COUNT - !totals->weights[PK_CARRIED_AS_IT_WAS];
    pk_print_table(
        &request->printer, NULL,
        &(struct pk_table){way_columns, PK_COUNT_OF(way_columns), rows, fill_way, request});
    if (request->rebased->functions.count) {
        pk_put_text(out, "\nWorth retraining, by their share of guessed and dropped weight:\n");
        print_functions(request);
    }
}

static void print_json(struct request *request) {
    const struct pk_rebase_totals *totals = &request->rebased->totals;
    struct pk_printer *printer = &request->printer;
    const struct pk_table table = {way_columns, PK_COUNT_OF(way_columns), PK_CARRIED_COUNT,
                                   fill_way, request};
    pk_print_member(printer, "matched_share", pk_cell_share(totals->matched_share, 1));
    for (unsigned way = 0; way < PK_CARRIED_COUNT; way++) {
        pk_doc_map(&printer->doc, ways[way].id, PK_DOC_INLINE);
        pk_print_members(printer, &table, way);
        pk_doc_end_map(&printer->doc);
    }
    pk_doc_number(&printer->doc, "context_sensitive_dropped", totals->context_sensitive_dropped);
    print_functions(request);
}

static pk_error *produce(struct pk_sink *out, void *arg) {
    struct request *request = arg;
    const struct pk_rebase_report_options *options = &request->options;
    request->printer = (struct pk_printer){out, options->json ? PK_STYLE_JSON : PK_STYLE_TEXT,
                                           options->width, options->mangled, options->remedy_words};
    pk_printer_start(&request->printer);
    (options->json ? print_json : print_text)(request);
    pk_printer_finish(&request->printer);
    return NULL;
}

static pk_error *write_report(const pk_rebased *rebased, struct pk_destination to,
                              const struct pk_rebase_report_options *options) {
    struct request request = {rebased, .total = pk_rebased_weight(&rebased->totals)};
    PK_TRY(PK_TAKE_OPTIONS(&request.options, options));
    return pk_write_to(to, produce, &request);
}

pk_error *pk_rebased_write_report(const pk_rebased *rebased, const char *path,
                                  const struct pk_rebase_report_options *options) {
    return write_report(rebased, pk_to_file(path), options);
}

pk_error *pk_rebased_write_report_memory(const pk_rebased *rebased,
                                         const struct pk_rebase_report_options *options,
                                         char **text, size_t *size) {
    return write_report(rebased, pk_to_memory(text, size), options);
}
