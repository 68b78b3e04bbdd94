/* Rows of cells, written as aligned text, JSON objects, CSV records or the arrays of the page. */
#ifndef PK_REPORT_TABLE_H
#define PK_REPORT_TABLE_H

#include "formats/doc/emitter.h"
#include "report/cell.h"

enum { PK_MAX_COLUMNS = 20 };

struct pk_column {
    const char *key;     /* in JSON and CSV; NULL if only text has the column */
    const char *heading; /* in text; NULL if text lacks it */
    bool left;           /* holds words and not numbers */
};

/* The output of one command. It starts zeroed but for `out` and the settings. */
struct pk_printer {
    struct pk_sink *out;
    enum pk_style style;
    unsigned width; /* of a line of text; 0: any */
    bool mangled;   /* text does not demangle */
    struct pk_strings remedy_words;
    bool sparse;       /* JSON leaves out the empty cells of a row */
    struct pk_doc doc; /* for JSON and the page */
    struct pk_sink scratch;
};

struct pk_table {
    const struct pk_column *columns;
    size_t column_count;
    size_t row_count;
    /* Fills the zeroed cells of a row. What they point to has to last until the next call. */
    void (*fill)(void *arg, size_t row, struct pk_cell *cells);
    void *arg;
    bool concurrent; /* several threads may call `fill` at once */
};

/* Text leaves out the columns that are empty in every row. In JSON it is a list under `key`. */
void pk_print_table(struct pk_printer *printer, const char *key, const struct pk_table *table);
/* Only as many rows as pk_rows_shown allows, followed by pk_print_rest. */
void pk_print_top_rows(struct pk_printer *printer, const char *key, struct pk_table table,
                       uint64_t top, size_t screenful);
/* The two halves of a CSV table. */
void pk_print_csv_header(struct pk_printer *printer, const struct pk_table *table);
void pk_print_rows(struct pk_printer *printer, const struct pk_table *table);
/* The cells of a row, as members of the JSON object that is open. */
void pk_print_members(struct pk_printer *printer, const struct pk_table *table, size_t row);
void pk_print_member(struct pk_printer *printer, const char *key, struct pk_cell value);
/* The cells as a JSON list. */
void pk_print_list(struct pk_printer *printer, const struct pk_cell *cells, size_t count);
/* In text, says how many rows a ranking leaves out. */
void pk_print_rest(struct pk_printer *printer, size_t count);
/* These enclose the output; in JSON, its outermost object. */
void pk_printer_start(struct pk_printer *printer);
void pk_printer_finish(struct pk_printer *printer);

static inline pk_error *pk_check_format(enum pk_show_format format) {
    return (unsigned)format <= PK_SHOW_CSV
               ? NULL
               : pk_error_new(PK_ERROR_USAGE, "the format is none of text, JSON and CSV");
}

/* The name as text has it. */
static inline struct pk_cell pk_printer_name(const struct pk_printer *printer,
                                             struct pk_name name) {
    return printer->mangled ? pk_cell_name(name) : pk_cell_readable(name);
}

/* How many of `count` rows a ranking has; `screenful` is the default for text. */
static inline size_t pk_rows_shown(const struct pk_printer *printer, uint64_t top, size_t screenful,
                                   size_t count) {
    uint64_t limit = top ? top : printer->style == PK_STYLE_TEXT ? screenful : PK_ALL_ROWS;
    return (size_t)PK_MIN(limit, count);
}

#endif
