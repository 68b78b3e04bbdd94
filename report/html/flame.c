/* The heaviest frames of the flame graph, each after its parent. The weight of the others is given
 * with their parents, so that the graph still adds up. */
#include "model/call_tree.h"
#include "report/html/page.h"

enum { MOST_FRAMES = 50000 };

struct flame {
    struct pk_call_tree tree;
    double total;
    struct pk_keyed *order; /* each `value` is a frame */
    size_t weighty, kept;   /* frames with any weight, and those of them on the page */
    uint32_t *positions;    /* by frame: where it is in `order` */
    double *omitted;        /* by position; the last is for the root */
    uint32_t *ranks;        /* by function */
};

/* Adds each frame's weight to its callers'. False if no call has any weight. */
static bool accumulate(struct flame *flame) {
    struct pk_call_frame *frames = flame->tree.frames.items;
    bool has_paths = false;
    for (size_t id = flame->tree.frames.count; id-- > 0;) {
        uint32_t parent = frames[id].parent;
        has_paths |= parent != PK_NONE && frames[id].weight > 0;
        flame->weighty += frames[id].weight > 0;
        *(parent == PK_NONE ? &flame->total : &frames[parent].weight) += frames[id].weight;
    }
    return has_paths;
}

/* The sort is stable and no frame outweighs its parent, so the parent comes first. */
static pk_error *choose_frames(struct flame *flame) {
    const struct pk_call_frame *frames = flame->tree.frames.items;
    size_t count = flame->tree.frames.count;
    flame->kept = PK_MIN(flame->weighty, MOST_FRAMES);
    PK_TRY_ALLOC((flame->order = pk_allocate(count, 2 * sizeof *flame->order)) &&
                 (flame->positions = pk_allocate(count, sizeof *flame->positions)) &&
                 (flame->omitted = pk_allocate_zeroed(flame->kept + 1, sizeof *flame->omitted)));
    for (size_t id = 0; id < count; id++)
        flame->order[id] = (struct pk_keyed){pk_descending(frames[id].weight), id};
    pk_sort_keyed_with(flame->order, count, flame->order + count);
    for (uint32_t position = 0; position < flame->weighty; position++) {
        const struct pk_call_frame *frame = &frames[flame->order[position].value];
        flame->positions[flame->order[position].value] = position;
        if (position < flame->kept)
            continue;
        if (frame->parent == PK_NONE)
            flame->omitted[flame->kept] += frame->weight;
        else if (flame->positions[frame->parent] < flame->kept)
            flame->omitted[flame->positions[frame->parent]] += frame->weight;
    }
    return NULL;
}

/* A function is its rank in the list of functions, or both its names if that list lacks it. */
static void put_function(const struct pk_page *page, const struct flame *flame, pk_name_id id,
                         struct pk_printer *printer) {
    uint32_t function = page->ranking.function_of_name[id];
    if (function != PK_NONE) {
        pk_doc_number(&printer->doc, NULL, flame->ranks[function]);
        return;
    }
    struct pk_name name = pk_view_name(&page->view, id);
    pk_print_list(printer, (struct pk_cell[]){pk_cell_readable(name), pk_cell_name(name)}, 2);
}

static void put_frame(const struct pk_page *page, const struct flame *flame, size_t position,
                      struct pk_printer *printer) {
    const struct pk_call_frame *frame = &flame->tree.frames.items[flame->order[position].value];
    pk_doc_list(&printer->doc, NULL, PK_DOC_INLINE);
    pk_print_member(printer, NULL,
                    frame->parent == PK_NONE ? pk_cell_none()
                                             : pk_cell_whole(flame->positions[frame->parent]));
    put_function(page, flame, frame->name, printer);
    pk_doc_fraction(&printer->doc, NULL, frame->weight);
    pk_doc_number(&printer->doc, NULL, frame->inlined);
    if (flame->omitted[position] > 0)
        pk_doc_fraction(&printer->doc, NULL, flame->omitted[position]);
    pk_doc_end_list(&printer->doc);
}

static pk_error *put_flame(const struct pk_page *page, struct flame *flame,
                           struct pk_printer *printer) {
    PK_TRY(page->view.kind->build_call_tree(&page->view, &flame->tree));
    if (!accumulate(flame))
        return NULL;
    PK_TRY(choose_frames(flame));
    size_t functions = page->ranking.functions.count;
    PK_TRY_ALLOC(flame->ranks = pk_allocate(functions, sizeof *flame->ranks));
    for (uint32_t rank = 0; rank < functions; rank++)
        flame->ranks[page->ranking.order[rank].value] = rank;
    pk_doc_map(&printer->doc, "flame", PK_DOC_LINES);
    pk_doc_fraction(&printer->doc, "total", flame->total);
    pk_doc_fraction(&printer->doc, "omitted", flame->omitted[flame->kept]);
    pk_doc_number(&printer->doc, "omittedFrames", flame->weighty - flame->kept);
    pk_doc_list(&printer->doc, "frames", PK_DOC_LINES);
    for (size_t position = 0; position < flame->kept; position++)
        put_frame(page, flame, position, printer);
    pk_doc_end_list(&printer->doc);
    pk_doc_end_map(&printer->doc);
    return NULL;
}

pk_error *pk_page_print_flame(const struct pk_page *page, struct pk_printer *printer) {
    struct flame flame = {0};
    pk_error *error = page->view.kind->build_call_tree ? put_flame(page, &flame, printer) : NULL;
    free(flame.order);
    free(flame.positions);
    free(flame.omitted);
    free(flame.ranks);
    pk_call_tree_release(&flame.tree);
    return error;
}
