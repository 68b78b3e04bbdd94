/* A heap profile weighs a function by the bytes that it allocates. A context is stored with every
 * function that its allocating call is inlined into, and charged to the innermost of them. */
#include "model/view.h"
#include "model/call_tree.h"

size_t pk_heap_function_count(const pk_profile *profile) {
    return profile->heap.functions.count;
}

static pk_error *open_view(struct pk_view *view) {
    const struct pk_heap *heap = &view->profile->heap;
    view->unit = "bytes";
    view->basis = PK_HEAP;
    PK_TRY_ALLOC(view->owners = pk_allocate(heap->stacks.count + 1, sizeof *view->owners));
    memset(view->owners, 0xff, (heap->stacks.count + 1) * sizeof *view->owners);
    for (uint32_t index = 0; index < heap->functions.count; index++) {
        const struct pk_heap_function *function = &heap->functions.items[index];
        for (size_t i = 0; i < function->allocations.count; i++) {
            uint32_t stack = function->allocations.items[i].stack;
            if (view->owners[pk_heap_slot(stack)] == PK_NONE ||
                (stack != PK_NONE && pk_heap_top(heap, stack).function == function->name))
                view->owners[pk_heap_slot(stack)] = index;
        }
    }
    return NULL;
}

static bool is_charged(const struct pk_view *view, size_t index,
                       const struct pk_heap_allocation *allocation) {
    return view->owners[pk_heap_slot(allocation->stack)] == index;
}

static struct pk_amount bytes_of(const struct pk_heap_allocation *allocation) {
    return pk_whole(pk_heap_value(allocation, PK_HEAP_TOTAL_SIZE));
}

static pk_name_id name_at(const struct pk_view *view, size_t index) {
    return view->profile->heap.functions.items[index].name;
}

static struct pk_view_record record_at(const struct pk_view *view, size_t index) {
    const struct pk_heap_function *function = &view->profile->heap.functions.items[index];
    struct pk_view_record record = {
        .name = function->name, .total = pk_whole(0), .max = pk_whole(0)};
    for (size_t i = 0; i < function->allocations.count; i++)
        if (is_charged(view, index, &function->allocations.items[i])) {
            pk_amount_add(&record.total, bytes_of(&function->allocations.items[i]));
            pk_amount_raise(&record.max, bytes_of(&function->allocations.items[i]));
        }
    return record;
}

static struct pk_item_place place_of(const struct pk_heap *heap, uint32_t stack) {
    if (stack == PK_NONE)
        return (struct pk_item_place){PK_PLACE_NONE};
    return (struct pk_item_place){PK_PLACE_COLUMN, pk_heap_top(heap, stack).line_offset,
                                  pk_heap_top(heap, stack).column};
}

static void walk_frames(const struct pk_view *view, uint32_t stack,
                        const struct pk_item_walk *walk) {
    const struct pk_heap *heap = &view->profile->heap;
    for (; stack != PK_NONE; stack = heap->stacks.items[stack].caller) {
        struct pk_item item = pk_frame_item(view, "frame", 1, place_of(heap, stack),
                                            pk_heap_top(heap, stack).function);
        item.note = pk_heap_top(heap, stack).inlined ? "inlined" : NULL;
        pk_walk_to(walk, &item);
    }
}

static uint64_t key_of(const struct pk_view *view, uint32_t stack) {
    const struct pk_heap *heap = &view->profile->heap;
    uint64_t key = 0;
    for (; view->keys && stack != PK_NONE; stack = heap->stacks.items[stack].caller) {
        struct pk_heap_frame frame = pk_heap_top(heap, stack);
        key = pk_mix(pk_mix(key, view->keys[frame.function]),
                     (uint64_t)frame.line_offset << 32 | frame.column);
    }
    return key;
}

static void each_item(const struct pk_view *view, size_t index, const struct pk_item_walk *walk) {
    const struct pk_heap *heap = &view->profile->heap;
    const struct pk_heap_function *function = &heap->functions.items[index];
    for (size_t i = 0; i < function->allocations.count; i++) {
        const struct pk_heap_allocation *allocation = &function->allocations.items[i];
        bool charged = is_charged(view, index, allocation);
        pk_walk_to(walk,
                   &(struct pk_item){
                       "allocation", .place = place_of(heap, allocation->stack), .counted = charged,
                       .part_of = charged ? PK_PART_OF_RECORD : PK_PART_OF_NOTHING,
                       .frame = function->name, .key = key_of(view, allocation->stack),
                       .count = bytes_of(allocation),
                       .allocations = pk_whole(pk_heap_value(allocation, PK_HEAP_ALLOCATIONS)),
                       .note = pk_heap_is_cold(allocation) ? "cold" : NULL});
        if (!walk->counted_only)
            walk_frames(view, allocation->stack, walk);
    }
    for (size_t i = 0; !walk->counted_only && i < function->calls.count; i++) {
        const struct pk_heap_call *call = &function->calls.items[i];
        pk_walk_to(walk, &(struct pk_item){"call", .place = place_of(heap, call->stack)});
        for (size_t j = 0; j < call->callees.count; j++)
            pk_walk_to(walk, &(struct pk_item){"target", 1, .has_name = true,
                                               .name = pk_view_name(view, call->callees.items[j])});
    }
}

static pk_error *build_call_tree(const struct pk_view *view, struct pk_call_tree *tree) {
    const struct pk_heap *heap = &view->profile->heap;
    uint32_t *frames = pk_allocate(heap->stacks.count + 1, sizeof *frames);
    PK_TRY_ALLOC(frames);
    frames[0] = PK_NONE;
    pk_error *error = NULL;
    for (uint32_t id = 0; !error && id < heap->stacks.count; id++)
        error = pk_call_tree_add(tree, frames[pk_heap_slot(heap->stacks.items[id].caller)],
                                 pk_heap_top(heap, id).function, pk_heap_top(heap, id).inlined,
                                 &frames[pk_heap_slot(id)]);
    for (size_t index = 0; !error && index < heap->functions.count; index++)
        for (size_t i = 0; i < heap->functions.items[index].allocations.count; i++) {
            const struct pk_heap_allocation *allocation =
                &heap->functions.items[index].allocations.items[i];
            if (allocation->stack != PK_NONE && is_charged(view, index, allocation))
                tree->frames.items[frames[pk_heap_slot(allocation->stack)]].weight +=
                    bytes_of(allocation).value;
        }
    free(frames);
    return error;
}

static pk_error *describe(const struct pk_view *view, struct pk_description *out) {
    struct pk_heap_summary summary;
    PK_TRY(pk_heap_summarize(view->profile, &summary));
    pk_describe_flag(out, view->profile->counters.records.count, "counters");
    pk_describe_flag(out, summary.accessed_data, "data-accesses");
    pk_describe_count(out, "contexts", "contexts", summary.contexts, NULL);
    pk_describe_count(out, "cold_contexts", "cold contexts", summary.cold_contexts, NULL);
    pk_describe_count(out, "accessed_data", "accessed data", summary.accessed_data, NULL);
    return NULL;
}

const struct pk_view_kind pk_view_heap = {
    .title = "heap profile",
    .items = "allocations",
    .count = pk_heap_function_count,
    .open = open_view,
    .name = name_at,
    .record = record_at,
    .each_item = each_item,
    .describe = describe,
    .build_call_tree = build_call_tree,
};
