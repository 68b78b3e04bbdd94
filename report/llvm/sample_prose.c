/* Sample records in the words of `show --sample`. */
#include "report/llvm/show.h"

enum { PER_LEVEL = 4, INSIDE = 2 };

static void indent(struct pk_sink *out, const struct pk_sample_node *node, size_t further) {
    pk_put_repeated(out, ' ', (size_t)PER_LEVEL * node->depth + further);
}

static void start_line(struct pk_sink *out, const struct pk_sample_node *node, uint64_t place) {
    indent(out, node, INSIDE);
    pk_put_sample_place(out, place);
    pk_put_text(out, ": ");
}

static void put_named_count(struct pk_sample_printer *printer, const struct pk_sample_cell *cell) {
    pk_put_name_or_guid(printer->out, &printer->profile->names, cell->name);
    pk_put_figure(printer->out, ":", cell->count, "");
}

/* Puts the vtable counts at the place of `cell`, starting there. `cell` may be NULL. */
static void put_vtables(struct pk_sample_printer *printer, const struct pk_sample_node *node,
                        const struct pk_sample_cell *cell) {
    bool any = false;
    for (const struct pk_sample_cell *at = cell;
         at && at < node->cells + node->cell_count && at->place == cell->place; at++) {
        if (at->kind != PK_CELL_VTABLE)
            continue;
        if (!any) {
            start_line(printer->out, node, at->place);
            pk_put_text(printer->out, "vtables: ");
        }
        any = true;
        put_named_count(printer, at);
        pk_put_char(printer->out, ' ');
    }
    if (any)
        pk_put_char(printer->out, '\n');
}

static void put_body(struct pk_sample_printer *printer, const struct pk_sample_node *node) {
    struct pk_sink *out = printer->out;
    pk_put_text(out, "Samples collected in the function's body {\n");
    PK_EACH_SAMPLE_CELL (cell, node) {
        if (cell->kind != PK_CELL_BODY)
            continue;
        start_line(out, node, cell->place);
        pk_put_decimal(out, cell->count);
        pk_rank_targets(printer, node, cell);
        for (size_t i = 0; i < printer->targets.count; i++) {
            pk_put_text(out, i ? " " : ", calls: ");
            put_named_count(printer, cell + 1 + printer->targets.items[i].value);
        }
        pk_put_char(out, '\n');
        put_vtables(printer, node, cell);
    }
    indent(out, node, 0);
    pk_put_text(out, "}\n");
}

static void open_node(void *arg, const struct pk_sample_node *node,
                      const struct pk_sample_node *parent) {
    struct pk_sample_printer *printer = arg;
    struct pk_sink *out = printer->out;
    if (parent) {
        start_line(out, parent, node->place);
        pk_put_text(out, "inlined callee: ");
        pk_put_name_or_guid(out, &printer->profile->names, node->name);
    } else {
        pk_put_text(out, "Function: ");
        if (printer->record->context != PK_NONE)
            pk_put_sample_context(out, printer->profile, printer->record->context);
    }
    pk_put_text(out, ": ");
    if (node->checksum)
        pk_put_figure(out, "CFG checksum ", node->checksum, "\n");
    size_t lines = pk_sample_line_count(node);
    pk_put_figure(out, "", node->total, ", ");
    pk_put_figure(out, "", parent ? 0 : printer->record->head, ", ");
    pk_put_figure(out, "", lines, " sampled lines\n");
    indent(out, node, 0);
    if (lines)
        put_body(printer, node);
    else
        pk_put_text(out, "No samples collected in the function's body\n");
    indent(out, node, 0);
    if (node->inlinee_count)
        pk_put_text(out, "Samples collected in inlined callsites {\n");
    else
        pk_put_text(out, "No inlined callsites in this function\n");
}

static void close_node(void *arg, const struct pk_sample_node *node,
                       const struct pk_sample_node *parent) {
    struct pk_sample_printer *printer = arg;
    if (node->inlinee_count) {
        indent(printer->out, node, 0);
        pk_put_text(printer->out, "}\n");
    }
    const struct pk_sample_node *next = node + node->size;
    if (parent && (next == parent + parent->size || next->place != node->place))
        put_vtables(printer, parent, pk_sample_cells_at(parent, node->place));
}

const struct pk_sample_syntax pk_sample_prose = {open_node, close_node};
