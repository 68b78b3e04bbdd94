#include "report/flame.h"

#include "report/cell.h"

/* A page cannot draw more, even zoomed in. */
enum { MAX_FRAMES = 30000 };

pk_error *pk_flame_add(struct pk_flame *flame, uint32_t parent, pk_name_id name, bool inlined,
                       uint32_t *id) {
    uint64_t key = (uint64_t)parent << 32 | name;
    struct pk_probe probe = pk_index_probe(&flame->index, key);
    while ((*id = pk_index_next(&flame->index, &probe)) != PK_NONE) {
        const struct pk_flame_frame *frame = &flame->frames.items[*id];
        if (frame->parent == parent && frame->name == name && frame->inlined == inlined)
            return NULL;
    }
    *id = (uint32_t)flame->frames.count;
    PK_TRY_ALLOC(*id != PK_NONE && pk_index_add(&flame->index, key, *id) &&
                 PK_ARRAY_PUSH(&flame->frames, (struct pk_flame_frame){parent, name, inlined}));
    return NULL;
}

/* Adds each frame's weight to its callers'. Gives the total, or 0 if no call has any weight. */
static double accumulate(struct pk_flame *flame) {
    double total = 0;
    bool has_paths = false;
    for (size_t id = flame->frames.count; id-- > 0;) {
        const struct pk_flame_frame *frame = &flame->frames.items[id];
        has_paths |= frame->parent != PK_NONE && frame->weight > 0;
        *(frame->parent == PK_NONE ? &total : &flame->frames.items[frame->parent].weight) +=
            frame->weight;
    }
    return has_paths ? total : 0;
}

/* The sort is stable and no frame outweighs its parent, so the parent comes first. */
static void put_frames(struct pk_sink *out, const struct pk_view *view,
                       const struct pk_flame *flame, struct pk_keyed *order, uint32_t *positions) {
    size_t count = flame->frames.count;
    for (size_t id = 0; id < count; id++)
        order[id] = (struct pk_keyed){pk_descending(flame->frames.items[id].weight), id};
    pk_sort_keyed_with(order, count, order + count);
    for (uint32_t i = 0; i < PK_MIN(count, MAX_FRAMES); i++) {
        const struct pk_flame_frame *frame = &flame->frames.items[order[i].value];
        if (frame->weight <= 0)
            break;
        positions[order[i].value] = i;
        struct pk_cell cells[] = {
            frame->parent == PK_NONE ? pk_cell_none() : pk_cell_whole(positions[frame->parent]),
            pk_cell_readable(pk_view_name(view, frame->name)),
            pk_cell_amount(pk_fraction(frame->weight)), pk_cell_whole(frame->inlined)};
        pk_put_text(out, i ? ",\n" : "");
        pk_put_page_row(out, cells, PK_COUNT_OF(cells));
    }
}

pk_error *pk_put_flame(struct pk_sink *out, const struct pk_view *view) {
    struct pk_flame flame = {0};
    pk_error *error = view->kind->build_flame ? view->kind->build_flame(view, &flame) : NULL;
    struct pk_keyed *order = pk_allocate(flame.frames.count, 2 * sizeof *order);
    uint32_t *positions = pk_allocate(flame.frames.count, sizeof *positions);
    if (!error && (!order || !positions))
        error = pk_error_no_memory();
    double total = error ? 0 : accumulate(&flame);
    if (total > 0) {
        pk_put_text(out, "{\"total\":");
        pk_put_cell(out, pk_cell_amount(pk_fraction(total)), PK_STYLE_PAGE);
        pk_put_text(out, ",\"frames\":[\n");
        put_frames(out, view, &flame, order, positions);
    }
    pk_put_text(out, total > 0 ? "]}" : "null");
    free(order);
    free(positions);
    PK_ARRAY_FREE(&flame.frames);
    pk_index_release(&flame.index);
    return error;
}
