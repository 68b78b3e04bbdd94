/* The verdict and the findings of a page. */
#include "report/html/page.h"

static void fill_finding(void *arg, size_t row, struct pk_cell *cells) {
    const struct pk_finding *finding = &((const struct pk_finding_group *)arg)->findings[row];
    cells[0] = pk_cell_text(finding->message);
    cells[1] = pk_cell_text(finding->function);
    if (finding->function)
        cells[2] = pk_cell_readable((struct pk_name){finding->function, strlen(finding->function)});
    cells[3] = pk_cell_text(finding->file);
    cells[4] = pk_cell_whole(finding->line);
    cells[5] = pk_cell_share(finding->percent, 100);
}

static void put_group(struct pk_printer *printer, struct pk_finding_group group) {
    static const struct pk_column columns[] = {{"message"}, {"name"}, {"demangled"},
                                               {"file"},    {"line"}, {"share"}};
    pk_doc_map(&printer->doc, NULL, PK_DOC_LINES);
    pk_print_member(printer, "rule", pk_cell_text(group.rule->id));
    pk_print_member(printer, "severity", pk_cell_text(pk_severity_name(group.severity)));
    pk_print_member(printer, "condition", pk_cell_text(group.rule->condition));
    pk_print_member(printer, "consequence", pk_cell_text(group.consequence));
    pk_print_member(printer, "remedy", pk_cell_text(group.remedy));
    pk_print_member(printer, "repair", pk_cell_text(group.repairable ? group.rule->repair : NULL));
    pk_print_member(printer, "share", pk_cell_share(group.percent, 100));
    pk_print_member(printer, "repairable", pk_cell_whole(group.repairable));
    pk_doc_bool(&printer->doc, "lossy", group.rule->remedy_id == PK_REMEDY_FIX_WITH_LOSS);
    pk_print_member(printer, "count", pk_cell_whole(group.count));
    pk_print_table(printer, "findings",
                   &(struct pk_table){columns, PK_COUNT_OF(columns),
                                      PK_MIN(group.count, PK_ROWS_OF_EACH), fill_finding, &group});
    pk_doc_end_map(&printer->doc);
}

static void put_commands(struct pk_printer *printer, const struct pk_html_options *options) {
    static const char *const keys[] = {
        [PK_COMMAND_VALIDATE] = "validate",         [PK_COMMAND_FIX] = "fix",
        [PK_COMMAND_FIX_WITH_LOSS] = "fixWithLoss", [PK_COMMAND_LIST_FINDINGS] = "findings",
        [PK_COMMAND_LIST_CHANGES] = "changes",      [PK_COMMAND_LIST_RUNS] = "runs",
        [PK_COMMAND_LIST_FILES] = "files",          [PK_COMMAND_SHOW_FUNCTION] = "function",
    };
    pk_doc_map(&printer->doc, "commands", PK_DOC_LINES);
    for (size_t i = 0; i < PK_MIN(options->commands.count, PK_COUNT_OF(keys)); i++)
        pk_print_member(printer, keys[i], pk_cell_text(options->commands.items[i]));
    pk_doc_end_map(&printer->doc);
}

void pk_page_print_validation(const struct pk_page *page, struct pk_printer *printer) {
    const struct pk_validation_result *result = page->result;
    const char *title = page->options.title;
    pk_print_member(printer, "title", pk_cell_text(title && *title ? title : result->subject));
    pk_print_member(printer, "version", pk_cell_text(pk_version()));
    pk_print_member(printer, "verdict", pk_cell_text(result->verdict));
    pk_print_member(printer, "passed", pk_cell_whole(result->passed));
    pk_print_member(printer, "worst", pk_cell_text(pk_severity_name(result->worst)));
    pk_print_member(printer, "subject", pk_cell_text(result->subject));
    pk_print_member(printer, "failure", pk_cell_text(page->failure));
    put_commands(printer, &page->options);
    pk_doc_list(&printer->doc, "unchecked", PK_DOC_LINES);
    for (size_t i = 0; i < result->unchecked.count; i++)
        pk_doc_word(&printer->doc, NULL, result->unchecked.items[i]);
    pk_doc_end_list(&printer->doc);
    if (result->fit) {
        pk_print_member(printer, "applies", pk_cell_share(result->fit->percent, 100));
        pk_print_member(printer, "appliesByNames", pk_cell_whole(result->fit->by_names_only));
    }
    pk_doc_list(&printer->doc, "groups", PK_DOC_LINES);
    for (size_t i = 0; i < result->group_count; i++)
        put_group(printer, result->groups[i]);
    pk_doc_end_list(&printer->doc);
}
