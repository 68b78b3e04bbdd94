/* The value sites of one run, with addresses turned into GUIDs. */
#include "formats/instr/raw.h"
#include "support/sort.h"

/* Without value data, nothing else bounds the number of sites that records declare. */
enum { MOST_SITES_PER_BYTE = 4 };

struct resolver {
    const struct pk_raw_plan *plan;
    const struct pk_raw_frame *frame;
    /* Usually the program only moved as a whole, and the plan's index serves with a slide. */
    const struct pk_raw_frame *indexed;
    const struct pk_id_index *index;
    uint64_t slide;
    struct pk_id_index own_index;
    struct pk_keyed *vtables; /* start address and record number, sorted */
};

static uint64_t address_of(const struct pk_raw_frame *frame, size_t record) {
    return pk_raw_get(&frame->layout, frame->records.data + record * frame->layout.record_size,
                      PK_RAW_FUNCTION_ADDRESS);
}

static uint32_t record_at(const struct pk_raw_frame *frame, const struct pk_id_index *index,
                          uint64_t address) {
    struct pk_probe probe = pk_index_probe(index, address);
    for (uint32_t id; (id = pk_index_next(index, &probe)) != PK_NONE;)
        if (address_of(frame, id) == address)
            return id;
    return PK_NONE;
}

/* Where identical functions were folded into one address, the first record stands for it. */
bool pk_raw_index_addresses(const struct pk_raw_frame *frame, struct pk_id_index *index) {
    size_t count = (size_t)frame->header[PK_RAW_RECORD_COUNT];
    bool sound = pk_index_reserve(index, count);
    for (size_t i = 0; sound && i < count; i++) {
        uint64_t address = address_of(frame, i);
        if (address && record_at(frame, index, address) == PK_NONE)
            sound = pk_index_add(index, address, i);
    }
    return sound;
}

static bool find_slide(const struct pk_raw_plan *plan, const struct pk_raw_frame *frame,
                       uint64_t *slide) {
    size_t first = 0;
    while (first < plan->slot_count && !address_of(&plan->model, first))
        first++;
    *slide =
        first < plan->slot_count ? address_of(frame, first) - address_of(&plan->model, first) : 0;
    bool uniform = true;
    for (size_t i = 0; i < plan->slot_count; i++) {
        uint64_t before = address_of(&plan->model, i);
        uniform &= address_of(frame, i) == (before ? before + *slide : 0);
    }
    return uniform;
}

static uint64_t vtable_field(const struct pk_raw_frame *frame, size_t record, unsigned field) {
    return pk_raw_get(&frame->layout,
                      frame->vtables.data + record * frame->layout.vtable_record_size, field);
}

static pk_error *prepare(struct resolver *resolver) {
    const struct pk_raw_frame *frame = resolver->frame;
    resolver->indexed = &resolver->plan->model;
    resolver->index = &resolver->plan->by_address;
    if (resolver->index->slots && !find_slide(resolver->plan, frame, &resolver->slide)) {
        PK_TRY_ALLOC(pk_raw_index_addresses(frame, &resolver->own_index));
        resolver->indexed = frame;
        resolver->index = &resolver->own_index;
        resolver->slide = 0;
    }
    size_t count = (size_t)frame->header[PK_RAW_VTABLE_COUNT];
    PK_TRY_ALLOC(resolver->vtables = pk_allocate(count, sizeof *resolver->vtables));
    /* Backwards, so that of equal addresses the search below finds the first record. */
    for (size_t i = 0; i < count; i++)
        resolver->vtables[count - 1 - i] =
            (struct pk_keyed){vtable_field(frame, i, PK_RAW_VTABLE_ADDRESS), i};
    PK_TRY_ALLOC(pk_sort_keyed(resolver->vtables, count));
    return NULL;
}

static uint64_t function_at(const struct resolver *resolver, uint64_t address) {
    uint32_t record = record_at(resolver->indexed, resolver->index, address - resolver->slide);
    return record == PK_NONE || !address ? 0 : resolver->plan->slots[record].guid;
}

static uint64_t vtable_at(const struct resolver *resolver, uint64_t address) {
    size_t low = 0, high = (size_t)resolver->frame->header[PK_RAW_VTABLE_COUNT];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (resolver->vtables[middle].key <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return 0;
    struct pk_keyed vtable = resolver->vtables[low - 1];
    if (address - vtable.key >=
        vtable_field(resolver->frame, (size_t)vtable.value, PK_RAW_VTABLE_SIZE))
        return 0;
    return vtable_field(resolver->frame, (size_t)vtable.value, PK_RAW_VTABLE_GUID);
}

static pk_error *take_block(const struct resolver *resolver, const struct pk_raw_slot *slot,
                            struct pk_cursor *in, struct pk_value_buffer *buffer) {
    uint64_t offset = pk_cursor_offset(in);
    size_t site = buffer->lengths.count, value = buffer->values.count;
    uint32_t site_counts[PK_VALUE_KIND_COUNT];
    PK_TRY(pk_value_data_read(in, buffer, site_counts));
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        if (site_counts[kind] != slot->site_counts[kind])
            return pk_error_at_offset(
                PK_ERROR_MALFORMED, offset, "the value data has %u %s sites, and its record %u",
                (unsigned)site_counts[kind], pk_value_kinds[kind].name, slot->site_counts[kind]);
        size_t end = value;
        for (size_t left = site_counts[kind]; left; left--)
            end += buffer->lengths.items[site++];
        enum pk_value_target target = pk_value_kinds[kind].target;
        for (; target != PK_TARGET_INTEGER && value < end; value++) {
            uint64_t *address = &buffer->values.items[value].value;
            *address = target == PK_TARGET_FUNCTION ? function_at(resolver, *address)
                                                    : vtable_at(resolver, *address);
        }
        value = end;
    }
    return NULL;
}

pk_error *pk_raw_take_values(struct pk_raw_file *file, struct pk_raw_run *run, struct pk_cursor *in,
                             const struct pk_reading *reading) {
    const struct pk_raw_plan *plan = run->plan;
    run->first_site = file->values.lengths.count;
    run->first_value = file->values.values.count;
    if (!plan->site_total)
        return NULL;
    struct pk_span rest = {in->at, pk_cursor_left(in)};
    if ((!rest.size || pk_raw_starts_frame(rest)) &&
        plan->site_total <= run->frame.records.size * MOST_SITES_PER_BYTE) {
        pk_report(&reading->options->listener, PK_WARN("value-data-missing", .file = reading->path),
                  "it has value sites and no values, as in continuous mode; the counters are used");
        return NULL;
    }
    run->has_values = true;
    struct resolver resolver = {plan, &run->frame};
    pk_error *error = prepare(&resolver);
    for (size_t i = 0; !error && i < plan->slots_with_sites.count; i++)
        error =
            take_block(&resolver, &plan->slots[plan->slots_with_sites.items[i]], in, &file->values);
    pk_index_release(&resolver.own_index);
    free(resolver.vtables);
    return error;
}
