#include "model/view.h"

static const struct pk_block_function *function_at(const struct pk_view *view, size_t index) {
    return &view->profile->blocks.records.items[index].data;
}

size_t pk_blocks_function_count(const pk_profile *profile) {
    return profile->blocks.records.count;
}

static pk_error *open_view(struct pk_view *view) {
    bool absolute = false, estimated = false;
    for (size_t i = 0; i < view->record_count; i++) {
        double factor;
        absolute |= pk_block_factor(function_at(view, i), PK_SCALE_ABSOLUTE, &factor);
        estimated |= function_at(view, i)->scale != PK_SCALE_NONE;
    }
    view->relative = estimated && !absolute;
    view->unit = view->relative ? "executions per call" : "executions";
    uint64_t ids = view->record_count ? function_at(view, 0)->id_space : 0;
    view->basis = PK_BLOCKS | ids << 8 | (uint64_t)view->relative << 16;
    view->has_thresholds = !view->relative;
    return NULL;
}

static struct pk_amount known(uint64_t count) {
    return count == PK_UNKNOWN ? (struct pk_amount){0} : pk_whole(count);
}

static struct pk_amount value_of(const struct pk_view *view,
                                 const struct pk_block_function *function, size_t position) {
    if (!view->relative)
        return known(pk_block_executions(function, position));
    double value;
    return pk_block_value(function, position, PK_SCALE_RELATIVE, &value) ? pk_fraction(value)
                                                                         : (struct pk_amount){0};
}

/* From the ids, since a profile that passed through a CSV has no hash. */
static uint64_t shape_of(const struct pk_block_function *function) {
    uint64_t shape = 0;
    for (size_t i = 0; i < function->block_count; i++)
        shape += pk_mix(function->ids[i], 0);
    return shape;
}

static pk_name_id name_at(const struct pk_view *view, size_t index) {
    return view->profile->blocks.records.items[index].name;
}

static struct pk_view_record record_at(const struct pk_view *view, size_t index) {
    const struct pk_block_function *function = function_at(view, index);
    struct pk_view_record record = {.name = name_at(view, index),
                                    .has_hash = function->hash != PK_UNKNOWN,
                                    .hash = function->hash,
                                    .shape = shape_of(function),
                                    .entry = known(function->entry_count)};
    for (size_t i = 0; i < function->block_count; i++) {
        struct pk_amount value = value_of(view, function, i);
        pk_amount_add(&record.total, value);
        pk_amount_raise(&record.max, value);
    }
    if (!view->relative && function->scale != PK_SCALE_NONE && !record.total.form)
        record.note = "no entry count to scale it by";
    return record;
}

static const char *role_of(const struct pk_block_function *function, size_t position) {
    uint32_t flags = function->places ? function->places[position].flags : 0;
    if (position == 0)
        return "entry";
    if (flags & PK_BLOCK_STARTS_PART)
        return "starts a split part";
    return (flags & PK_BLOCK_EH_PAD)    ? "landing pad"
           : (flags & PK_BLOCK_RETURNS) ? "returns"
                                        : NULL;
}

static void walk_edges(const struct pk_block_function *function, const struct pk_item_walk *walk) {
    for (size_t i = 0; i < function->edge_count; i++) {
        const struct pk_edge *edge = &function->edges[i];
        struct pk_item item = {"edge", .part_of = PK_PART_OF_NOTHING, .count = known(edge->count),
                               .note = (edge->flags & PK_EDGE_FAKE) ? "fake" : NULL};
        if (edge->from != PK_OUTSIDE && edge->to != PK_OUTSIDE) {
            item.place = (struct pk_item_place){PK_PLACE_EDGE, function->ids[edge->from],
                                                function->ids[edge->to]};
        } else if (edge->from != edge->to) {
            item.what = edge->from == PK_OUTSIDE ? "edge-into" : "edge-out-of";
            item.place = (struct pk_item_place){PK_PLACE_NUMBER,
                                                function->ids[PK_MIN(edge->from, edge->to)]};
        }
        pk_walk_to(walk, &item);
    }
}

static void each_item(const struct pk_view *view, size_t index, const struct pk_item_walk *walk) {
    const struct pk_block_function *function = function_at(view, index);
    uint64_t shape = shape_of(function);
    const struct pk_block_line *line = function->lines;
    size_t lines_left = function->line_count;
    for (size_t i = 0; i < function->block_count; i++) {
        struct pk_item item = {"block",
                               .place = {PK_PLACE_NUMBER, function->ids[i]},
                               .counted = true,
                               .frame = name_at(view, index),
                               .key = shape + function->ids[i],
                               .count = value_of(view, function, i),
                               .code = function->places ? &function->places[i] : NULL,
                               .note = role_of(function, i)};
        for (; lines_left && line->block < i; lines_left--)
            line++;
        if (lines_left && line->block == i) {
            item.file = line->file ? line->file : function->file;
            item.line = line->line;
        }
        pk_walk_to(walk, &item);
    }
    if (!walk->counted_only)
        walk_edges(function, walk);
}

static pk_error *describe(const struct pk_view *view, struct pk_description *out) {
    const struct pk_blocks *blocks = &view->profile->blocks;
    uint64_t block_count = 0, edges = 0, slots = 0;
    bool has_places = false;
    unsigned id_spaces = 0, scales = 0;
    for (size_t i = 0; i < view->record_count; i++) {
        block_count += function_at(view, i)->block_count;
        edges += function_at(view, i)->edge_count;
        has_places |= function_at(view, i)->places != NULL;
        id_spaces |= 1U << function_at(view, i)->id_space;
        scales |= 1U << function_at(view, i)->scale;
    }
    for (unsigned ids = 0; pk_block_ids_name(ids); ids++)
        pk_describe_flag(out, id_spaces >> ids & 1, pk_block_ids_name(ids));
    pk_describe_flag(out, scales & 1U << PK_SCALE_NONE, "without-values");
    for (unsigned scale = PK_SCALE_RELATIVE; pk_block_scale_name(scale); scale++)
        pk_describe_flag(out, scales >> scale & 1, pk_block_scale_name(scale));
    pk_describe_flag(out, blocks->scale_guessed, "scale-guessed");
    pk_describe_flag(out, has_places, "addresses");
    for (size_t kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        slots += blocks->slots[kind].count;
    pk_describe_count(out, "blocks", "blocks", block_count, NULL);
    pk_describe_count(out, "edges", "edges", edges, NULL);
    pk_describe_count(out, "runs", "runs", blocks->runs.count, NULL);
    if (slots)
        pk_describe_count(out, "unnamed_counters", "unnamed counters", slots,
                          "(only their module says what they count)");
    return NULL;
}

const struct pk_view_kind pk_view_blocks = {
    .title = "block profile",
    .items = "blocks",
    .count = pk_blocks_function_count,
    .open = open_view,
    .name = name_at,
    .record = record_at,
    .each_item = each_item,
    .describe = describe,
};
