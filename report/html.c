/* The page: its style, its script and one JSON object. The script makes every element from that
 * object and sets only their text, so nothing from a profile is ever parsed as markup. */
#include "report/comparison.h"
#include "report/curve.h"
#include "report/flame.h"
#include "report/page_assets.h"
#include "support/io/destination.h"
#include "support/options.h"

enum { FINDINGS_OF_EACH = 200, CHANGES_OF_EACH = 200 };

struct page {
    const struct pk_validation_result *result;
    const pk_profile *profile, *baseline; /* may be NULL */
    struct pk_html_options options;
    struct pk_view view;
    struct pk_ranking ranking;
    struct pk_printer printer;
};

static void fill_finding(void *arg, size_t row, struct pk_cell *cells) {
    const struct pk_finding *finding = &((const struct pk_finding_group *)arg)->findings[row];
    cells[0] = pk_cell_text(finding->message);
    if (finding->function)
        cells[1] = pk_cell_readable((struct pk_name){finding->function, strlen(finding->function)});
    cells[2] = pk_cell_text(finding->file);
    cells[3] = pk_cell_whole(finding->line);
    cells[4] = pk_cell_share(finding->percent, 100);
}

static void put_group(struct page *page, struct pk_finding_group group) {
    static const struct pk_column columns[] = {
        {"message"}, {"function"}, {"file"}, {"line"}, {"share"}};
    pk_doc_map(&page->printer.doc, NULL, PK_DOC_LINES);
    pk_print_member(&page->printer, "rule", pk_cell_text(group.rule->id));
    pk_print_member(&page->printer, "severity", pk_cell_text(pk_severity_name(group.severity)));
    pk_print_member(&page->printer, "condition", pk_cell_text(group.rule->condition));
    pk_print_member(&page->printer, "consequence", pk_cell_text(group.consequence));
    pk_print_member(&page->printer, "remedy", pk_cell_text(group.remedy));
    pk_print_member(&page->printer, "repair",
                    pk_cell_text(group.repairable ? group.rule->repair : NULL));
    pk_print_member(&page->printer, "share", pk_cell_share(group.percent, 100));
    pk_print_member(&page->printer, "count", pk_cell_whole(group.count));
    pk_print_table(&page->printer, "findings",
                   &(struct pk_table){columns, PK_COUNT_OF(columns),
                                      PK_MIN(group.count, FINDINGS_OF_EACH), fill_finding, &group});
    pk_doc_end_map(&page->printer.doc);
}

static void put_validation(struct page *page) {
    const struct pk_validation_result *result = page->result;
    const char *title = page->options.title;
    pk_print_member(&page->printer, "title",
                    pk_cell_text(title && *title ? title : result->subject));
    pk_print_member(&page->printer, "version", pk_cell_text(pk_version()));
    pk_print_member(&page->printer, "verdict", pk_cell_text(result->verdict));
    pk_print_member(&page->printer, "passed", pk_cell_whole(result->passed));
    pk_print_member(&page->printer, "worst", pk_cell_text(pk_severity_name(result->worst)));
    pk_print_member(&page->printer, "inputs", pk_cell_whole(result->inputs));
    if (result->fit) {
        pk_print_member(&page->printer, "applies", pk_cell_share(result->fit->percent, 100));
        pk_print_member(&page->printer, "appliesByNames",
                        pk_cell_whole(result->fit->by_names_only));
    }
    pk_doc_list(&page->printer.doc, "groups", PK_DOC_LINES);
    for (size_t i = 0; i < result->group_count; i++)
        put_group(page, result->groups[i]);
    pk_doc_end_list(&page->printer.doc);
}

/* The stored name is left out where it is the readable one, which halves the page for a C program.
 */
static void fill_function(void *arg, size_t rank, struct pk_cell *cells) {
    const struct pk_ranking *ranking = arg;
    const struct pk_ranked *function = pk_ranking_at(ranking, rank);
    struct pk_name name = pk_view_name(ranking->view, function->name);
    cells[0] = pk_cell_readable(name);
    if (name.text && (strstr(name.text, "_Z") || strstr(name.text, "_R")))
        cells[1] = pk_cell_name(name);
    cells[2] = pk_cell_amount(function->total);
    cells[3] = pk_cell_amount(function->entry);
    cells[4] = pk_cell_amount(function->max);
}

static pk_error *put_changes(struct page *page) {
    struct pk_comparison comparison;
    pk_error *error = pk_compare(page->baseline, page->profile, page->options.heap, &comparison);
    pk_doc_map(&page->printer.doc, "diff", PK_DOC_LINES);
    if (!error)
        error = pk_print_comparison(&page->printer, &comparison, CHANGES_OF_EACH);
    pk_doc_end_map(&page->printer.doc);
    pk_comparison_release(&comparison);
    return error;
}

static pk_error *put_profile(struct page *page) {
    static const struct pk_column columns[] = {
        {"readable"}, {"stored"}, {"total"}, {"entry"}, {"max"}};
    struct pk_facts facts;
    PK_TRY(pk_blocks_require_scale(page->profile));
    PK_TRY(pk_view_open(page->profile, page->options.heap, &page->view));
    PK_TRY(pk_ranking_make(&page->view, &page->ranking));
    PK_TRY(pk_ranking_sort(&page->ranking, SIZE_MAX));
    PK_TRY(pk_facts_gather(&page->ranking, &facts));
    pk_print_facts(&page->printer, "profile", &facts);
    pk_print_table(&page->printer, "functions",
                   &(struct pk_table){columns, PK_COUNT_OF(columns), page->ranking.functions.count,
                                      fill_function, &page->ranking, true});
    PK_TRY(pk_print_curve(&page->printer, &facts));
    PK_TRY(pk_print_flame(&page->printer, &page->view));
    return page->baseline ? put_changes(page) : NULL;
}

/* Some CI servers serve attachments without scripts. Verdicts and rule ids hold nothing from the
 * input, so they need no escaping. */
static void put_without_script(const struct page *page) {
    const struct pk_validation_result *result = page->result;
    struct pk_sink *out = page->printer.out;
    pk_put_format(out, "<noscript><h1>%s</h1><ul>", result->verdict);
    for (const struct pk_finding_group *group = result->groups;
         group < result->groups + result->group_count; group++)
        pk_put_format(out, "<li>%s: %s (%zu)</li>", pk_severity_name(group->severity),
                      group->rule->id, group->count);
    pk_put_text(out, "</ul><p>The rest of this page needs JavaScript. Save it and open the "
                     "file.</p></noscript>\n");
}

static pk_error *produce(struct pk_sink *out, void *arg) {
    struct page *page = arg;
    page->printer = (struct pk_printer){out, PK_STYLE_PAGE};
    pk_put_text(out, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<title>profkit report</title>\n<style>\n");
    pk_put_text(out, pk_page_style);
    pk_put_text(out, "</style>\n</head>\n<body>\n");
    put_without_script(page);
    pk_put_text(out, "<script id=\"data\" type=\"application/json\">");
    pk_printer_start(&page->printer);
    put_validation(page);
    pk_error *error = page->profile ? put_profile(page) : NULL;
    pk_printer_finish(&page->printer);
    pk_put_text(out, "</script>\n<script>\n");
    pk_put_text(out, pk_page_script);
    pk_put_text(out, "</script>\n</body>\n</html>\n");
    return error;
}

static pk_error *write_page(const pk_validation *validation, struct pk_destination to,
                            const struct pk_html_options *options) {
    struct page page = {pk_validation_result(validation), pk_validation_profile(validation),
                        pk_validation_baseline(validation)};
    PK_TRY(PK_TAKE_OPTIONS(&page.options, options));
    pk_error *error = pk_write_to(to, produce, &page);
    pk_ranking_release(&page.ranking);
    pk_view_release(&page.view);
    return error;
}

pk_error *pk_write_html(const pk_validation *validation, const char *path,
                        const struct pk_html_options *options) {
    return write_page(validation, pk_to_file(path), options);
}

pk_error *pk_write_html_memory(const pk_validation *validation,
                               const struct pk_html_options *options, char **text, size_t *size) {
    return write_page(validation, pk_to_memory(text, size), options);
}
