/* The HTML report: a style, a script, and blocks of JSON. The script makes every element from those
 * and sets only their text, so nothing from a profile is ever parsed as markup. The blocks are made
 * side by side, from a page that no longer changes. */
#ifndef PK_REPORT_HTML_PAGE_H
#define PK_REPORT_HTML_PAGE_H

#include "report/callers.h"
#include "report/comparison.h"
#include "report/facts.h"
#include "report/runs/runs.h"
#include "report/source/rollup.h"

enum {
    PK_ROWS_OF_EACH = 200, /* findings of a rule, and changes of a group */
    PK_FUNCTIONS_OF_BLOCK = 4096,
};

struct pk_page {
    struct pk_html_options options;
    const struct pk_validation_result *result;
    const pk_profile *profile, *baseline; /* may be NULL */
    const char *failure;                  /* why there is no validation; else NULL */
    /* With a profile: */
    struct pk_read_options read;
    struct pk_strings graphs;
    struct pk_view view;
    struct pk_ranking ranking;
    struct pk_facts facts;
    struct pk_callers callers;
    size_t whole_names;               /* so many of the heaviest functions have their whole name */
    struct pk_comparison comparison;  /* with a baseline too */
    PK_ARRAY(struct pk_sink) details; /* the items of a JSON list, for each block */
    /* Where the inputs give them: */
    struct pk_places places;
    pk_merger *merger;
    struct pk_runs runs;
    pk_error *places_failure, *runs_failure; /* may be NULL */
};

/* The places have to be read before the callers are gathered. */
pk_error *pk_page_read_places(struct pk_page *page);
pk_error *pk_page_read_runs(struct pk_page *page);
void pk_page_release_training(struct pk_page *page);

/* Each of these writes members of its block's JSON object. */
void pk_page_print_validation(const struct pk_page *page, struct pk_printer *printer);
/* The functions from rank `first` on that fill one block. */
void pk_page_print_functions(const struct pk_page *page, size_t first, struct pk_printer *printer);
pk_error *pk_page_print_flame(const struct pk_page *page, struct pk_printer *printer);
pk_error *pk_page_print_curve(const struct pk_page *page, struct pk_printer *printer);
pk_error *pk_page_print_training(const struct pk_page *page, struct pk_printer *printer);
void pk_page_print_details(const struct pk_page *page, size_t part, struct pk_printer *printer);

/* Fills `details` with what `show` says of the functions that matter most. */
pk_error *pk_page_gather_details(struct pk_page *page);

/* How many of the heaviest functions can have their whole name. */
size_t pk_page_count_whole_names(const struct pk_ranking *ranking);

/* Writes the JSON as a <script> element of class `name`. With `pack` it is compressed, and then
 * need not be escaped for a page. */
pk_error *pk_page_put_block(struct pk_sink *out, const char *name, struct pk_span json, bool pack);

#endif
