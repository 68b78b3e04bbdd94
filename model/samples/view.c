#include "model/view.h"
#include "model/call_tree.h"

size_t pk_samples_record_count(const pk_profile *profile) {
    return profile->samples.records.count;
}

static pk_error *open_view(struct pk_view *view) {
    const struct pk_samples *samples = &view->profile->samples;
    view->unit = "samples";
    view->basis = PK_SAMPLES | (uint64_t)(samples->flags & (PK_SAMPLE_CONTEXTS | PK_SAMPLE_PROBES))
                                   << 8;
    view->has_thresholds = true;
    return NULL;
}

static pk_name_id name_at(const struct pk_view *view, size_t index) {
    return view->profile->samples.records.items[index].nodes->name;
}

static uint64_t own_total(const struct pk_sample_node *node) {
    uint64_t own = node->total;
    PK_EACH_INLINEE (inlinee, node)
        own -= PK_MIN(own, inlinee->total);
    return own;
}

/* `visit` may be NULL. */
static struct pk_view_record each_copy(const struct pk_view *view, size_t index,
                                       pk_copy_visit *visit, void *arg) {
    const struct pk_sample_record *source = &view->profile->samples.records.items[index];
    const struct pk_sample_node *top = source->nodes;
    uint64_t total = top->total, max = 0;
    PK_EACH_COUNTED_NODE (node, top) {
        struct pk_copy copy = {node->name, node->depth > 0, node->total};
        PK_EACH_SAMPLE_CELL (cell, node) {
            uint64_t count = cell->count * (cell->kind == PK_CELL_BODY);
            copy.max = PK_MAX(copy.max, count);
        }
        PK_EACH_INLINEE (inlinee, node) {
            copy.own -= PK_MIN(copy.own, inlinee->total);
            total -= pk_sample_repeats(inlinee) ? PK_MIN(total, inlinee->total) : 0;
        }
        max = PK_MAX(max, copy.max);
        if (visit)
            visit(&copy, arg);
    }
    return (struct pk_view_record){.name = top->name,
                                   .has_hash = top->checksum != 0,
                                   .hash = top->checksum,
                                   .shape = top->checksum,
                                   .total = pk_whole(total),
                                   .entry = pk_whole(source->head),
                                   .max = pk_whole(max)};
}

static struct pk_view_record record_at(const struct pk_view *view, size_t index) {
    return each_copy(view, index, NULL, NULL);
}

static void weigh_copies(const struct pk_view *view, size_t index, struct pk_weight *by_name) {
    PK_EACH_COUNTED_NODE (node, view->profile->samples.records.items[index].nodes)
        pk_weight_add(&by_name[node->name], pk_line_weight(node));
}

static bool mentions(const struct pk_view *view, size_t index, const bool *marked) {
    const struct pk_samples *samples = &view->profile->samples;
    const struct pk_sample_record *record = &samples->records.items[index];
    for (uint32_t id = record->context; id != PK_NONE; id = samples->contexts.items[id].caller)
        if (marked[samples->contexts.items[id].name])
            return true;
    PK_EACH_SAMPLE_NODE (node, record->nodes) {
        if (marked[node->name])
            return true;
        PK_EACH_SAMPLE_CELL (cell, node)
            if (cell->kind == PK_CELL_TARGET && marked[cell->name])
                return true;
    }
    return false;
}

static struct pk_item_place place_of(uint64_t place) {
    return (struct pk_item_place){PK_PLACE_LINE, PK_SAMPLE_OFFSET(place),
                                  PK_SAMPLE_DISCRIMINATOR(place)};
}

static uint64_t extend_key(const struct pk_view *view, uint64_t key, uint64_t place,
                           pk_name_id name) {
    return pk_mix(pk_mix(key, place), pk_view_key(view, name));
}

/* The frames of a context, outermost first. Gives how many, and the key of the whole. */
static unsigned walk_context(const struct pk_view *view, const struct pk_sample_record *record,
                             const struct pk_item_walk *walk, uint64_t *key) {
    const struct pk_samples *samples = &view->profile->samples;
    unsigned count = samples->contexts.items[record->context].depth + 1;
    *key = record->nodes->checksum;
    if (count == 1)
        return 0;
    uint32_t chain[PK_SAMPLE_MAX_DEPTH + 1];
    pk_sample_context_chain(samples, record->context, chain, count);
    for (unsigned i = 0; i < count; i++) {
        const struct pk_sample_context *frame = &samples->contexts.items[chain[i]];
        *key = extend_key(view, *key, frame->place, frame->name);
        struct pk_item item =
            pk_frame_item(view, i ? "call" : "context", i,
                          i ? place_of(frame->place) : (struct pk_item_place){0}, frame->name);
        pk_walk_to(walk, &item);
    }
    return count;
}

struct node_walk {
    const struct pk_view *view;
    const struct pk_item_walk *walk;
    unsigned first_depth;
    bool counted;
};

static void walk_cells(const struct node_walk *at, const struct pk_sample_node *node,
                       uint64_t key) {
    bool probes = at->view->profile->samples.flags & PK_SAMPLE_PROBES;
    unsigned depth = at->first_depth + node->depth;
    struct pk_item body = {probes ? "probe" : "line", depth, .counted = at->counted,
                           .part_of = at->counted ? PK_PART_OF_RECORD : PK_PART_OF_NOTHING,
                           .frame = node->name};
    PK_EACH_SAMPLE_CELL (cell, node) {
        if (cell->kind == PK_CELL_BODY) {
            if (at->walk->named_only)
                continue;
            body.place = place_of(cell->place);
            body.key = pk_mix(key, cell->place);
            body.count = pk_whole(cell->count);
            pk_walk_to(at->walk, &body);
        } else if (!at->walk->counted_only) {
            struct pk_item item = {"target",
                                   depth + 1,
                                   .part_of = PK_PART_OF_NOTHING,
                                   .has_name = true,
                                   .repeats = !at->counted,
                                   .name = pk_view_name(at->view, cell->name),
                                   .has_target = true,
                                   .target = cell->name,
                                   .frame = node->name,
                                   .count = pk_whole(cell->count)};
            if (cell->kind == PK_CELL_VTABLE) {
                item.what = "vtable";
                item.depth = depth;
                item.place = place_of(cell->place);
            }
            pk_walk_to(at->walk, &item);
        }
    }
}

static bool context_has(const struct pk_samples *samples, uint32_t context, pk_name_id name) {
    while (context != PK_NONE && samples->contexts.items[context].name != name)
        context = samples->contexts.items[context].caller;
    return context != PK_NONE;
}

static void walk_inlinee(const struct node_walk *at, const struct pk_sample_node *node) {
    struct pk_item item = pk_frame_item(at->view, "inlinee", at->first_depth + node->depth - 1,
                                        place_of(node->place), node->name);
    item.count = pk_whole(node->total);
    item.part_of = at->counted ? PK_PART_OF_RECORD : PK_PART_OF_NOTHING;
    item.note = pk_sample_repeats(node) ? "also in base" : NULL;
    pk_walk_to(at->walk, &item);
}

static void each_item(const struct pk_view *view, size_t index, const struct pk_item_walk *walk) {
    const struct pk_samples *samples = &view->profile->samples;
    const struct pk_sample_record *record = &samples->records.items[index];
    uint64_t keys[PK_SAMPLE_MAX_DEPTH + 1];
    struct node_walk at = {view, walk, walk_context(view, record, walk, &keys[0])};
    const struct pk_sample_node *node = record->nodes, *end = node + node->size;
    const struct pk_sample_node *repeated_until = node, *next_in_focus = node;
    const struct pk_sample_node *wanted_until =
        !walk->focus || context_has(samples, record->context, *walk->focus) ? end : node;
    for (; node < end; node++) {
        if (walk->focus && node >= wanted_until) {
            next_in_focus = PK_MAX(next_in_focus, node);
            while (next_in_focus < end && next_in_focus->name != *walk->focus)
                next_in_focus++;
            if (next_in_focus == end)
                return;
            while (node + node->size <= next_in_focus)
                node += node->size;
            if (node == next_in_focus)
                wanted_until = node + node->size;
        }
        if (node >= repeated_until && pk_sample_repeats(node))
            repeated_until = node + node->size;
        at.counted = node >= repeated_until;
        if (node->depth)
            keys[node->depth] = extend_key(view, keys[node->depth - 1], node->place, node->name);
        if (node->depth && !walk->counted_only)
            walk_inlinee(&at, node);
        if (node < wanted_until)
            walk_cells(&at, node, keys[node->depth]);
    }
}

static void put_context(const struct pk_view *view, size_t index, struct pk_sink *out) {
    const struct pk_samples *samples = &view->profile->samples;
    uint32_t context = samples->records.items[index].context;
    if (samples->contexts.items[context].depth)
        pk_put_sample_context(out, view->profile, context);
}

static pk_error *add_inline_tree(struct pk_call_tree *tree, const struct pk_sample_node *top,
                                 uint32_t frame) {
    uint32_t frames[PK_SAMPLE_MAX_DEPTH + 1];
    frames[0] = frame;
    PK_EACH_COUNTED_NODE (node, top) {
        if (node->depth)
            PK_TRY(pk_call_tree_add(tree, frames[node->depth - 1], node->name, true,
                                    &frames[node->depth]));
        tree->frames.items[frames[node->depth]].weight += (double)own_total(node);
    }
    return NULL;
}

static pk_error *build_call_tree(const struct pk_view *view, struct pk_call_tree *tree) {
    const struct pk_samples *samples = &view->profile->samples;
    uint32_t *frames = pk_allocate(samples->contexts.count, sizeof *frames);
    PK_TRY_ALLOC(frames);
    pk_error *error = NULL;
    for (size_t id = 0; !error && id < samples->contexts.count; id++) {
        const struct pk_sample_context *context = &samples->contexts.items[id];
        error = pk_call_tree_add(tree, context->depth ? frames[context->caller] : PK_NONE,
                                 context->name, false, &frames[id]);
        if (!error && context->record != PK_NONE)
            error =
                add_inline_tree(tree, samples->records.items[context->record].nodes, frames[id]);
    }
    free(frames);
    return error;
}

static pk_error *describe(const struct pk_view *view, struct pk_description *out) {
    const struct pk_samples *samples = &view->profile->samples;
    unsigned flags = samples->flags;
    uint64_t inlinees = 0;
    for (size_t i = 0; i < samples->records.count; i++)
        inlinees += samples->records.items[i].nodes->size - 1;
    pk_describe_flag(out, true, (flags & PK_SAMPLE_PROBES) ? "pseudo-probes" : "line-offsets");
    pk_describe_flag(out, flags & PK_SAMPLE_CONTEXTS, "context-sensitive");
    pk_describe_flag(out, flags & PK_SAMPLE_PREINLINED, "preinlined");
    pk_describe_flag(out, flags & PK_SAMPLE_FLOW_SENSITIVE, "flow-sensitive");
    pk_describe_flag(out, flags & PK_SAMPLE_PARTIAL, "partial");
    pk_describe_flag(out, flags & PK_SAMPLE_MD5, "md5-names");
    pk_describe_flag(out, flags & PK_SAMPLE_UNIQ, "unique-suffixes");
    pk_describe_count(out, "line_total", "sum of lines", out->summary->total,
                      "(what the thresholds are taken from)");
    pk_describe_count(out, "contexts", "contexts",
                      (flags & PK_SAMPLE_CONTEXTS) ? samples->records.count : 0, NULL);
    pk_describe_count(out, "inlinees", "inlined copies", inlinees, NULL);
    pk_describe_count(out, "symbols", "listed symbols", samples->symbols.entries.count, NULL);
    return NULL;
}

const struct pk_view_kind pk_view_samples = {
    .title = "sample profile",
    .items = "lines",
    .count = pk_samples_record_count,
    .open = open_view,
    .name = name_at,
    .record = record_at,
    .each_item = each_item,
    .describe = describe,
    .weigh_copies = weigh_copies,
    .each_copy = each_copy,
    .mentions = mentions,
    .put_context = put_context,
    .build_call_tree = build_call_tree,
};
