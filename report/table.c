#include "report/table.h"

#include "support/io/ordered_output.h"

enum { GAP = 2, NARROWEST_NAME = 30, WIDEST_PADDING = 48, ROWS_PER_TASK = 512 };

static void fill_row(const struct pk_table *table, size_t row, struct pk_cell *cells) {
    memset(cells, 0, table->column_count * sizeof *cells);
    table->fill(table->arg, row, cells);
}

static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

static size_t characters_in(struct pk_span text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += starts_character(text.data[i]);
    return count;
}

static struct pk_span spell(struct pk_printer *printer, struct pk_cell cell) {
    printer->scratch.used = 0;
    pk_put_cell(&printer->scratch, cell, PK_STYLE_TEXT);
    return pk_sink_bytes(&printer->scratch);
}

struct layout {
    size_t widths[PK_MAX_COLUMNS]; /* 0 hides a column */
    size_t last;                   /* takes the rest of the line, so it is not measured */
};

static struct layout measure(struct pk_printer *printer, const struct pk_table *table) {
    struct layout layout = {.last = table->column_count - 1};
    while (!table->columns[layout.last].heading)
        layout.last--;
    for (size_t row = 0; row < table->row_count; row++) {
        struct pk_cell cells[PK_MAX_COLUMNS];
        fill_row(table, row, cells);
        for (size_t i = 0; i < layout.last; i++) {
            if (!table->columns[i].heading || !cells[i].type)
                continue;
            size_t width = characters_in(spell(printer, cells[i]));
            width = PK_MAX(PK_MIN(width, WIDEST_PADDING), strlen(table->columns[i].heading));
            layout.widths[i] = PK_MAX(layout.widths[i], width);
        }
    }
    return layout;
}

static size_t directory_size(struct pk_span name) {
    size_t size = 0;
    for (size_t i = 0; i < name.size && name.data[i] != '('; i++) {
        if (name.data[i] == ';' || name.data[i] == ':')
            return size;
        size = name.data[i] == '/' ? i : size;
    }
    return 0;
}

/* The directory of a static function goes first, and then the end of the name. */
static void put_cut(struct pk_sink *out, struct pk_span text, size_t room) {
    if (characters_in(text) > room && directory_size(text) > 3) {
        pk_put_text(out, "...");
        text = pk_span_from(text, directory_size(text));
        room -= 3;
    }
    if (characters_in(text) <= room) {
        pk_put_span(out, text);
        return;
    }
    size_t size = 0;
    for (size_t kept = 0; (kept += starts_character(text.data[size])) <= room - 3;)
        size++;
    pk_put_bytes(out, text.data, size);
    pk_put_text(out, "...");
}

static void put_text_row(struct pk_printer *printer, const struct pk_table *table,
                         const struct layout *layout, const struct pk_cell *cells) {
    struct pk_sink *out = printer->out;
    size_t used = GAP;
    pk_put_repeated(out, ' ', GAP);
    for (size_t i = 0; i < layout->last; i++) {
        if (!layout->widths[i])
            continue;
        struct pk_span text = spell(printer, cells[i]);
        size_t padding = layout->widths[i] - PK_MIN(layout->widths[i], characters_in(text));
        size_t before = table->columns[i].left ? 0 : padding;
        pk_put_repeated(out, ' ', before);
        pk_put_span(out, text);
        pk_put_repeated(out, ' ', padding - before + GAP);
        used += layout->widths[i] + GAP;
    }
    size_t room = PK_MAX(printer->width, used + NARROWEST_NAME) - used;
    if (printer->width)
        put_cut(out, spell(printer, cells[layout->last]), room);
    else
        pk_put_cell(out, cells[layout->last], PK_STYLE_TEXT);
    pk_put_char(out, '\n');
}

static void print_text(struct pk_printer *printer, const struct pk_table *table) {
    struct layout layout = measure(printer, table);
    struct pk_cell cells[PK_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->column_count; i++)
        cells[i] = pk_cell_text(table->columns[i].heading);
    if (table->row_count)
        put_text_row(printer, table, &layout, cells);
    for (size_t row = 0; row < table->row_count; row++) {
        fill_row(table, row, cells);
        put_text_row(printer, table, &layout, cells);
    }
}

void pk_print_member(struct pk_printer *printer, const char *key, struct pk_cell value) {
    pk_doc_value(&printer->doc, key);
    pk_put_cell(printer->out, value, printer->style);
}

void pk_print_list(struct pk_printer *printer, const struct pk_cell *cells, size_t count) {
    pk_doc_list(&printer->doc, NULL, PK_DOC_INLINE);
    for (size_t i = 0; i < count; i++)
        pk_print_member(printer, NULL, cells[i]);
    pk_doc_end_list(&printer->doc);
}

void pk_print_members(struct pk_printer *printer, const struct pk_table *table, size_t row) {
    struct pk_cell cells[PK_MAX_COLUMNS];
    fill_row(table, row, cells);
    bool first = true;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].key ||
            (printer->sparse && printer->style == PK_STYLE_JSON && !cells[i].type))
            continue;
        if (printer->style != PK_STYLE_CSV)
            pk_doc_compact_value(&printer->doc,
                                 printer->style == PK_STYLE_JSON ? table->columns[i].key : NULL);
        else if (!first)
            pk_put_char(printer->out, ',');
        first = false;
        pk_put_cell(printer->out, cells[i], printer->style);
    }
}

void pk_print_csv_header(struct pk_printer *printer, const struct pk_table *table) {
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key) {
            pk_put_format(printer->out, "%s%s", separator, table->columns[i].key);
            separator = ",";
        }
    pk_put_char(printer->out, '\n');
}

struct rows {
    const struct pk_table *table;
    const struct pk_printer *printer;
};

/* Each range of rows has a printer of its own, since threads share the work. */
static void put_rows(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    const struct rows *rows = arg;
    struct pk_printer printer = {out, rows->printer->style, .sparse = rows->printer->sparse,
                                 .doc = rows->printer->doc};
    printer.doc.out = out;
    printer.doc.empty = begin == 0;
    bool csv = printer.style == PK_STYLE_CSV, keyed = printer.style == PK_STYLE_JSON;
    for (size_t row = begin; row < end; row++) {
        if (!csv)
            (keyed ? pk_doc_map : pk_doc_list)(&printer.doc, NULL, PK_DOC_INLINE);
        pk_print_members(&printer, rows->table, row);
        if (csv)
            pk_put_char(out, '\n');
        else
            (keyed ? pk_doc_end_map : pk_doc_end_list)(&printer.doc);
    }
}

void pk_print_rows(struct pk_printer *printer, const struct pk_table *table) {
    struct rows rows = {table, printer};
    if (table->concurrent)
        pk_put_in_parallel(printer->out, 0, table->row_count, ROWS_PER_TASK, put_rows, &rows);
    else
        put_rows(printer->out, 0, table->row_count, &rows);
}

void pk_print_table(struct pk_printer *printer, const char *key, const struct pk_table *table) {
    if (printer->style == PK_STYLE_TEXT) {
        print_text(printer, table);
    } else if (printer->style == PK_STYLE_CSV) {
        pk_print_csv_header(printer, table);
        pk_print_rows(printer, table);
    } else {
        pk_doc_list(&printer->doc, key, PK_DOC_LINES);
        pk_print_rows(printer, table);
        pk_doc_end_list(&printer->doc);
    }
}

void pk_print_rest(struct pk_printer *printer, size_t count) {
    if (!count || printer->style != PK_STYLE_TEXT)
        return;
    pk_put_text(printer->out, "  and ");
    pk_put_cell(printer->out, pk_cell_whole(count), PK_STYLE_TEXT);
    const char *words = pk_remedy_words(printer->remedy_words, PK_REMEDY_LIST_ALL_ROWS);
    pk_put_format(printer->out, words ? " more (%s)\n" : " more\n", words);
}

void pk_print_top_rows(struct pk_printer *printer, const char *key, struct pk_table table,
                       uint64_t top, size_t screenful) {
    size_t count = table.row_count;
    table.row_count = pk_rows_shown(printer, top, screenful, count);
    pk_print_table(printer, key, &table);
    pk_print_rest(printer, count - table.row_count);
}

void pk_printer_start(struct pk_printer *printer) {
    if (printer->style == PK_STYLE_JSON || printer->style == PK_STYLE_PAGE)
        printer->doc = pk_doc_start(printer->out, true);
    printer->doc.compact = true;
    printer->doc.in_page = printer->style == PK_STYLE_PAGE;
}

void pk_printer_finish(struct pk_printer *printer) {
    if (printer->doc.json)
        pk_doc_finish(&printer->doc);
    pk_sink_fail(printer->out, pk_sink_finish(&printer->scratch));
    pk_sink_release(&printer->scratch);
}
