#include "report/html/page.h"

#include "report/html/assets.h"
#include "support/io/destination.h"
#include "support/options.h"
#include "support/os/file.h"
#include "support/os/parallel.h"
#include "validate/validation.h"

#include <stdio.h>

enum {
    LARGEST_PLAIN_BLOCK = 64 << 10,
    RANKS_BY_NAME = 4096, /* of equal functions, only these are sorted by name, which is slow */
};

/* The slowest tasks start first. The last two kinds of block are repeated as often as needed. */
enum preparation { COMPARE, RANK, FIND_CALLERS, PREPARATIONS };
enum block { SUMMARY, TRAINING, FLAME, FUNCTIONS, DETAILS };

struct writing {
    struct pk_page page;
    struct pk_sink *blocks;
    size_t block_count, first_details;
};

static const char opening[] =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>profkit report</title>\n<style>\n";

static pk_error *prepare(void *arg, size_t task) {
    struct pk_page *page = arg;
    if (task == COMPARE && !page->baseline)
        return NULL;
    if (task == COMPARE)
        return pk_compare(page->baseline, page->profile, page->options.heap, &page->comparison);
    if (task == FIND_CALLERS) {
        PK_TRY(pk_page_read_places(page));
        return pk_callers_gather(&page->view, NULL, &page->callers);
    }
    PK_TRY(pk_ranking_make(&page->view, &page->ranking));
    PK_TRY(pk_ranking_sort(&page->ranking, RANKS_BY_NAME));
    page->whole_names = pk_page_count_whole_names(&page->ranking);
    return pk_facts_gather(&page->ranking, &page->facts);
}

static pk_error *print_summary(const struct pk_page *page, struct pk_printer *printer) {
    pk_page_print_validation(page, printer);
    if (!page->profile)
        return NULL;
    pk_print_facts(printer, "profile", &page->facts);
    pk_doc_bool(&printer->doc, "relative", page->view.relative);
    pk_doc_number(&printer->doc, "wholeNames", page->whole_names);
    PK_TRY(pk_page_print_curve(page, printer));
    if (!page->baseline)
        return NULL;
    pk_doc_map(&printer->doc, "diff", PK_DOC_LINES);
    PK_TRY(pk_print_comparison(printer, &page->comparison, PK_ROWS_OF_EACH));
    pk_doc_end_map(&printer->doc);
    return NULL;
}

static pk_error *print_block(const struct writing *writing, size_t block,
                             struct pk_printer *printer) {
    const struct pk_page *page = &writing->page;
    if (block == SUMMARY)
        return print_summary(page, printer);
    if (!page->profile)
        return NULL;
    if (block == TRAINING)
        return pk_page_print_training(page, printer);
    if (block == FLAME)
        return pk_page_print_flame(page, printer);
    if (block < writing->first_details)
        pk_page_print_functions(page, (block - FUNCTIONS) * PK_FUNCTIONS_OF_BLOCK, printer);
    else
        pk_page_print_details(page, block - writing->first_details, printer);
    return NULL;
}

/* The JSON of `show` and `runs` is not escaped for a page, so it is always packed. */
static pk_error *make_block(void *arg, size_t block) {
    static const char *const names[] = {"summary", "training", "flame", "functions", "details"};
    struct writing *writing = arg;
    size_t kind = block < writing->first_details ? PK_MIN(block, FUNCTIONS) : DETAILS;
    bool is_plain_json = kind == DETAILS || kind == TRAINING;
    struct pk_sink json = {0};
    struct pk_printer printer = {&json, is_plain_json ? PK_STYLE_JSON : PK_STYLE_PAGE,
                                 .sparse = true};
    pk_printer_start(&printer);
    pk_error *error = print_block(writing, block, &printer);
    pk_printer_finish(&printer);
    if (!error)
        error = pk_sink_finish(&json);
    if (!error)
        error = pk_page_put_block(&writing->blocks[block], names[kind], pk_sink_bytes(&json),
                                  is_plain_json || json.used > LARGEST_PLAIN_BLOCK);
    pk_sink_release(&json);
    return error ? error : pk_sink_finish(&writing->blocks[block]);
}

static pk_error *make_blocks(struct writing *writing) {
    struct pk_page *page = &writing->page;
    if (page->profile) {
        PK_TRY(pk_blocks_require_scale(page->profile));
        PK_TRY(pk_view_open(page->profile, page->options.heap, &page->view));
        PK_TRY(pk_parallel_tasks(0, PREPARATIONS, prepare, page));
        PK_TRY(pk_page_read_runs(page));
        PK_TRY(pk_page_gather_details(page));
    }
    writing->first_details =
        FUNCTIONS +
        (page->ranking.functions.count + PK_FUNCTIONS_OF_BLOCK - 1) / PK_FUNCTIONS_OF_BLOCK;
    size_t count = writing->first_details + page->details.count;
    PK_TRY_ALLOC(writing->blocks = pk_allocate_zeroed(count, sizeof *writing->blocks));
    writing->block_count = count;
    return pk_parallel_tasks(0, count, make_block, writing);
}

/* Some CI servers serve attachments without scripts. Verdicts and rule ids hold nothing from the
 * input, so they need no escaping. */
static void put_without_script(struct pk_sink *out, const struct pk_validation_result *result) {
    pk_put_format(out, "<noscript><h1>%s</h1><ul>", result->verdict);
    for (size_t i = 0; i < result->group_count; i++)
        pk_put_format(out, "<li>%s: %s (%zu)</li>", pk_severity_name(result->groups[i].severity),
                      result->groups[i].rule->id, result->groups[i].count);
    pk_put_text(out, "</ul><p>The rest of this page needs JavaScript. Save it and open the "
                     "file.</p></noscript>\n");
}

static pk_error *produce(struct pk_sink *out, void *arg) {
    const struct writing *writing = arg;
    pk_put_text(out, opening);
    pk_put_text(out, pk_page_style);
    pk_put_text(out, "</style>\n</head>\n<body aria-busy=\"true\">\n");
    put_without_script(out, writing->page.result);
    for (size_t block = 0; block < writing->block_count; block++)
        pk_put_span(out, pk_sink_bytes(&writing->blocks[block]));
    pk_put_text(out, "<script>\n");
    pk_put_text(out, pk_page_script);
    pk_put_text(out, "</script>\n</body>\n</html>\n");
    return NULL;
}

static pk_error *write_page(struct pk_page given, struct pk_destination to,
                            const struct pk_html_options *options) {
    struct writing writing = {given};
    struct pk_page *page = &writing.page;
    PK_TRY(PK_TAKE_OPTIONS(&page->options, options));
    pk_error *error = make_blocks(&writing);
    if (!error)
        error = pk_write_to(to, produce, &writing);
    for (size_t block = 0; block < writing.block_count; block++)
        pk_sink_release(&writing.blocks[block]);
    free(writing.blocks);
    for (size_t part = 0; part < page->details.count; part++)
        pk_sink_release(&page->details.items[part]);
    PK_ARRAY_FREE(&page->details);
    pk_page_release_training(page);
    pk_comparison_release(&page->comparison);
    pk_callers_release(&page->callers);
    pk_ranking_release(&page->ranking);
    pk_view_release(&page->view);
    return error;
}

static struct pk_page page_of(const pk_validation *validation) {
    struct pk_page page = {.result = &validation->result,
                           .profile = validation->profile,
                           .baseline = validation->baseline,
                           .read = validation->read,
                           .graphs = validation->options.graphs};
    page.read.audit = false;
    return page;
}

pk_error *pk_write_html(const pk_validation *validation, const char *path,
                        const struct pk_html_options *options) {
    return write_page(page_of(validation), pk_to_file(path), options);
}

pk_error *pk_write_html_memory(const pk_validation *validation,
                               const struct pk_html_options *options, char **text, size_t *size) {
    return write_page(page_of(validation), pk_to_memory(text, size), options);
}

/* A pipe or a terminal is not opened, since reading it could block. */
static bool is_page(const char *path) {
    FILE *file = pk_path_status(path).type == PK_REGULAR_FILE ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char start[sizeof opening - 1];
    bool same = fread(start, sizeof start, 1, file) == 1 && !memcmp(start, opening, sizeof start);
    fclose(file);
    return same;
}

pk_error *pk_retract_html(const char *path, const char *reason,
                          const struct pk_html_options *options) {
    if (strcmp(path, "-") == 0 || !is_page(path))
        return NULL;
    const struct pk_validation_result result = {.verdict = "no report could be made",
                                                .subject = "profkit"};
    return write_page((struct pk_page){.result = &result, .failure = reason}, pk_to_file(path),
                      options);
}
