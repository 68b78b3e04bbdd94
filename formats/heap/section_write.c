/* Frames and stacks are numbered by their first use, so the bytes do not depend on the model's ids
 * and nothing unused is written. */
#include "formats/disk_table.h"
#include "formats/heap/data_access.h"
#include "formats/heap/section_layout.h"

enum { ITEM_HEADER_SIZE = 32, STACK_ITEM_HEADER_SIZE = 24 };

/* The tables of stacks are indexed by pk_heap_slot. */
struct writer {
    const pk_profile *profile;
    const struct pk_heap *heap;
    struct pk_heap_plan plan;
    uint64_t offsets[PK_HEAP_PARTS];

    PK_ARRAY(uint32_t) frames; /* in use */
    uint32_t *frame_numbers;   /* from 1; 0 if not in use */
    PK_ARRAY(uint32_t) stacks;
    uint32_t *stack_numbers;

    /* The stack array, back to front. The two tables give lengths of it, or 0. */
    PK_ARRAY(uint32_t) elements;
    uint32_t *after_frame;
    uint32_t *after_length;
    PK_ARRAY(uint32_t) path;
};

static pk_error *place_frame(struct writer *writer, uint32_t stack) {
    uint32_t frame = writer->heap->stacks.items[stack].frame;
    if (!writer->frame_numbers[frame]) {
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&writer->frames, frame));
        writer->frame_numbers[frame] = (uint32_t)writer->frames.count;
    }
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&writer->elements, writer->frame_numbers[frame] - 1));
    writer->after_frame[pk_heap_slot(stack)] = (uint32_t)writer->elements.count;
    return NULL;
}

static pk_error *place_stack(struct writer *writer, uint32_t stack) {
    if (writer->stack_numbers[pk_heap_slot(stack)])
        return NULL;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&writer->stacks, stack));
    writer->stack_numbers[pk_heap_slot(stack)] = (uint32_t)writer->stacks.count;
    uint32_t shared = stack;
    for (; shared != PK_NONE && !writer->after_frame[pk_heap_slot(shared)];
         shared = writer->heap->stacks.items[shared].caller)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&writer->path, shared));
    if (shared != PK_NONE) {
        uint32_t jump =
            writer->after_frame[pk_heap_slot(shared)] - (uint32_t)writer->elements.count - 1;
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&writer->elements, jump));
    }
    while (writer->path.count)
        PK_TRY(place_frame(writer, writer->path.items[--writer->path.count]));
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&writer->elements, pk_heap_depth(writer->heap, stack)));
    writer->after_length[pk_heap_slot(stack)] = (uint32_t)writer->elements.count;
    if (writer->elements.count > INT32_MAX)
        return pk_error_new(PK_ERROR_LIMIT, "the heap profile has too many call stacks");
    return NULL;
}

static pk_error *place_stacks(struct writer *writer) {
    for (size_t i = 0; i < writer->heap->functions.count; i++) {
        const struct pk_heap_function *function = &writer->heap->functions.items[i];
        for (size_t j = 0; j < function->allocations.count; j++)
            PK_TRY(place_stack(writer, function->allocations.items[j].stack));
        for (size_t j = 0; j < function->calls.count; j++)
            PK_TRY(place_stack(writer, function->calls.items[j].stack));
    }
    return NULL;
}

static void put_frame(struct pk_sink *out, const struct writer *writer, size_t number) {
    struct pk_heap_frame frame = writer->heap->frames.items[writer->frames.items[number]];
    pk_put_u64(out, pk_name_guid(&writer->profile->names, frame.function));
    pk_put_u32(out, frame.line_offset);
    pk_put_u32(out, frame.column);
    pk_put_u8(out, frame.inlined);
}

static void put_frame_ids(struct pk_sink *out, const struct writer *writer, uint32_t stack) {
    for (; stack != PK_NONE; stack = writer->heap->stacks.items[stack].caller)
        pk_put_u64(out, writer->frame_numbers[writer->heap->stacks.items[stack].frame]);
}

static void put_stack(struct pk_sink *out, const struct writer *writer, uint32_t stack) {
    if (writer->plan.version > 2) {
        pk_put_u32(out,
                   (uint32_t)writer->elements.count - writer->after_length[pk_heap_slot(stack)]);
    } else if (writer->plan.version == 2) {
        pk_put_u64(out, writer->stack_numbers[pk_heap_slot(stack)]);
    } else {
        pk_put_u64(out, pk_heap_depth(writer->heap, stack));
        put_frame_ids(out, writer, stack);
    }
}

static uint64_t stack_size(const struct writer *writer, uint32_t stack) {
    if (writer->plan.version >= 2)
        return writer->plan.version == 2 ? sizeof(uint64_t) : sizeof(uint32_t);
    return sizeof(uint64_t) * (1 + pk_heap_depth(writer->heap, stack));
}

static void put_item_header(struct pk_sink *out, struct pk_disk_item item) {
    pk_put_u64s(
        out, (uint64_t[]){item.hash, sizeof item.hash, item.size - ITEM_HEADER_SIZE, item.hash}, 4);
}

static struct pk_disk_item record_item(const struct writer *writer, size_t number) {
    const struct pk_heap_function *function = &writer->heap->functions.items[number];
    uint64_t size = ITEM_HEADER_SIZE + 2 * sizeof(uint64_t);
    for (uint32_t rest = writer->plan.fields; rest; rest &= rest - 1)
        size += function->allocations.count * pk_heap_fields[__builtin_ctz(rest)].size;
    for (size_t i = 0; i < function->allocations.count; i++)
        size += stack_size(writer, function->allocations.items[i].stack);
    for (size_t i = 0; i < function->calls.count; i++) {
        size += stack_size(writer, function->calls.items[i].stack);
        if (writer->plan.version == 4)
            size += sizeof(uint64_t) * (1 + function->calls.items[i].callees.count);
    }
    return (struct pk_disk_item){pk_name_guid(&writer->profile->names, function->name), size};
}

static void put_record_item(struct pk_sink *out, const struct pk_disk_table *table, size_t position,
                            void *arg) {
    const struct writer *writer = arg;
    const struct pk_heap_function *function =
        &writer->heap->functions.items[table->order[position]];
    put_item_header(out, table->items[table->order[position]]);
    pk_put_u64(out, function->allocations.count);
    for (size_t i = 0; i < function->allocations.count; i++) {
        put_stack(out, writer, function->allocations.items[i].stack);
        for (uint32_t rest = writer->plan.fields; rest; rest &= rest - 1) {
            unsigned id = (unsigned)__builtin_ctz(rest);
            uint64_t value = pk_heap_value(&function->allocations.items[i], id);
            if (pk_heap_fields[id].size == sizeof value)
                pk_put_u64(out, value);
            else
                pk_put_u32(out, (uint32_t)value);
        }
    }
    pk_put_u64(out, function->calls.count);
    for (size_t i = 0; i < function->calls.count; i++) {
        const struct pk_heap_call *call = &function->calls.items[i];
        put_stack(out, writer, call->stack);
        if (writer->plan.version < 4)
            continue;
        pk_put_u64(out, call->callees.count);
        for (size_t j = 0; j < call->callees.count; j++)
            pk_put_u64(out, pk_name_guid(&writer->profile->names, call->callees.items[j]));
    }
}

static struct pk_disk_item frame_item(const struct writer *writer, size_t number) {
    (void)writer;
    return (struct pk_disk_item){number + 1, ITEM_HEADER_SIZE + PK_HEAP_FRAME_SIZE};
}

static void put_frame_item(struct pk_sink *out, const struct pk_disk_table *table, size_t position,
                           void *writer) {
    put_item_header(out, table->items[table->order[position]]);
    put_frame(out, writer, table->order[position]);
}

static struct pk_disk_item stack_item(const struct writer *writer, size_t number) {
    uint32_t depth = pk_heap_depth(writer->heap, writer->stacks.items[number]);
    return (struct pk_disk_item){number + 1, STACK_ITEM_HEADER_SIZE + depth * sizeof(uint64_t)};
}

static void put_stack_item(struct pk_sink *out, const struct pk_disk_table *table, size_t position,
                           void *arg) {
    const struct writer *writer = arg;
    struct pk_disk_item item = table->items[table->order[position]];
    pk_put_u64s(out, (uint64_t[]){item.hash, item.size - STACK_ITEM_HEADER_SIZE, item.hash}, 3);
    put_frame_ids(out, writer, writer->stacks.items[table->order[position]]);
}

struct table {
    enum pk_heap_part chains, buckets;
    struct pk_disk_item (*describe)(const struct writer *writer, size_t number);
    pk_disk_item_writer *put;
};

static const struct table record_table = {PK_HEAP_RECORD_CHAINS, PK_HEAP_RECORD_TABLE, record_item,
                                          put_record_item};
static const struct table frame_table = {PK_HEAP_FRAME_CHAINS, PK_HEAP_FRAME_TABLE, frame_item,
                                         put_frame_item};
static const struct table stack_table = {PK_HEAP_STACKS, PK_HEAP_STACK_TABLE, stack_item,
                                         put_stack_item};

static pk_error *put_table(struct pk_sink *out, struct writer *writer, const struct table *kind,
                           size_t count) {
    struct pk_disk_item *items = pk_allocate(count, sizeof *items);
    PK_TRY_ALLOC(items);
    for (size_t i = 0; i < count; i++)
        items[i] = kind->describe(writer, i);
    struct pk_disk_table table;
    pk_error *error = pk_disk_table_plan(&table, items, count, pk_sink_offset(out));
    if (!error)
        pk_disk_table_write(&table, kind->put, writer, out);
    writer->offsets[kind->chains] = table.chains_offset;
    writer->offsets[kind->buckets] = table.table_offset;
    pk_disk_table_release(&table);
    free(items);
    return error;
}

static pk_error *put_summary(struct pk_sink *out, const pk_profile *profile) {
    struct pk_heap_summary summary;
    PK_TRY(pk_heap_summarize(profile, &summary));
    uint64_t fields[] = {summary.contexts,      summary.cold_contexts, 0 /* hot contexts */,
                         summary.max_cold_size, summary.max_warm_size, 0 /* their largest size */};
    pk_put_u32(out, PK_COUNT_OF(fields));
    pk_put_u64s(out, fields, PK_COUNT_OF(fields));
    return NULL;
}

static pk_error *put_body(struct pk_sink *out, struct writer *writer) {
    const struct pk_heap *heap = writer->heap;
    unsigned version = writer->plan.version;
    if (version == 4)
        PK_TRY(put_summary(out, writer->profile));
    pk_put_u64(out, (uint64_t)__builtin_popcount(writer->plan.fields));
    for (uint32_t rest = writer->plan.fields; rest; rest &= rest - 1)
        pk_put_u64(out, (uint64_t)__builtin_ctz(rest));
    if (version > 2) {
        for (size_t i = 0; i < writer->frames.count; i++)
            put_frame(out, writer, i);
        writer->offsets[PK_HEAP_STACKS] = pk_sink_offset(out);
        for (size_t i = writer->elements.count; i; i--)
            pk_put_u32(out, writer->elements.items[i - 1]);
    }
    PK_TRY(put_table(out, writer, &record_table, heap->functions.count));
    if (version <= 2)
        PK_TRY(put_table(out, writer, &frame_table, writer->frames.count));
    if (version == 2)
        PK_TRY(put_table(out, writer, &stack_table, writer->stacks.count));
    if (version < 4 || !pk_heap_has_data(heap))
        return NULL;
    writer->offsets[PK_HEAP_DATA_ACCESSES] = pk_sink_offset(out);
    return pk_data_access_write(heap, out);
}

static pk_error *put_section(struct pk_sink *out, struct writer *writer) {
    PK_TRY(place_stacks(writer));
    if (writer->plan.version)
        pk_put_u64(out, writer->plan.version);
    size_t header = out->used;
    const enum pk_heap_part *parts = pk_heap_header_parts(writer->plan.version);
    for (size_t i = 0; parts[i]; i++)
        pk_put_u64(out, 0);
    PK_TRY(put_body(out, writer));
    for (size_t i = 0; !out->error && parts[i]; i++)
        pk_store_u64(out->data + header + i * sizeof(uint64_t), writer->offsets[parts[i]],
                     PK_LITTLE_ENDIAN);
    return NULL;
}

pk_error *pk_heap_section_write(const pk_profile *profile, const struct pk_writing *writing,
                                struct pk_sink *out) {
    if (!(profile->kinds & PK_HEAP) || !(writing->keeps & PK_USES_HEAP))
        return NULL;
    const struct pk_heap *heap = &profile->heap;
    size_t slots = heap->stacks.count + 1;
    uint32_t *tables = pk_allocate_zeroed(3 * slots + heap->frames.count, sizeof *tables);
    PK_TRY_ALLOC(tables);
    struct writer writer = {.profile = profile,
                            .heap = heap,
                            .plan = pk_heap_plan_section(profile, writing),
                            .stack_numbers = tables,
                            .after_frame = tables + slots,
                            .after_length = tables + 2 * slots,
                            .frame_numbers = tables + 3 * slots};
    pk_error *error = put_section(out, &writer);
    PK_ARRAY_FREE(&writer.frames);
    PK_ARRAY_FREE(&writer.stacks);
    PK_ARRAY_FREE(&writer.elements);
    PK_ARRAY_FREE(&writer.path);
    free(tables);
    return error;
}
