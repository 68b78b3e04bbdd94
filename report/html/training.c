/* The runs behind a page's profile, and its source files. A page is of use without them, so a
 * failure to get them is only told on it. */
#include "report/html/page.h"
#include "support/os/file.h"

enum { MOST_ROWS = 5000 };

/* Takes over `error`, unless it is no fault of the input. */
static pk_error *keep_failure(pk_error *error, pk_error **kept) {
    if (error && pk_error_details(error)->code == PK_ERROR_NO_MEMORY)
        return error;
    *kept = error;
    return NULL;
}

static pk_error *read_places(struct pk_page *page) {
    pk_error *error = pk_places_read(&page->view, page->read.binary, page->graphs, &page->places);
    if (!error)
        return pk_places_add_calls(&page->places, NULL, &page->callers);
    pk_places_release(&page->places);
    page->places.view = &page->view;
    return error;
}

pk_error *pk_page_read_places(struct pk_page *page) {
    return keep_failure(read_places(page), &page->places_failure);
}

/* A pipe cannot be read a second time, and all files of one GCC tree are one run. */
static bool has_runs(const struct pk_page *page) {
    struct pk_strings inputs = page->options.inputs;
    for (size_t i = 0; i < inputs.count; i++)
        if (strcmp(inputs.items[i], "-") == 0 ||
            pk_path_status(inputs.items[i]).type == PK_SPECIAL_FILE)
            return false;
    return page->result->inputs > 1 && inputs.count > (page->view.part == PK_GCOV ? 1U : 0U);
}

static pk_error *compare_runs(struct pk_page *page) {
    struct pk_merge_options merge = {.size = sizeof merge,
                                     .skip = PK_SKIP_DAMAGED,
                                     .read = &page->read,
                                     .threads = page->read.threads};
    PK_TRY(pk_merger_new(&merge, &page->merger));
    for (size_t i = 0; i < page->options.inputs.count; i++)
        PK_TRY(pk_merger_add_file(page->merger, page->options.inputs.items[i], 1));
    return pk_runs_compute(page->merger, &(struct pk_runs_options){sizeof(struct pk_runs_options)},
                           &page->runs);
}

pk_error *pk_page_read_runs(struct pk_page *page) {
    return has_runs(page) ? keep_failure(compare_runs(page), &page->runs_failure) : NULL;
}

static void put_failure(struct pk_printer *printer, const char *key, pk_error *failure) {
    if (failure)
        pk_doc_word(&printer->doc, key, pk_error_message(failure));
}

/* Adding up is not free, so it is left out where no function can have a file. */
static bool may_have_files(const struct pk_page *page) {
    return page->places.of_name || page->view.part == PK_BLOCKS || page->view.part == PK_GCOV;
}

pk_error *pk_page_print_training(const struct pk_page *page, struct pk_printer *printer) {
    put_failure(printer, "runsFailure", page->runs_failure);
    put_failure(printer, "filesFailure", page->places_failure);
    if (!page->runs_failure && page->runs.training.run_count > 1) {
        pk_doc_map(&printer->doc, "runs", PK_DOC_LINES);
        pk_doc_number(&printer->doc, "onlyCount", page->runs.sole.count);
        pk_print_runs(printer, &page->runs, MOST_ROWS);
        pk_doc_end_map(&printer->doc);
    }
    if (!may_have_files(page))
        return NULL;
    struct pk_rollup rollup;
    pk_error *error = pk_rollup_make(&page->ranking, &page->places, false, &rollup);
    if (!error && rollup.placed) {
        pk_doc_map(&printer->doc, "source", PK_DOC_LINES);
        pk_print_rollup(printer, &rollup, PK_MAX(rollup.rows.count, MOST_ROWS));
        pk_doc_end_map(&printer->doc);
    } else if (page->places.of_name) {
        pk_doc_word(&printer->doc, "filesFailure",
                    "the program or graph that was given has the file of no function");
    }
    pk_rollup_release(&rollup);
    return error;
}

void pk_page_release_training(struct pk_page *page) {
    pk_runs_release(&page->runs);
    pk_merger_free(page->merger);
    pk_places_release(&page->places);
    pk_error_free(page->runs_failure);
    pk_error_free(page->places_failure);
}
