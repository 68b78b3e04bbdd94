/* Whether a plan serves another frame. Runs of one program differ only in addresses. */
#include "formats/instr/raw/raw.h"

enum { BLOCK_RECORDS = 16, WORD = sizeof(uint64_t) };

static const enum pk_raw_header_field sizes[] = {PK_RAW_RECORD_COUNT, PK_RAW_COUNTER_TOTAL,
                                                 PK_RAW_BITMAP_TOTAL, PK_RAW_UNIFORM_TOTAL,
                                                 PK_RAW_NAMES_SIZE,   PK_RAW_VTABLE_NAMES_SIZE};

uint64_t pk_raw_frame_signature(const struct pk_raw_frame *frame) {
    uint64_t signature = pk_mix(frame->flags, frame->layout.version);
    for (size_t i = 0; i < PK_COUNT_OF(sizes); i++)
        signature = pk_mix(signature, frame->header[sizes[i]]);
    return signature;
}

static bool same_outline(const struct pk_raw_frame *a, const struct pk_raw_frame *b) {
    for (size_t i = 0; i < PK_COUNT_OF(sizes); i++)
        if (a->header[sizes[i]] != b->header[sizes[i]])
            return false;
    return a->flags == b->flags && a->layout.version == b->layout.version &&
           a->layout.pointer_size == b->layout.pointer_size && a->layout.order == b->layout.order;
}

static uint64_t address_at(const struct pk_raw_frame *frame, size_t position) {
    return pk_raw_get(&frame->layout, frame->records.data + position, PK_RAW_FUNCTION_ADDRESS);
}

static uint64_t first_slide(const struct pk_raw_frame *model, const struct pk_raw_frame *frame) {
    for (size_t at = 0; at < frame->records.size; at += frame->layout.record_size)
        if (address_at(model, at))
            return address_at(frame, at) - address_at(model, at);
    return 0;
}

/* A function whose address is not recorded has 0 in every run. */
static bool all_slid(const struct pk_raw_frame *model, const struct pk_raw_frame *frame,
                     size_t start, size_t end, uint64_t slide) {
    const struct pk_raw_layout *layout = &frame->layout;
    uint64_t difference = 0;
    for (size_t at = start; at < end; at += layout->record_size) {
        uint64_t before = pk_raw_get(layout, model->records.data + at, PK_RAW_FUNCTION_ADDRESS);
        difference |= address_at(frame, at) ^ (before + (slide & -(uint64_t)(before != 0)));
    }
    return !difference;
}

/* With a `shift`, the addresses are compared in the same pass, while the records are in the cache.
 */
static bool same_records(const struct pk_raw_frame *model, const struct pk_raw_frame *frame,
                         bool with_counter_pointers, struct pk_raw_shift *shift) {
    const struct pk_raw_layout *layout = &frame->layout;
    char mask[BLOCK_RECORDS * PK_RAW_MAX_RECORD_SIZE];
    size_t block = BLOCK_RECORDS * layout->record_size;
    memset(mask, 0, layout->record_size);
    for (unsigned field = 0; field <= PK_RAW_BITMAP_SIZE; field++)
        if (field <= PK_RAW_HASH || field >= PK_RAW_COUNTER_COUNT ||
            (field == PK_RAW_COUNTER_POINTER && with_counter_pointers))
            pk_raw_set(layout, mask, field, UINT64_MAX);
    for (size_t filled = layout->record_size; filled < block; filled *= 2)
        memcpy(mask + filled, mask, filled);
    for (size_t start = 0; start < frame->records.size; start += block) {
        const char *ours = model->records.data + start, *theirs = frame->records.data + start;
        size_t size = PK_MIN(block, frame->records.size - start);
        uint64_t difference = 0;
        for (size_t i = 0; i < size; i += WORD)
            difference |=
                (pk_load_u64(ours + i, PK_HOST_ORDER) ^ pk_load_u64(theirs + i, PK_HOST_ORDER)) &
                pk_load_u64(mask + i, PK_HOST_ORDER);
        if (difference)
            return false;
        if (shift && !shift->uneven)
            shift->uneven = !all_slid(model, frame, start, start + size, shift->slide);
    }
    return true;
}

static bool same_counter_places(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame) {
    size_t width = pk_raw_counter_size(frame->flags),
           stamp = pk_raw_timestamp_counters(frame->flags);
    for (size_t i = 0; i < plan->slot_count; i++)
        if (pk_raw_section_offset(frame, plan->relative, i, PK_RAW_COUNTER_POINTER,
                                  PK_RAW_COUNTERS_DELTA) !=
            (plan->slots[i].first_counter - stamp) * width)
            return false;
    return true;
}

static bool same_bitmap_places(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame) {
    for (size_t i = 0; i < plan->slots_with_bitmaps.count; i++) {
        size_t slot = plan->slots_with_bitmaps.items[i];
        if (pk_raw_section_offset(frame, true, slot, PK_RAW_BITMAP_POINTER, PK_RAW_BITMAP_DELTA) !=
            plan->slots[slot].first_bitmap_byte)
            return false;
    }
    return true;
}

bool pk_raw_plan_matches(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame,
                         struct pk_raw_shift *shift) {
    const struct pk_raw_frame *model = &plan->model;
    if (!same_outline(model, frame))
        return false;
    if (plan->correlated)
        return pk_span_equal(model->binary_ids, frame->binary_ids);
    bool moved = model->header[PK_RAW_COUNTERS_DELTA] != frame->header[PK_RAW_COUNTERS_DELTA];
    bool has_calls = plan->functions.functions;
    struct pk_raw_shift found = {has_calls ? first_slide(model, frame) : 0};
    bool same = same_records(model, frame, !moved, has_calls ? &found : NULL) &&
                (!moved || same_counter_places(plan, frame)) && same_bitmap_places(plan, frame) &&
                pk_span_equal(model->names, frame->names) &&
                pk_span_equal(model->vtable_names, frame->vtable_names);
    if (same)
        *shift = found;
    return same;
}
