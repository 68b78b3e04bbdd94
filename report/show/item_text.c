#include "report/show/show.h"

static struct pk_span spell_place(struct pk_item_place place, struct pk_sink *text) {
    static const char *const joints[] = {
        [PK_PLACE_LINE] = ".", [PK_PLACE_COLUMN] = ":", [PK_PLACE_EDGE] = "->"};
    text->used = 0;
    if (place.style != PK_PLACE_NONE)
        pk_put_decimal(text, place.first);
    if (joints[place.style] && (place.style != PK_PLACE_LINE || place.second)) {
        pk_put_text(text, joints[place.style]);
        pk_put_decimal(text, place.second);
    }
    return pk_sink_bytes(text);
}

void pk_item_cells(const struct pk_item *item, struct pk_item_text *text, struct pk_cell *cells) {
    bool placed = item->code && item->code->address != PK_UNKNOWN;
    const struct pk_cell made[PK_ITEM_COLUMN_COUNT] = {
        pk_cell_amount(item->count),
        pk_cell_amount(item->allocations),
        placed ? pk_cell_hex(item->code->address) : pk_cell_none(),
        item->code ? pk_cell_whole(item->code->size) : pk_cell_none(),
        pk_cell_text(item->what),
        pk_cell_span(spell_place(item->place, &text->place)),
        pk_cell_text(item->file),
        pk_cell_line(item->line),
        pk_cell_text(item->note),
    };
    memcpy(cells, made, sizeof made);
}

void pk_item_describe(const struct pk_printer *printer, const struct pk_item *item,
                      struct pk_item_text *text) {
    struct pk_sink *out = &text->words;
    pk_put_text(out, item->what);
    if (item->place.style) {
        pk_put_text(out, item->has_name ? " at " : " ");
        pk_put_span(out, pk_sink_bytes(&text->place));
    }
    if (item->has_name) {
        pk_put_text(out, item->place.style ? ": " : " ");
        pk_put_cell(out, pk_printer_name(printer, item->name), PK_STYLE_TEXT);
    }
    if (item->line) {
        pk_put_text(out, item->has_name && item->place.style ? ", at " : " at ");
        pk_put_text(out, item->file ? item->file : "line");
        pk_put_char(out, item->file ? ':' : ' ');
        pk_put_decimal(out, item->line);
    }
    if (item->note) {
        pk_put_text(out, " (");
        pk_put_text(out, item->note);
        pk_put_char(out, ')');
    }
}

pk_error *pk_item_text_release(struct pk_item_text *text) {
    pk_sink_fail(&text->words, pk_sink_finish(&text->place));
    pk_error *error = pk_sink_finish(&text->words);
    pk_sink_release(&text->place);
    pk_sink_release(&text->words);
    return error;
}
