/* Lists the selected functions in full. Where one is only an inlinee or a caller in a record, the
 * listing has that frame, the frames above it and all below it. */
#include "report/show/selection.h"
#include "report/show/show.h"

enum { DEEPEST_INDENT = 32 };

struct line {
    struct pk_item item;
    uint32_t parent;
    pk_name_id code; /* the function that the lines below it lie in */
    bool inside;     /* a selected function */
    bool shown;
};

struct detail {
    const struct pk_showing *showing;
    pk_name_id only; /* the one selected name; PK_NONE leaves that to `showing` */
    size_t index;    /* of the record */
    struct pk_view_record record;
    PK_ARRAY(struct line) lines;
    PK_ARRAY(uint32_t) shown;
    struct pk_item_text text;
    struct pk_sink context;
    size_t printed;
    bool out_of_memory;
};

static bool is_selected(const struct detail *detail, pk_name_id name) {
    return detail->only == PK_NONE ? detail->showing->selected[name] : name == detail->only;
}

static void collect(const struct pk_item *item, void *arg) {
    struct detail *detail = arg;
    struct line *lines = detail->lines.items;
    uint32_t parent = (uint32_t)detail->lines.count - 1;
    while (parent != PK_NONE && lines[parent].item.depth >= item->depth)
        parent = lines[parent].parent;
    bool inside =
        parent == PK_NONE ? is_selected(detail, detail->record.name) : lines[parent].inside;
    inside |= item->is_frame && is_selected(detail, item->frame);
    for (uint32_t above = parent; inside && above != PK_NONE && !lines[above].shown;
         above = lines[above].parent)
        lines[above].shown = true;
    pk_name_id code = parent == PK_NONE ? detail->record.name : lines[parent].code;
    struct line line = {*item, parent, item->is_frame ? item->frame : code, inside, inside};
    pk_place_item(detail->showing->places, detail->index, code, &line.item);
    detail->out_of_memory |= !PK_ARRAY_PUSH(&detail->lines, line);
}

#define RECORD_COLUMNS                                                                             \
    {"name"}, {"demangled"}, {"hash"}, {                                                           \
        "context"                                                                                  \
    }
#define LINE_COLUMNS                                                                               \
    {"depth"}, {"share", "share"}, PK_ITEM_COLUMNS, {"target"}, {"target_demangled"}, {            \
        NULL, "what"                                                                               \
    }
enum { RECORD_COLUMN_COUNT = 4, TARGET_COLUMN = 2 + PK_ITEM_COLUMN_COUNT };

static const struct pk_column record_columns[] = {RECORD_COLUMNS, {"share"}, {"total"}, {"entry"},
                                                  {"max"},        {"note"},  {"file"},  {"line"}};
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
    struct pk_place place = pk_place_of_record(detail->showing->places, detail->index);
    const struct pk_cell rest[] = {share_of_record(detail),       pk_cell_amount(record->total),
                                   pk_cell_amount(record->entry), pk_cell_amount(record->max),
                                   pk_cell_text(record->note),    pk_cell_text(place.file),
                                   pk_cell_line(place.line)};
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
    /* The page, whose printer is sparse, has the readable name of every ranked function. */
    bool is_known = detail->showing->printer->sparse && item->is_frame &&
                    detail->showing->ranking->function_of_name[item->frame] != PK_NONE;
    if (item->has_name && !is_known)
        cells[TARGET_COLUMN + 1] = pk_cell_readable(item->name);
    if (detail->showing->printer->style != PK_STYLE_TEXT)
        return;
    struct pk_sink *words = &detail->text.words;
    words->used = 0;
    pk_put_repeated(words, ' ', (size_t)2 * PK_MIN(item->depth, DEEPEST_INDENT));
    if (item->depth > DEEPEST_INDENT)
        pk_put_format(words, "[depth %u] ", item->depth);
    pk_item_describe(detail->showing->printer, item, &detail->text);
    cells[TARGET_COLUMN + 2] = pk_cell_span(pk_sink_bytes(words));
}

static void fill_csv(void *arg, size_t row, struct pk_cell *cells) {
    const struct detail *detail = arg;
    fill_key(detail, cells);
    if (detail->shown.count)
        fill_line(arg, row, cells + RECORD_COLUMN_COUNT);
}

static void put_name(const struct pk_showing *showing, pk_name_id name, struct pk_place place) {
    struct pk_printer *printer = showing->printer;
    pk_put_char(printer->out, '\n');
    pk_put_cell(printer->out, pk_printer_name(printer, pk_view_name(showing->ranking->view, name)),
                PK_STYLE_TEXT);
    if (!place.file)
        return;
    pk_put_text(printer->out, " at ");
    pk_put_cell(printer->out, pk_cell_text(place.file), PK_STYLE_TEXT);
    if (place.line)
        pk_put_format(printer->out, ":%u", (unsigned)place.line);
}

static void put_heading(const struct detail *detail) {
    const struct pk_printer *printer = detail->showing->printer;
    const struct pk_view_record *record = &detail->record;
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
    put_name(detail->showing, record->name,
             pk_place_of_record(detail->showing->places, detail->index));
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

/* In text, the heading of such a record serves for its function too. */
static bool is_only_record(const struct pk_showing *showing, pk_name_id name) {
    uint32_t id = showing->ranking->function_of_name[name];
    return showing->selected[name] && id != PK_NONE &&
           showing->ranking->functions.items[id].record_count == 1;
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
        if (is_only_record(detail->showing, detail->record.name))
            pk_show_standing(detail->showing, detail->record.name);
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
    detail->index = index;
    detail->record = pk_ranking_record(detail->showing->ranking, index);
    detail->lines.count = detail->shown.count = detail->context.used = 0;
    const pk_name_id *focus = detail->only == PK_NONE ? NULL : &detail->only;
    view->kind->each_item(view, index, &(struct pk_item_walk){collect, detail, .focus = focus});
    PK_TRY_ALLOC(!detail->out_of_memory);
    for (uint32_t i = 0; i < detail->lines.count; i++)
        PK_TRY_ALLOC(!detail->lines.items[i].shown || PK_ARRAY_PUSH(&detail->shown, i));
    if (view->kind->put_context)
        view->kind->put_context(view, index, &detail->context);
    print_record(detail);
    detail->printed++;
    return NULL;
}

typedef PK_ARRAY(struct pk_keyed) keyed_list;

/* Adds the function's own records, and those that hold it, with keys that put the former first and
 * each part heaviest first. `seen`, by record, may be NULL. */
static pk_error *find_records(const struct detail *detail, pk_name_id name, bool *seen,
                              keyed_list *found) {
    const struct pk_ranking *ranking = detail->showing->ranking;
    const struct pk_view *view = ranking->view;
    uint32_t id = ranking->function_of_name[name];
    size_t first = found->count;
    for (uint32_t index = id == PK_NONE ? PK_NONE : ranking->functions.items[id].record;
         index != PK_NONE; index = ranking->next_record[index])
        PK_TRY_ALLOC(PK_ARRAY_PUSH(found, (struct pk_keyed){INT64_MAX, index}));
    struct pk_keyed_range holders = pk_holders_of(detail->showing->callers, name);
    for (size_t i = 0; i < holders.count; i++) {
        size_t index = (size_t)holders.items[i].value;
        if (is_selected(detail, view->kind->name(view, index)) || (seen && seen[index]))
            continue;
        if (seen)
            seen[index] = true;
        PK_TRY_ALLOC(PK_ARRAY_PUSH(found, (struct pk_keyed){UINT64_MAX, index}));
    }
    for (size_t i = first; i < found->count; i++)
        found->items[i].key &=
            pk_descending(pk_ranking_record(ranking, (size_t)found->items[i].value).total.value);
    return NULL;
}

static pk_error *show_records(struct detail *detail, const char *key, keyed_list *found) {
    struct pk_printer *printer = detail->showing->printer;
    size_t count = pk_rows_shown(printer, detail->showing->top, SIZE_MAX, found->count);
    PK_TRY_ALLOC(pk_sort_keyed(found->items, found->count));
    pk_error *error = NULL;
    if (printer->style == PK_STYLE_JSON)
        pk_doc_list(&printer->doc, key, PK_DOC_LINES);
    for (size_t i = 0; !error && i < count; i++)
        error = show_record(detail, (size_t)found->items[i].value);
    if (printer->style == PK_STYLE_JSON)
        pk_doc_end_list(&printer->doc);
    pk_print_rest(printer, found->count - count);
    return error;
}

static void release(struct detail *detail) {
    struct pk_sink *out = detail->showing->printer->out;
    pk_sink_fail(out, pk_item_text_release(&detail->text));
    pk_sink_fail(out, pk_sink_finish(&detail->context));
    pk_sink_release(&detail->context);
    PK_ARRAY_FREE(&detail->lines);
    PK_ARRAY_FREE(&detail->shown);
}

pk_error *pk_show_one_function(const struct pk_showing *showing, pk_name_id name) {
    struct detail detail = {showing, name};
    keyed_list found = {0};
    pk_show_standing(showing, name);
    pk_error *error = find_records(&detail, name, NULL, &found);
    pk_print_member(showing->printer, "record_count", pk_cell_whole(found.count));
    if (!error)
        error = show_records(&detail, "records", &found);
    release(&detail);
    PK_ARRAY_FREE(&found);
    return error;
}

/* Fills `matches` with the selected names that the profile says something about, heaviest first. */
static pk_error *find_matches(const struct detail *detail, bool *seen, keyed_list *matches,
                              keyed_list *records) {
    const struct pk_showing *showing = detail->showing;
    const struct pk_ranking *ranking = showing->ranking;
    for (pk_name_id name = 0; name < ranking->view->profile->names.entries.count; name++) {
        uint32_t id = ranking->function_of_name[name];
        if (!showing->selected[name] ||
            (id == PK_NONE && !pk_holders_of(showing->callers, name).count &&
             !pk_callers_of(showing->callers, name).count))
            continue;
        double weight = id == PK_NONE ? 0 : ranking->functions.items[id].own.value;
        PK_TRY_ALLOC(PK_ARRAY_PUSH(matches, (struct pk_keyed){pk_descending(weight), name}));
        PK_TRY(find_records(detail, name, seen, records));
    }
    PK_TRY_ALLOC(pk_sort_keyed(matches->items, matches->count));
    return matches->count ? NULL : pk_nothing_selected(ranking->view);
}

static void show_matches(const struct pk_showing *showing, const keyed_list *matches) {
    struct pk_printer *printer = showing->printer;
    bool json = printer->style == PK_STYLE_JSON;
    if (json)
        pk_doc_list(&printer->doc, "matches", PK_DOC_LINES);
    for (size_t i = 0; i < pk_rows_shown(printer, showing->top, SIZE_MAX, matches->count); i++) {
        pk_name_id name = (pk_name_id)matches->items[i].value;
        if (json) {
            pk_doc_map(&printer->doc, NULL, PK_DOC_LINES);
            pk_show_standing(showing, name);
            pk_doc_end_map(&printer->doc);
        } else if (printer->style == PK_STYLE_TEXT && !is_only_record(showing, name)) {
            put_name(showing, name, pk_place_of_name(showing->places, name));
            pk_put_char(printer->out, '\n');
            pk_show_standing(showing, name);
        }
    }
    if (json)
        pk_doc_end_list(&printer->doc);
}

pk_error *pk_show_details(const struct pk_showing *showing) {
    struct detail detail = {showing, PK_NONE};
    keyed_list matches = {0}, records = {0};
    bool *seen = pk_allocate_zeroed(showing->ranking->view->record_count, sizeof *seen);
    pk_error *error = seen ? find_matches(&detail, seen, &matches, &records) : pk_error_no_memory();
    showing->printer->width = 0;
    if (!error) {
        show_matches(showing, &matches);
        error = show_records(&detail, "functions", &records);
    }
    release(&detail);
    free(seen);
    PK_ARRAY_FREE(&matches);
    PK_ARRAY_FREE(&records);
    return error;
}
