#include "report/flame.h"

#include "model/call_tree.h"

/* A page cannot draw more, even zoomed in. */
enum { MAX_FRAMES = 30000 };

/* Adds each frame's weight to its callers'. Gives the total, or 0 if no call has any weight. */
static double accumulate(struct pk_call_tree *flame) {
    double total = 0;
    bool has_paths = false;
    for (size_t id = flame->frames.count; id-- > 0;) {
        const struct pk_call_frame *frame = &flame->frames.items[id];
        has_paths |= frame->parent != PK_NONE && frame->weight > 0;
        *(frame->parent == PK_NONE ? &total : &flame->frames.items[frame->parent].weight) +=
            frame->weight;
    }
    return has_paths ? total : 0;
}

/* The sort is stable and no frame outweighs its parent, so the parent comes first. */
static void put_frames(struct pk_printer *printer, const struct pk_view *view,
                       const struct pk_call_tree *flame, struct pk_keyed *order,
                       uint32_t *positions) {
    size_t count = flame->frames.count;
    for (size_t id = 0; id < count; id++)
        order[id] = (struct pk_keyed){pk_descending(flame->frames.items[id].weight), id};
    pk_sort_keyed_with(order, count, order + count);
    for (uint32_t i = 0; i < PK_MIN(count, MAX_FRAMES); i++) {
        const struct pk_call_frame *frame = &flame->frames.items[order[i].value];
        if (frame->weight <= 0)
            break;
        positions[order[i].value] = i;
        struct pk_cell cells[] = {
            frame->parent == PK_NONE ? pk_cell_none() : pk_cell_whole(positions[frame->parent]),
            pk_cell_readable(pk_view_name(view, frame->name)),
            pk_cell_amount(pk_fraction(frame->weight)), pk_cell_whole(frame->inlined)};
        pk_print_list(printer, cells, PK_COUNT_OF(cells));
    }
}

pk_error *pk_print_flame(struct pk_printer *printer, const struct pk_view *view) {
    struct pk_call_tree flame = {0};
    pk_error *error =
        view->kind->build_call_tree ? view->kind->build_call_tree(view, &flame) : NULL;
    struct pk_keyed *order = pk_allocate(flame.frames.count, 2 * sizeof *order);
    uint32_t *positions = pk_allocate(flame.frames.count, sizeof *positions);
    if (!error && (!order || !positions))
        error = pk_error_no_memory();
    double total = error ? 0 : accumulate(&flame);
    if (total > 0) {
        pk_doc_map(&printer->doc, "flame", PK_DOC_LINES);
        pk_print_member(printer, "total", pk_cell_amount(pk_fraction(total)));
        pk_doc_list(&printer->doc, "frames", PK_DOC_LINES);
        put_frames(printer, view, &flame, order, positions);
        pk_doc_end_list(&printer->doc);
        pk_doc_end_map(&printer->doc);
    } else {
        pk_doc_literal(&printer->doc, "flame", "null");
    }
    free(order);
    free(positions);
    pk_call_tree_release(&flame);
    return error;
}
