#include "report/callers.h"

#include "model/call_tree.h"

pk_error *pk_callers_add(struct pk_callers *callers, struct pk_caller call) {
    uint64_t key = pk_mix((uint64_t)call.callee << 32 | call.caller, call.evidence);
    PK_EACH_CANDIDATE (id, &callers->index, key) {
        struct pk_caller *known = &callers->calls.items[id];
        if (known->callee == call.callee && known->caller == call.caller &&
            known->evidence == call.evidence) {
            pk_amount_add(&known->count, call.count);
            return NULL;
        }
    }
    PK_TRY_ALLOC(pk_index_add(&callers->index, key, callers->calls.count) &&
                 PK_ARRAY_PUSH(&callers->calls, call));
    return NULL;
}

struct search {
    const struct pk_view *view;
    const bool *selected;
    struct pk_callers *callers;
    uint32_t *last_holder; /* by name id; the record plus 1 */
    uint32_t record;
    bool has_header;
    struct pk_view_record header; /* of the record, once it is needed */
    PK_ARRAY(pk_name_id) frames;  /* by depth */
    pk_error *error;
};

static bool is_wanted(const struct search *at, pk_name_id name) {
    return name != PK_NONE && (!at->selected || at->selected[name]);
}

static const struct pk_view_record *header_of(struct search *at) {
    if (!at->has_header)
        at->header = at->view->kind->record(at->view, at->record);
    at->has_header = true;
    return &at->header;
}

/* In a record with inlined code, a frame is called by the one above it. */
static pk_error *add_frame(struct search *at, const struct pk_item *item) {
    const struct pk_view *view = at->view;
    bool is_inlinee = item->count.form;
    at->frames.count = item->depth;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&at->frames, item->frame));
    if (!is_wanted(at, item->frame) || item->part_of == PK_PART_OF_NOTHING ||
        (!item->depth && !is_inlinee))
        return NULL;
    return pk_callers_add(at->callers,
                          (struct pk_caller){item->frame,
                                             item->depth ? at->frames.items[item->depth - 1]
                                                         : view->kind->name(view, at->record),
                                             is_inlinee ? PK_CALL_INLINED : PK_CALL_ON_PATH,
                                             is_inlinee ? item->count : header_of(at)->total});
}

static pk_error *take_item(struct search *at, const struct pk_item *item) {
    if (item->is_frame) {
        if (at->view->kind->each_copy)
            PK_TRY(add_frame(at, item));
        if (!is_wanted(at, item->frame) || at->last_holder[item->frame] == at->record + 1)
            return NULL;
        at->last_holder[item->frame] = at->record + 1;
        PK_TRY_ALLOC(
            PK_ARRAY_PUSH(&at->callers->holders, (struct pk_keyed){item->frame, at->record}));
    } else if (item->has_name && !item->repeats) {
        const struct pk_view *view = at->view;
        pk_name_id callee = item->has_target
                                ? item->target
                                : pk_names_find_guid(&view->profile->names, item->name.guid);
        pk_name_id caller =
            view->kind->each_copy ? item->frame : view->kind->name(view, at->record);
        /* With inlined code, each item says for itself whether it repeats. */
        if (is_wanted(at, callee) && (view->kind->each_copy || !header_of(at)->repeats))
            return pk_callers_add(at->callers,
                                  (struct pk_caller){callee, caller, PK_CALL_COUNTED, item->count});
    }
    return NULL;
}

static void visit(const struct pk_item *item, void *arg) {
    struct search *at = arg;
    if (!at->error)
        at->error = take_item(at, item);
}

static pk_error *walk_records(struct search *at) {
    const struct pk_view *view = at->view;
    for (; !at->error && at->record < view->record_count; at->record++) {
        if (at->selected && view->kind->mentions &&
            !view->kind->mentions(view, at->record, at->selected))
            continue;
        at->has_header = false;
        at->last_holder[view->kind->name(view, at->record)] = at->record + 1;
        view->kind->each_item(view, at->record,
                              &(struct pk_item_walk){visit, at, .named_only = true});
    }
    return at->error;
}

static pk_error *add_stacks(const struct search *at) {
    struct pk_call_tree tree = {0};
    pk_error *error = at->view->kind->build_call_tree(at->view, &tree);
    for (size_t id = tree.frames.count; !error && id-- > 0;) {
        const struct pk_call_frame *frame = &tree.frames.items[id];
        if (frame->parent == PK_NONE)
            continue;
        struct pk_call_frame *parent = &tree.frames.items[frame->parent];
        parent->weight += frame->weight;
        if (is_wanted(at, frame->name))
            error = pk_callers_add(
                at->callers, (struct pk_caller){frame->name, parent->name,
                                                frame->inlined ? PK_CALL_INLINED : PK_CALL_ON_PATH,
                                                pk_whole(pk_count_of(frame->weight))});
    }
    pk_call_tree_release(&tree);
    return error;
}

static pk_error *sort_calls(struct pk_callers *callers) {
    size_t count = callers->calls.count;
    struct pk_keyed *order = callers->order = pk_allocate(count, 2 * sizeof *order);
    PK_TRY_ALLOC(order);
    for (size_t id = 0; id < count; id++)
        order[id] = (struct pk_keyed){pk_descending(callers->calls.items[id].count.value), id};
    pk_sort_keyed_with(order, count, order + count);
    for (size_t i = 0; i < count; i++)
        order[i].key = callers->calls.items[order[i].value].callee;
    pk_sort_keyed_with(order, count, order + count);
    PK_TRY_ALLOC(pk_sort_keyed(callers->holders.items, callers->holders.count));
    return NULL;
}

pk_error *pk_callers_gather(const struct pk_view *view, const bool *selected,
                            struct pk_callers *callers) {
    struct search at = {
        view, selected, callers,
        pk_allocate_zeroed(view->profile->names.entries.count, sizeof *at.last_holder)};
    PK_TRY_ALLOC(at.last_holder);
    pk_error *error = walk_records(&at);
    free(at.last_holder);
    PK_ARRAY_FREE(&at.frames);
    PK_TRY(error);
    if (view->kind->build_call_tree && !view->kind->each_copy)
        PK_TRY(add_stacks(&at));
    return sort_calls(callers);
}

void pk_callers_release(struct pk_callers *callers) {
    PK_ARRAY_FREE(&callers->calls);
    PK_ARRAY_FREE(&callers->holders);
    pk_index_release(&callers->index);
    free(callers->order);
    callers->order = NULL;
}

static struct pk_keyed_range range_of(const struct pk_keyed *items, size_t count, uint64_t key) {
    size_t first = PK_COUNT_BELOW(items, count, key), end = PK_COUNT_BELOW(items, count, key + 1);
    return (struct pk_keyed_range){first < end ? items + first : NULL, end - first};
}

struct pk_keyed_range pk_callers_of(const struct pk_callers *callers, pk_name_id name) {
    return range_of(callers->order, callers->calls.count, name);
}

struct pk_keyed_range pk_holders_of(const struct pk_callers *callers, pk_name_id name) {
    return range_of(callers->holders.items, callers->holders.count, name);
}
