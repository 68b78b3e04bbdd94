/* The accessors and builders of <profkit/heap.h>. */
#include "model/profile.h"

const struct pk_name *pk_heap_function_name(const pk_profile *profile, size_t index) {
    if (index >= profile->heap.functions.count)
        return NULL;
    return &profile->names.entries.items[profile->heap.functions.items[index].name];
}

static size_t list_frames(const pk_profile *profile, uint32_t stack,
                          struct pk_heap_frame_info *frames) {
    const struct pk_heap *heap = &profile->heap;
    size_t count = 0;
    for (; stack != PK_NONE; stack = heap->stacks.items[stack].caller) {
        struct pk_heap_frame frame = pk_heap_top(heap, stack);
        frames[count++] =
            (struct pk_heap_frame_info){pk_name_of(&profile->names, frame.function),
                                        frame.line_offset, frame.column, frame.inlined};
    }
    return count;
}

pk_error *pk_heap_each_context(const pk_profile *profile, pk_heap_context_visit *visit, void *arg) {
    struct pk_heap_frame_info *frames = pk_allocate(PK_HEAP_MAX_DEPTH, sizeof *frames);
    PK_TRY_ALLOC(frames);
    for (size_t i = 0; i < profile->heap.functions.count; i++) {
        const struct pk_heap_function *function = &profile->heap.functions.items[i];
        for (size_t j = 0; j < function->allocations.count; j++) {
            const struct pk_heap_allocation *allocation = &function->allocations.items[j];
            struct pk_heap_context context = {
                .function = pk_name_of(&profile->names, function->name),
                .frames = frames,
                .frame_count = list_frames(profile, allocation->stack, frames),
                .cold = pk_heap_is_cold(allocation),
                .present = allocation->fields};
            for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++)
                context.fields[id] = pk_heap_value(allocation, id);
            visit(&context, arg);
        }
    }
    free(frames);
    return NULL;
}

pk_error *pk_heap_each_call_site(const pk_profile *profile, pk_heap_call_site_visit *visit,
                                 void *arg) {
    struct pk_heap_frame_info *frames = pk_allocate(PK_HEAP_MAX_DEPTH, sizeof *frames);
    PK_ARRAY(struct pk_name) callees = {0};
    bool sound = frames != NULL;
    for (size_t i = 0; sound && i < profile->heap.functions.count; i++) {
        const struct pk_heap_function *function = &profile->heap.functions.items[i];
        for (size_t j = 0; sound && j < function->calls.count; j++) {
            const struct pk_heap_call *call = &function->calls.items[j];
            callees.count = 0;
            for (size_t k = 0; sound && k < call->callees.count; k++)
                sound =
                    PK_ARRAY_PUSH(&callees, pk_name_of(&profile->names, call->callees.items[k]));
            if (sound)
                visit(&(struct pk_heap_call_site){pk_name_of(&profile->names, function->name),
                                                  frames, list_frames(profile, call->stack, frames),
                                                  callees.items, callees.count},
                      arg);
        }
    }
    free(frames);
    PK_ARRAY_FREE(&callees);
    return sound ? NULL : pk_error_no_memory();
}

static const char *string_at(const struct pk_heap *heap, pk_name_id id) {
    return id == PK_NONE ? NULL : pk_name_text(&heap->strings, id).data;
}

pk_error *pk_heap_each_data(const pk_profile *profile, pk_heap_data_visit *visit, void *arg) {
    const struct pk_heap *heap = &profile->heap;
    for (size_t i = 0; i < heap->accesses.count; i++) {
        const struct pk_data_access *access = &heap->accesses.items[i];
        size_t count = access->locations.count;
        struct pk_heap_location *locations = pk_allocate(count, sizeof *locations);
        PK_TRY_ALLOC(locations);
        for (size_t j = 0; j < count; j++)
            locations[j] = (struct pk_heap_location){
                string_at(heap, access->locations.items[j].file), access->locations.items[j].line};
        visit(&(struct pk_heap_data){string_at(heap, access->key.symbol), access->key.hash, false,
                                     access->count, locations, count},
              arg);
        free(locations);
    }
    for (size_t i = 0; i < heap->cold_data.count; i++) {
        struct pk_data_key key = heap->cold_data.items[i];
        visit(&(struct pk_heap_data){string_at(heap, key.symbol), key.hash, true}, arg);
    }
    return NULL;
}

/* Adds a stack, and then finds or makes its function. */
static pk_error *add_place(pk_profile *profile, struct pk_name name,
                           const struct pk_heap_frame_info *frames, size_t count, uint32_t *stack,
                           struct pk_heap_function **function) {
    PK_TRY(pk_profile_start_change(profile, PK_HEAP));
    *stack = PK_NONE;
    uint32_t id;
    while (count--) {
        struct pk_heap_frame frame = {0, frames[count].line_offset, frames[count].column,
                                      frames[count].inlined};
        PK_TRY(pk_profile_add_name(profile, frames[count].function, &frame.function));
        PK_TRY(pk_heap_add_frame(&profile->heap, frame, &id));
        PK_TRY(pk_heap_push_frame(&profile->heap, id, stack));
    }
    PK_TRY(pk_profile_add_name(profile, name, &id));
    return pk_heap_add_function(&profile->heap, id, function);
}

pk_error *pk_heap_add_function_name(pk_profile *profile, struct pk_name function) {
    struct pk_heap_function *added;
    uint32_t stack;
    return add_place(profile, function, NULL, 0, &stack, &added);
}

pk_error *pk_heap_add_context(pk_profile *profile, const struct pk_heap_context *context) {
    if (context->present & ~PK_HEAP_ALL_FIELDS)
        return pk_error_new(PK_ERROR_USAGE, "a context has a field that is not known");
    struct pk_heap_info info = {context->present};
    for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++) {
        info.values[id] = context->fields[id];
        info.fields |= !context->present && info.values[id] ? PK_HEAP_BIT(id) : 0;
        if (info.values[id] > pk_heap_field_limit(id))
            return pk_error_new(PK_ERROR_USAGE, "the field '%s' has only 32 bits",
                                pk_heap_fields[id].name);
    }
    struct pk_heap_function *function;
    uint32_t stack;
    PK_TRY(add_place(profile, context->function, context->frames, context->frame_count, &stack,
                     &function));
    return pk_heap_add_allocation(profile, function, stack, &info);
}

pk_error *pk_heap_add_call_site(pk_profile *profile, const struct pk_heap_call_site *site) {
    struct pk_heap_function *function;
    uint32_t stack;
    size_t call;
    PK_TRY(add_place(profile, site->function, site->frames, site->frame_count, &stack, &function));
    PK_TRY(pk_heap_add_call(&profile->heap, function, stack, 0, &call));
    for (size_t i = 0; i < site->callee_count; i++) {
        pk_name_id callee;
        PK_TRY(pk_profile_add_name(profile, site->callees[i], &callee));
        PK_TRY(pk_heap_add_callee(&profile->heap, function, call, callee));
    }
    return NULL;
}

static bool add_string(struct pk_heap *heap, const char *text, pk_name_id *id) {
    *id = text ? pk_names_add(&heap->strings, pk_span_of(text)) : PK_NONE;
    return !text || *id != PK_NONE;
}

pk_error *pk_heap_add_data(pk_profile *profile, const struct pk_heap_data *data) {
    if ((data->symbol && data->literal_hash) ||
        (data->cold && (data->accesses || data->location_count)))
        return pk_error_new(PK_ERROR_USAGE,
                            "data is a variable or a literal, and cold or accessed, but not both");
    for (size_t i = 0; i < data->location_count; i++)
        if (!data->locations[i].file)
            return pk_error_new(PK_ERROR_USAGE, "a location has no file");
    PK_TRY(pk_profile_start_change(profile, PK_HEAP));
    struct pk_heap *heap = &profile->heap;
    struct pk_data_key key = {.hash = data->literal_hash};
    PK_TRY_ALLOC(add_string(heap, data->symbol, &key.symbol));
    if (data->cold)
        return pk_heap_add_cold_data(heap, key);
    struct pk_data_access *access;
    PK_TRY(pk_heap_add_access(heap, key, data->accesses, &access));
    for (size_t i = 0; i < data->location_count; i++) {
        struct pk_data_location location = {.line = data->locations[i].line};
        PK_TRY_ALLOC(add_string(heap, data->locations[i].file, &location.file));
        PK_TRY(pk_heap_add_location(heap, access, location));
    }
    return NULL;
}
