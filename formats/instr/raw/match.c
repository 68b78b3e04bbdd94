/* Whether a plan serves another frame. Runs of one program differ only in addresses. */
#include "formats/instr/raw/raw.h"

enum { BLOCK_RECORDS = 64, READ_AHEAD = 4096 };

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

static uint64_t first_slide(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame) {
    for (size_t i = 0; i < plan->slot_count; i++)
        if (plan->functions.functions[i].key)
            return pk_raw_address_of(frame, i) - plan->functions.functions[i].key;
    return 0;
}

/* A function whose address is not recorded has 0 in every run. */
static bool all_slid(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame, size_t begin,
                     size_t end, uint64_t slide) {
    uint64_t difference = 0;
    for (size_t i = begin; i < end; i++) {
        uint64_t before = plan->functions.functions[i].key;
        difference |= pk_raw_address_of(frame, i) ^ (before + (slide & -(uint64_t)(before != 0)));
    }
    return !difference;
}

/* Whether planning these records again would give the same slots. This is much of the work on a run
 * of a known program, so it loads each field by its known size, and `order` is a constant. A field
 * that the version lacks is masked out. */
static inline __attribute__((always_inline)) bool same_slots_in(enum pk_byte_order order,
                                                                const struct pk_raw_plan *plan,
                                                                const struct pk_raw_frame *frame,
                                                                size_t begin, size_t end) {
    const struct pk_raw_layout *layout = &frame->layout;
    size_t width = pk_raw_counter_size(frame->flags),
           stamp = pk_raw_timestamp_counters(frame->flags);
    uint64_t difference = 0, misplacement = 0, step = plan->relative ? layout->record_size : 0;
    uint64_t base = frame->header[PK_RAW_COUNTERS_DELTA] - stamp * width - begin * step;
    uint32_t bitmaps = 0, sites[PK_VALUE_KIND_COUNT] = {0};
    for (size_t i = begin; i < end; i++, base -= step) {
        const char *record = frame->records.data + i * layout->record_size;
        const char *pointer = record + layout->fields[PK_RAW_COUNTER_POINTER].offset;
        const char *count = record + layout->fields[PK_RAW_COUNTER_COUNT].offset;
        const struct pk_raw_slot *slot = &plan->slots[i];
        pk_prefetch(record + PK_MIN(READ_AHEAD, frame->records.size - i * layout->record_size));
        difference |= (pk_load_u64(record, order) ^ slot->guid) |
                      (pk_load_u64(record + sizeof slot->guid, order) ^ slot->hash) |
                      (pk_load_u32(count, order) ^ (slot->counter_count + stamp));
        misplacement |= (layout->pointer_size == 4 ? pk_load_u32(pointer, order)
                                                   : pk_load_u64(pointer, order)) -
                        (base + slot->first_counter * width);
        bitmaps |= pk_load_u32(record + layout->fields[PK_RAW_BITMAP_SIZE].offset, order) ^
                   slot->bitmap_size;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            sites[kind] |=
                pk_load_u16(record + layout->fields[PK_RAW_SITE_COUNTS + kind].offset, order) ^
                slot->site_counts[kind];
    }
    difference |= layout->fields[PK_RAW_BITMAP_SIZE].size ? bitmaps : 0;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        difference |= kind < layout->value_kinds ? sites[kind] : 0;
    return !difference && !(layout->pointer_size == 4 ? (uint32_t)misplacement : misplacement);
}

/* With a `shift`, the addresses are compared in the same pass, while the records are in the cache.
 */
static bool same_slots(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame,
                       struct pk_raw_shift *shift) {
    for (size_t begin = 0; begin < plan->slot_count; begin += BLOCK_RECORDS) {
        size_t end = PK_MIN(begin + BLOCK_RECORDS, plan->slot_count);
        if (frame->layout.order == PK_LITTLE_ENDIAN
                ? !same_slots_in(PK_LITTLE_ENDIAN, plan, frame, begin, end)
                : !same_slots_in(PK_BIG_ENDIAN, plan, frame, begin, end))
            return false;
        if (shift && !shift->uneven)
            shift->uneven = !all_slid(plan, frame, begin, end, shift->slide);
    }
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
    bool has_calls = plan->functions.functions;
    struct pk_raw_shift found = {has_calls ? first_slide(plan, frame) : 0};
    bool same = same_slots(plan, frame, has_calls ? &found : NULL) &&
                same_bitmap_places(plan, frame) && pk_span_equal(model->names, frame->names) &&
                pk_span_equal(model->vtable_names, frame->vtable_names);
    if (same)
        *shift = found;
    return same;
}
