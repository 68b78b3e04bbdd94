/* The value sites of one run, with addresses turned into GUIDs. */
#include "formats/instr/raw/raw.h"
#include "formats/zero_tail.h"
#include "support/map.h"

/* Without value data, nothing else bounds the number of sites that records declare. */
enum { MOST_SITES_PER_BYTE = 4, AHEAD = 32 };

struct resolver {
    const struct pk_raw_plan *plan;
    const struct pk_raw_frame *frame;
    /* Usually the program only moved as a whole, and the plan's map serves with a slide. */
    const struct pk_address_index *map;
    uint64_t slide;
    struct pk_address_index own_map;
    struct pk_keyed *vtables; /* start address and record number, sorted */
};

static uint32_t record_at(const struct pk_address_index *map, uint64_t address) {
    return pk_map_find(&map->index, map->functions, sizeof *map->functions, address);
}

/* Where identical functions were folded into one address, the first record stands for it. */
bool pk_address_index_build(struct pk_address_index *map, const struct pk_raw_frame *frame) {
    size_t count = (size_t)frame->header[PK_RAW_RECORD_COUNT];
    struct pk_keyed *functions = map->functions = pk_allocate(count, sizeof *functions);
    if (!functions || !pk_index_reserve(&map->index, count))
        return false;
    for (size_t i = 0; i < count; i++)
        functions[i] = (struct pk_keyed){
            pk_raw_address_of(frame, i),
            pk_raw_get(&frame->layout, frame->records.data + i * frame->layout.record_size,
                       PK_RAW_NAME_GUID)};
    for (size_t i = 0; i < count; i++) {
        pk_index_prefetch(&map->index, functions[PK_MIN(i + AHEAD, count - 1)].key);
        if (functions[i].key && record_at(map, functions[i].key) == PK_NONE)
            pk_index_add(&map->index, functions[i].key, i);
    }
    return true;
}

void pk_address_index_release(struct pk_address_index *map) {
    free(map->functions);
    pk_index_release(&map->index);
}

static uint64_t vtable_field(const struct pk_raw_frame *frame, size_t record, unsigned field) {
    return pk_raw_get(&frame->layout,
                      frame->vtables.data + record * frame->layout.vtable_record_size, field);
}

static pk_error *prepare(struct resolver *resolver, struct pk_raw_shift shift) {
    const struct pk_raw_frame *frame = resolver->frame;
    resolver->map = &resolver->plan->functions;
    resolver->slide = shift.slide;
    if (shift.uneven) {
        PK_TRY_ALLOC(pk_address_index_build(&resolver->own_map, frame));
        resolver->map = &resolver->own_map;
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

/* A look-up is two cache misses, so each has two earlier steps that only start a fetch. */
static void resolve_calls(const struct resolver *resolver, struct pk_value *values, size_t count) {
    const struct pk_address_index *map = resolver->map;
    uint32_t likely[AHEAD] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t address = values[i].value - resolver->slide;
        uint32_t record = likely[i % AHEAD];
        if (i + (size_t)2 * AHEAD < count) {
            pk_index_prefetch(&map->index, values[i + (size_t)2 * AHEAD].value - resolver->slide);
            uint32_t next = pk_index_first(&map->index, values[i + AHEAD].value - resolver->slide);
            likely[i % AHEAD] = next == PK_NONE ? 0 : next;
            pk_prefetch(&map->functions[likely[i % AHEAD]]);
        }
        if (map->functions[record].key != address || !address)
            record = record_at(map, address);
        values[i].value = record == PK_NONE || !values[i].value ? 0 : map->functions[record].value;
    }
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

static void resolve(const struct resolver *resolver, enum pk_value_target target,
                    struct pk_value *values, size_t count) {
    if (target == PK_TARGET_FUNCTION)
        resolve_calls(resolver, values, count);
    for (size_t i = 0; target == PK_TARGET_VTABLE && i < count; i++)
        values[i].value = vtable_at(resolver, values[i].value);
}

static pk_error *take_blocks(const struct pk_raw_plan *plan, struct pk_cursor *in,
                             struct pk_raw_file *file) {
    enum { READ_AHEAD = 2048 };
    struct pk_value_buffer *buffers[PK_VALUE_KIND_COUNT];
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        buffers[kind] = &file->values[kind];
    for (size_t i = 0; i < plan->site_groups.count; i++) {
        const uint16_t *declared = plan->site_groups.items[i].site_counts;
        uint64_t offset = pk_cursor_offset(in);
        uint32_t site_counts[PK_VALUE_KIND_COUNT];
        if (pk_cursor_left(in) > (size_t)2 * READ_AHEAD)
            pk_prefetch_span((struct pk_span){in->at + READ_AHEAD, 192});
        PK_TRY(pk_value_data_read(in, buffers, site_counts));
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            if (site_counts[kind] != declared[kind])
                return pk_error_at_offset(
                    PK_ERROR_MALFORMED, offset, "the value data has %u %s sites, and its record %u",
                    (unsigned)site_counts[kind], pk_value_kinds[kind].name, declared[kind]);
    }
    return NULL;
}

/* Continuous mode and __llvm_profile_write_buffer write no value data, and a buffer is often dumped
 * with the zeros after the profile. Value data starts with its size, which is never 0. */
static bool lacks_value_data(struct pk_span rest) {
    size_t zeros = 0;
    while (zeros < rest.size && !rest.data[zeros])
        zeros++;
    /* A big-endian size starts with up to three zeros. */
    if (zeros && zeros < sizeof(uint32_t))
        return false;
    return zeros == rest.size || pk_raw_starts_frame(pk_span_from(rest, zeros));
}

pk_error *pk_raw_take_values(struct pk_raw_file *file, struct pk_raw_run *run, struct pk_cursor *in,
                             const struct pk_reading *reading) {
    const struct pk_raw_plan *plan = run->plan;
    if (!plan->site_total)
        return NULL;
    struct pk_span rest = {in->at, pk_cursor_left(in)};
    if (lacks_value_data(rest) &&
        plan->site_total <= run->frame.records.size * MOST_SITES_PER_BYTE) {
        pk_diagnose(&reading->options->listener,
                    PK_WARN(PK_FAULT_VALUE_DATA_MISSING, .file = reading->path),
                    "it has value sites and no values, as in continuous mode or a dumped buffer; "
                    "the counters are used");
        return NULL;
    }
    run->has_values = true;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        run->first_site[kind] = file->values[kind].lengths.count;
        run->first_value[kind] = file->values[kind].values.count;
    }
    PK_TRY(take_blocks(plan, in, file));
    /* Zeros in the last block pass for values, or for sites that have none. */
    PK_TRY(pk_check_zero_pages(reading->bytes, pk_cursor_offset(in) - sizeof(struct pk_value)));
    struct resolver resolver = {plan, &run->frame};
    pk_error *error = prepare(&resolver, run->shift);
    for (unsigned kind = 0; !error && kind < PK_VALUE_KIND_COUNT; kind++) {
        size_t first = run->first_value[kind], end = file->values[kind].values.count;
        if (first < end)
            resolve(&resolver, pk_value_kinds[kind].target, file->values[kind].values.items + first,
                    end - first);
    }
    pk_address_index_release(&resolver.own_map);
    free(resolver.vtables);
    return error;
}
