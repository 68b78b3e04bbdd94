/* Lists the selected functions in full. Where one is only an inlinee or a caller in a record, the
 * listing has that frame, the frames above it and all below it. */
#include "report/show/selection.h"
#include "report/show/show.h"

enum { DEEPEST_INDENT = 32 };

struct line {
    struct pk_item item;
    uint32_t parent;
    bool inside; /* a selected function */
    bool shown;
};

struct detail {
    const struct pk_showing *showing;
    struct pk_view_record record;
    PK_ARRAY(struct line) lines;
    PK_ARRAY(uint32_t) shown;
    struct pk_item_text text;
    struct pk_sink context;
    size_t printed;
    bool out_of_memory;
};

static void collect(const struct pk_item *item, void *arg) {
    struct detail *detail = arg;
    struct line *lines = detail->lines.items;
    uint32_t parent = (uint32_t)detail->lines.count - 1;
    while (parent != PK_NONE && lines[parent].item.depth >= item->depth)
        parent = lines[parent].parent;
    bool inside =
        parent == PK_NONE ? detail->showing->selected[detail->record.name] : lines[parent].inside;
    inside |= pk_item_is_selected(detail->showing, item);
    for (uint32_t above = parent; inside && above != PK_NONE && !lines[above].shown;
         above = lines[above].parent)
        lines[above].shown = true;
    detail->out_of_memory |=
        !PK_ARRAY_PUSH(&detail->lines, (struct line){*item, parent, inside, inside});
}

#define RECORD_COLUMNS                                                                             \
    {"name"}, {"demangled"}, {"hash"}, {                                                           \
        "context"                                                                                  \
    }
#define LINE_COLUMNS                                                                               \
    {"depth"}, {"share", "share"}, PK_ITEM_COLUMNS, {"target"}, {                                  \
        NULL, "what"                                                                               \
    }
enum { RECORD_COLUMN_COUNT = 4, TARGET_COLUMN = 2 + PK_ITEM_COLUMN_COUNT };

static const struct pk_column record_columns[] = {RECORD_COLUMNS, {"share"}, {"total"},
                                                  {"entry"},      {"max"},   {"note"}};
static const struct pk_column line_columns[] = {LINE_COLUMNS};
static const struct pk_column csv_columns[] = {RECORD_COLUMNS, LINE_COLUMNS};

static void fill_key(const struct detail *detail, struct pk_cell *cells) {
    struct pk_name name = pk_view_name(detail->showing->ranking->view, detail->record.name);
    cells[0] = pk_cell_name(name);
    cells[1] = pk_cell_readable(name);
    cells[2] = detail->record.has_hash ? pk_cell_hex(detail->record.hash) : pk_cell_none();
    cells[3] = pk_cell_span(pk_sink_bytes(&detail->context));
}

static struct pk_cell share_of_record(const struct detail *detail) {
    const struct pk_view_record *record = &detail->record;
    return record->repeats || !record->total.form
               ? pk_cell_none()
               : pk_cell_share(record->total.value, detail->showing->ranking->total.value);
}

static void fill_record(void *arg, size_t row, struct pk_cell *cells) {
    (void)row;
    const struct detail *detail = arg;
    const struct pk_view_record *record = &detail->record;
    fill_key(detail, cells);
    const struct pk_cell rest[] = {share_of_record(detail), pk_cell_amount(record->total),
                                   pk_cell_amount(record->entry), pk_cell_amount(record->max),
                                   pk_cell_text(record->note)};
    memcpy(cells + RECORD_COLUMN_COUNT, rest, sizeof rest);
}

static struct pk_cell share_of_line(const struct detail *detail, const struct line *line) {
    if (!line->item.count.form || line->item.part_of == PK_PART_OF_NOTHING)
        return pk_cell_none();
    bool of_parent = line->item.part_of == PK_PART_OF_PARENT && line->parent != PK_NONE;
    return pk_cell_share(line->item.count.value,
                         of_parent ? detail->lines.items[line->parent].item.count.value
                                   : detail->record.total.value);
}

static void fill_line(void *arg, size_t row, struct pk_cell *cells) {
    struct detail *detail = arg;
    const struct line *line = &detail->lines.items[detail->shown.items[row]];
    const struct pk_item *item = &line->item;
    cells[0] = pk_cell_whole(item->depth);
    cells[1] = share_of_line(detail, line);
    pk_item_cells(item, &detail->text, cells + 2);
    cells[TARGET_COLUMN] = item->has_name ? pk_cell_name(item->name) : pk_cell_none();
    if (detail->showing->printer->style != PK_STYLE_TEXT)
        return;
    struct pk_sink *words = &detail->text.words;
    words->used = 0;
    pk_put_repeated(words, ' ', (size_t)2 * PK_MIN(item->depth, DEEPEST_INDENT));
    if (item->depth > DEEPEST_INDENT)
        pk_put_format(words, "[depth %u] ", item->depth);
    pk_item_describe(detail->showing->printer, item, &detail->text);
    cells[TARGET_COLUMN + 1] = pk_cell_span(pk_sink_bytes(words));
}

static void fill_csv(void *arg, size_t row, struct pk_cell *cells) {
    const struct detail *detail = arg;
    fill_key(detail, cells);
    if (detail->shown.count)
        fill_line(arg, row, cells + RECORD_COLUMN_COUNT);
}

static void put_heading(const struct detail *detail) {
    const struct pk_printer *printer = detail->showing->printer;
    const struct pk_view_record *record = &detail->record;
    struct pk_name name = pk_view_name(detail->showing->ranking->view, record->name);
    const struct {
        const char *label;
        struct pk_cell value;
    } parts[] = {
        {"share ", share_of_record(detail)},
        {"total ", pk_cell_amount(record->total)},
        {"entry ", pk_cell_amount(record->entry)},
        {"hash ", record->has_hash ? pk_cell_hex(record->hash) : pk_cell_none()},
        {"", pk_cell_text(record->note)},
    };
    pk_put_char(printer->out, '\n');
    pk_put_cell(printer->out, pk_printer_name(printer, name), PK_STYLE_TEXT);
    const char *separator = "\n  ";
    for (size_t i = 0; i < PK_COUNT_OF(parts); i++)
        if (parts[i].value.type) {
            pk_put_text(printer->out, separator);
            pk_put_text(printer->out, parts[i].label);
            pk_put_cell(printer->out, parts[i].value, PK_STYLE_TEXT);
            separator = ", ";
        }
    pk_put_char(printer->out, '\n');
}

static void print_record(struct detail *detail) {
    struct pk_printer *printer = detail->showing->printer;
    size_t rows = detail->shown.count;
    if (printer->style == PK_STYLE_CSV) {
        struct pk_table table = {csv_columns, PK_COUNT_OF(csv_columns), PK_MAX(rows, 1), fill_csv,
                                 detail};
        if (!detail->printed)
            pk_print_csv_header(printer, &table);
        pk_print_rows(printer, &table);
        return;
    }
    if (printer->style == PK_STYLE_TEXT) {
        put_heading(detail);
    } else {
        pk_doc_map(&printer->doc, NULL, PK_DOC_LINES);
        pk_print_members(
            printer,
            &(struct pk_table){record_columns, PK_COUNT_OF(record_columns), 1, fill_record, detail},
            0);
    }
    pk_print_table(
        printer, "items",
        &(struct pk_table){line_columns, PK_COUNT_OF(line_columns), rows, fill_line, detail});
    if (printer->style == PK_STYLE_JSON)
        pk_doc_end_map(&printer->doc);
}

static pk_error *show_record(struct detail *detail, size_t index) {
    const struct pk_view *view = detail->showing->ranking->view;
    detail->record = view->kind->record(view, index);
    detail->lines.count = detail->shown.count = detail->context.used = 0;
    view->kind->each_item(view, index, &(struct pk_item_walk){collect, detail});
    PK_TRY_ALLOC(!detail->out_of_memory);
    for (uint32_t i = 0; i < detail->lines.count; i++)
        PK_TRY_ALLOC(!detail->lines.items[i].shown || PK_ARRAY_PUSH(&detail->shown, i));
    if (view->kind->put_context)
        view->kind->put_context(view, index, &detail->context);
    print_record(detail);
    detail->printed++;
    return NULL;
}

struct search {
    const struct pk_showing *showing;
    bool found;
};

static void look_for_frame(const struct pk_item *item, void *arg) {
    struct search *search = arg;
    search->found |= pk_item_is_selected(search->showing, item);
}

typedef PK_ARRAY(struct pk_keyed) record_list;

/* The functions themselves come first, then those that hold them; each part heaviest first. */
static pk_error *find_records(const struct pk_showing *showing, record_list *found) {
    const struct pk_view *view = showing->ranking->view;
    for (size_t index = 0; index < view->record_count; index++) {
        bool itself = showing->selected[view->kind->name(view, index)];
        struct search search = {showing, itself};
        if (!itself && view->kind->build_call_tree)
            view->kind->each_item(view, index, &(struct pk_item_walk){look_for_frame, &search});
        if (!search.found)
            continue;
        uint64_t key = pk_descending(view->kind->record(view, index).total.value);
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(found, (struct pk_keyed){itself ? key & INT64_MAX : key, index}));
    }
    PK_TRY_ALLOC(pk_sort_keyed(found->items, found->count));
    return NULL;
}

pk_error *pk_show_details(const struct pk_showing *showing) {
    struct pk_printer *printer = showing->printer;
    struct detail detail = {showing};
    record_list found = {0};
    pk_error *error = find_records(showing, &found);
    size_t count = pk_rows_shown(printer, showing->top, SIZE_MAX, found.count);
    printer->width = 0;
    if (printer->style == PK_STYLE_JSON)
        pk_doc_list(&printer->doc, "functions", PK_DOC_LINES);
    for (size_t i = 0; !error && i < count; i++)
        error = show_record(&detail, found.items[i].value);
    if (printer->style == PK_STYLE_JSON)
        pk_doc_end_list(&printer->doc);
    pk_print_rest(printer, found.count - count);
    if (!error && !count)
        error = pk_nothing_selected(showing->ranking->view);
    pk_sink_fail(printer->out, pk_item_text_release(&detail.text));
    pk_sink_fail(printer->out, pk_sink_finish(&detail.context));
    pk_sink_release(&detail.context);
    PK_ARRAY_FREE(&detail.lines);
    PK_ARRAY_FREE(&detail.shown);
    PK_ARRAY_FREE(&found);
    return error;
}
