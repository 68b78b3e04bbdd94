/* What is known of a function over all its records and inlined copies: its weight, whether that
 * makes it hot, and its callers. */
#include "report/show/show.h"

struct listing {
    const struct pk_showing *showing;
    struct pk_keyed_range calls;
};

static const struct pk_column caller_columns[] = {
    {"name"},         {"demangled"}, {"count", "count"}, {"unit", "of", true}, {"how", "how", true},
    {NULL, "caller"},
};

static void fill_caller(void *arg, size_t row, struct pk_cell *cells) {
    static const char *const hows[] = {
        [PK_CALL_COUNTED] = "called", [PK_CALL_INLINED] = "inlined", [PK_CALL_ON_PATH] = "on-path"};
    const struct listing *listing = arg;
    const struct pk_view *view = listing->showing->ranking->view;
    const struct pk_caller *call =
        &listing->showing->callers->calls.items[listing->calls.items[row].value];
    struct pk_name name = pk_view_name(view, call->caller);
    cells[0] = pk_cell_name(name);
    cells[1] = pk_cell_readable(name);
    cells[2] = pk_cell_amount(call->count);
    if (call->count.form)
        cells[3] = pk_cell_text(call->evidence == PK_CALL_COUNTED ? "calls" : view->unit);
    cells[4] = pk_cell_text(hows[call->evidence]);
    cells[5] = pk_printer_name(listing->showing->printer, name);
}

static void print_callers(const struct pk_showing *showing, pk_name_id name) {
    struct listing listing = {showing, pk_callers_of(showing->callers, name)};
    size_t rows = pk_rows_shown(showing->printer, showing->top, PK_SCREENFUL, listing.calls.count);
    pk_print_table(showing->printer, "callers",
                   &(struct pk_table){caller_columns, PK_COUNT_OF(caller_columns), rows,
                                      fill_caller, &listing});
    pk_print_rest(showing->printer, listing.calls.count - rows);
    if (showing->printer->style != PK_STYLE_TEXT)
        pk_print_member(showing->printer, "caller_count", pk_cell_whole(listing.calls.count));
}

static void put_labelled(struct pk_sink *out, const char *label, struct pk_cell value) {
    pk_put_text(out, label);
    pk_put_cell(out, value, PK_STYLE_TEXT);
}

static void put_text(const struct pk_showing *showing, const struct pk_ranked *function) {
    struct pk_sink *out = showing->printer->out;
    if (showing->ranking->has_inlinees) {
        put_labelled(out, "  own code: ", pk_cell_amount(function->own));
        pk_put_format(out, " %s", showing->ranking->view->unit);
        if (function->own.value > 0) {
            put_labelled(out, ", ",
                         pk_cell_share(function->own.value, showing->ranking->own.value));
            put_labelled(out, " of the profile, of which ", pk_cell_whole(function->inlined));
            pk_put_text(out, " in inlined copies");
        }
        pk_put_char(out, '\n');
    }
    const char *hotness = pk_hotness(showing->facts, function);
    if (!hotness)
        return;
    pk_put_format(out, "  %s:", hotness);
    put_labelled(out, " its largest count is ", pk_cell_amount(function->max));
    put_labelled(out, "; hot is ", pk_cell_whole(showing->facts->hot_threshold));
    put_labelled(out, " or more, and cold ", pk_cell_whole(showing->facts->cold_threshold));
    pk_put_text(out, " or less\n");
}

void pk_show_standing(const struct pk_showing *showing, pk_name_id name) {
    struct pk_printer *printer = showing->printer;
    const struct pk_ranking *ranking = showing->ranking;
    uint32_t id = ranking->function_of_name[name];
    const struct pk_ranked none = {name};
    const struct pk_ranked *function = id == PK_NONE ? &none : &ranking->functions.items[id];
    if (printer->style == PK_STYLE_TEXT) {
        if (id != PK_NONE)
            put_text(showing, function);
    } else {
        pk_print_member(printer, "name", pk_cell_name(pk_view_name(ranking->view, name)));
        pk_print_member(printer, "demangled", pk_cell_readable(pk_view_name(ranking->view, name)));
        struct pk_place place = function->record_count
                                    ? pk_place_of_record(showing->places, function->record)
                                    : pk_place_of_name(showing->places, name);
        pk_print_member(printer, "file", pk_cell_text(place.file));
        pk_print_member(printer, "line", pk_cell_line(place.line));
        pk_print_member(printer, "share", pk_cell_share(function->own.value, ranking->own.value));
        pk_print_member(printer, "own", pk_cell_amount(function->own));
        pk_print_member(printer, "inlined", pk_cell_whole(function->inlined));
        pk_print_member(printer, "max", pk_cell_amount(function->max));
        pk_print_member(printer, "hotness", pk_cell_text(pk_hotness(showing->facts, function)));
    }
    print_callers(showing, name);
}
