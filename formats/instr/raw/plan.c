/* Turning the records of a frame into slots whose counters are known to lie within it. */
#include "formats/instr/raw/raw.h"
#include "support/os/parallel.h"

#include <inttypes.h>

/* Records may share counters, but not so often that a small file asks for much memory. */
enum { MOST_SHARING = 8, FREE_SHARED_COUNTERS = 4096 };
enum { THREADS_FROM = 8192 };

static uint64_t offset_of_record(const struct pk_raw_frame *frame, size_t record) {
    return (uint64_t)(frame->records.data - frame->origin) + record * frame->layout.record_size;
}

static bool lies_within(uint64_t offset, uint64_t size, struct pk_span section) {
    return offset <= section.size && size <= section.size - offset;
}

static void decode_slots(struct pk_raw_plan *plan) {
    const struct pk_raw_frame *frame = &plan->model;
    const struct pk_raw_layout *layout = &frame->layout;
    for (size_t i = 0; i < plan->slot_count; i++) {
        const char *record = frame->records.data + i * layout->record_size;
        struct pk_raw_slot *slot = &plan->slots[i];
        *slot = (struct pk_raw_slot){
            .guid = pk_raw_get(layout, record, PK_RAW_NAME_GUID),
            .hash = pk_raw_get(layout, record, PK_RAW_HASH),
            .first_counter = pk_raw_section_offset(frame, plan->relative, i, PK_RAW_COUNTER_POINTER,
                                                   PK_RAW_COUNTERS_DELTA),
            .first_bitmap_byte =
                pk_raw_section_offset(frame, true, i, PK_RAW_BITMAP_POINTER, PK_RAW_BITMAP_DELTA),
            .counter_count = (uint32_t)pk_raw_get(layout, record, PK_RAW_COUNTER_COUNT),
            .bitmap_size = (uint32_t)pk_raw_get(layout, record, PK_RAW_BITMAP_SIZE)};
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            slot->site_counts[kind] =
                (uint16_t)pk_raw_get(layout, record, PK_RAW_SITE_COUNTS + kind);
    }
}

/* This runs while `first_counter` is still a byte offset. */
static bool counters_fit(const struct pk_raw_plan *plan, const struct pk_raw_slot *slot) {
    size_t width = pk_raw_counter_size(plan->model.flags);
    struct pk_span counters = {NULL, plan->model.counters.size - (plan->skew ? width : 0)};
    return (slot->first_counter & (width - 1)) == 0 &&
           lies_within(slot->first_counter, (uint64_t)slot->counter_count * width, counters);
}

static bool all_counters_fit(const struct pk_raw_plan *plan) {
    for (size_t i = 0; i < plan->slot_count; i++)
        if (!counters_fit(plan, &plan->slots[i]))
            return false;
    return true;
}

/* Between LLVM 13 and 14, development builds wrote relative pointers under the old version. */
static void decode_either_way(struct pk_raw_plan *plan) {
    unsigned version = plan->model.layout.version;
    plan->relative = version >= PK_RAW_RELATIVE_SINCE;
    decode_slots(plan);
    for (int attempt = 0; attempt < 2 && version >= PK_RAW_BINARY_IDS_SINCE &&
                          version < PK_RAW_RELATIVE_SINCE && !all_counters_fit(plan);
         attempt++) {
        plan->relative = !plan->relative;
        decode_slots(plan);
    }
}

/* Why `count` items of `width` bytes, from byte `first` of their section on, do not fit. */
static pk_error *misplaced(uint64_t offset, const char *kind, const char *items, uint64_t first,
                           uint32_t count, size_t width, size_t section_size) {
    if ((int64_t)first < 0)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset, "%s offset %" PRId64 " is negative",
                                  kind, (int64_t)first);
    if (first > section_size)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                  "%s offset %" PRIu64
                                  " is greater than the maximum %s offset %" PRId64,
                                  kind, first, kind, (int64_t)section_size - 1);
    uint64_t room = (section_size - first) / width;
    if (count > room)
        return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                  "number of %s %" PRIu32
                                  " is greater than the maximum number of %s %" PRIu64,
                                  items, count, items, room);
    return pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                              "%s offset %" PRIu64 " is not a multiple of %zu", kind, first, width);
}

static pk_error *check_slot(const struct pk_raw_plan *plan, size_t i) {
    const struct pk_raw_frame *frame = &plan->model;
    const struct pk_raw_slot *slot = &plan->slots[i];
    uint64_t offset = plan->correlated ? frame->offset : offset_of_record(frame, i);
    /* No name has the GUID 0. In a file that ends in zeros, the names would be lost too. */
    if (!slot->guid && !plan->correlated && frame->names.size && frame->names.data[0])
        return pk_error_with_fault(
            pk_error_advise(pk_error_at_offset(PK_ERROR_MALFORMED, offset,
                                               "there is zero padding among the function records"),
                            "some linkers, such as GNU ld for MinGW, pad that section, and the "
                            "profile runtime writes it as it is; link with lld"),
            PK_FAULT_PADDED_RECORDS);
    if (slot->counter_count <= pk_raw_timestamp_counters(frame->flags))
        return pk_error_advise(
            pk_error_at_offset(PK_ERROR_MALFORMED, offset, "number of counters is zero"),
            "the file is damaged, or the program mixes objects of different clang releases");
    if (!counters_fit(plan, slot))
        return misplaced(offset, "counter", "counters", slot->first_counter, slot->counter_count,
                         pk_raw_counter_size(frame->flags), frame->counters.size);
    if (slot->bitmap_size &&
        !lies_within(slot->first_bitmap_byte, slot->bitmap_size, frame->bitmaps))
        return misplaced(offset, "bitmap", "bitmap bytes", slot->first_bitmap_byte,
                         slot->bitmap_size, 1, frame->bitmaps.size);
    return NULL;
}

static pk_error *finish_slots(struct pk_raw_plan *plan, bool *in_order) {
    unsigned flags = plan->model.flags, shift = (flags & PK_BYTE_COVERAGE) ? 0 : 3;
    size_t stamp = pk_raw_timestamp_counters(flags);
    uint64_t end = 0;
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        PK_TRY(check_slot(plan, i));
        struct pk_raw_slot *slot = &plan->slots[i];
        slot->first_counter = (slot->first_counter >> shift) + stamp;
        slot->counter_count -= (uint32_t)stamp;
        *in_order = *in_order && slot->first_counter >= end;
        end = slot->first_counter + slot->counter_count;
        uint64_t sites = 0;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            sites += slot->site_counts[kind];
        plan->site_total += sites;
        if (sites) {
            struct pk_raw_site_group group = {.slot = i};
            memcpy(group.site_counts, slot->site_counts, sizeof group.site_counts);
            PK_TRY_ALLOC(PK_ARRAY_PUSH(&plan->site_groups, group));
        }
        PK_TRY_ALLOC(!slot->bitmap_size || PK_ARRAY_PUSH(&plan->slots_with_bitmaps, i));
    }
    return NULL;
}

/* A weak function defined in two objects leaves two records on the same counters. */
static bool mark_aliases(struct pk_raw_plan *plan) {
    struct pk_id_index seen = {0};
    bool sound = pk_index_reserve(&seen, plan->slot_count);
    for (size_t i = 0; sound && i < plan->slot_count; i++) {
        struct pk_raw_slot *slot = &plan->slots[i];
        uint64_t key = pk_mix(pk_mix(pk_mix(slot->guid, slot->hash), slot->first_counter),
                              slot->counter_count);
        PK_EACH_CANDIDATE (id, &seen, key) {
            const struct pk_raw_slot *other = &plan->slots[id];
            slot->is_alias |= other->guid == slot->guid && other->hash == slot->hash &&
                              other->first_counter == slot->first_counter &&
                              other->counter_count == slot->counter_count;
        }
        sound = slot->is_alias || pk_index_add(&seen, key, i);
    }
    pk_index_release(&seen);
    return sound;
}

static pk_error *check_sharing(const struct pk_raw_plan *plan) {
    uint64_t used = 0;
    for (size_t i = 0; i < plan->slot_count; i++)
        used += (uint64_t)plan->slots[i].counter_count + plan->slots[i].bitmap_size;
    uint64_t stored = plan->model.header[PK_RAW_COUNTER_TOTAL] + plan->model.bitmaps.size;
    if (used <= stored * MOST_SHARING + FREE_SHARED_COUNTERS)
        return NULL;
    return pk_error_at_offset(PK_ERROR_MALFORMED, plan->model.offset,
                              "the records claim %" PRIu64 " counters, and the file has %" PRIu64,
                              used, stored);
}

static bool has_call_sites(const struct pk_raw_frame *frame) {
    for (size_t at = 0; at < frame->records.size; at += frame->layout.record_size)
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            if (pk_value_kinds[kind].target == PK_TARGET_FUNCTION &&
                pk_raw_get(&frame->layout, frame->records.data + at, PK_RAW_SITE_COUNTS + kind))
                return true;
    return false;
}

static pk_error *index_addresses(struct pk_raw_plan *plan) {
    PK_TRY_ALLOC(!has_call_sites(&plan->model) ||
                 pk_address_index_build(&plan->functions, &plan->model));
    return NULL;
}

/* The copy no longer points into the file, and its other sections only have sizes. */
static pk_error *copy_model(struct pk_raw_plan *plan, struct pk_raw_frame *copy) {
    *copy = plan->model;
    struct pk_span *const kept[] = {&copy->names, &copy->vtable_names, &copy->binary_ids};
    size_t total = 0;
    for (size_t i = 0; i < PK_COUNT_OF(kept); i++)
        total += kept[i]->size;
    char *to = plan->copies = pk_allocate(total, 1);
    PK_TRY_ALLOC(to);
    for (size_t i = 0; i < PK_COUNT_OF(kept); to += kept[i++]->size)
        kept[i]->data = memcpy(to, kept[i]->data, kept[i]->size);
    copy->origin = copy->counters.data = copy->bitmaps.data = NULL;
    copy->records.data = copy->uniform.data = copy->vtables.data = NULL;
    return NULL;
}

static pk_error *make_slots(struct pk_raw_plan *plan) {
    if (!plan->correlated)
        decode_either_way(plan);
    bool in_order = true;
    PK_TRY(finish_slots(plan, &in_order));
    PK_TRY(check_sharing(plan));
    PK_TRY_ALLOC(in_order || mark_aliases(plan));
    return NULL;
}

/* The steps of planning that come before the names, and do not depend on each other. */
enum { MAKE_SLOTS, INDEX_ADDRESSES, COPY_MODEL, FIRST_STEPS };

struct first_steps {
    struct pk_raw_plan *plan;
    bool reusable;
    struct pk_raw_frame copy;
};

static pk_error *take_step(void *arg, size_t step) {
    struct first_steps *steps = arg;
    struct pk_raw_plan *plan = steps->plan;
    if (step == COPY_MODEL)
        return steps->reusable ? copy_model(plan, &steps->copy) : NULL;
    /* The front end seldom profiles values, and its slots will show that without another pass. */
    bool expects_sites = plan->model.flags & PK_IR_LEVEL;
    if (step == INDEX_ADDRESSES)
        return expects_sites ? index_addresses(plan) : NULL;
    PK_TRY(make_slots(plan));
    return !expects_sites && plan->site_total ? index_addresses(plan) : NULL;
}

static pk_error *build(struct pk_raw_plan *plan, const struct pk_read_options *options,
                       struct pk_raw_planning *planning, bool reusable) {
    const struct pk_raw_frame *frame = &plan->model;
    plan->correlated =
        !frame->records.size && (frame->counters.size || (frame->flags & PK_FLAG_DEBUG_INFO));
    if (plan->correlated) {
        PK_TRY(pk_raw_plan_correlate(plan, options, planning));
    } else {
        plan->slot_count = (size_t)frame->header[PK_RAW_RECORD_COUNT];
        plan->slots = pk_allocate(plan->slot_count, sizeof *plan->slots);
        PK_TRY_ALLOC(plan->slots && plan->slot_count < PK_NONE);
    }
    struct first_steps steps = {plan, reusable};
    PK_TRY(pk_parallel_tasks(plan->slot_count < THREADS_FROM ? 1 : plan->threads, FIRST_STEPS,
                             take_step, &steps));
    if (!plan->correlated) {
        PK_TRY(pk_name_list_read(&plan->names, pk_raw_section(frame, frame->names),
                                 plan->slot_count, plan->threads, &plan->name_text));
        PK_TRY(pk_raw_plan_resolve_names(plan));
    }
    struct pk_cursor vtable_names = pk_raw_section(frame, frame->vtable_names);
    PK_TRY(pk_name_chunks_read(&vtable_names, &plan->vtable_name_text));
    if (reusable)
        plan->model = steps.copy;
    return NULL;
}

pk_error *pk_raw_plan_new(const struct pk_raw_frame *frame, const struct pk_read_options *options,
                          struct pk_raw_planning *planning, bool reusable,
                          struct pk_raw_plan **out) {
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    (*out)->model = *frame;
    (*out)->threads = options->threads;
    (*out)->names.cache = &planning->chunks;
    pk_error *error = build(*out, options, planning, reusable);
    if (error) {
        pk_raw_plan_free(*out);
        *out = NULL;
    }
    return error;
}

void pk_raw_planning_release(struct pk_raw_planning *planning) {
    pk_chunk_cache_release(&planning->chunks);
    PK_ARRAY_FREE(&planning->programs);
    pk_arena_release(&planning->arena);
    pthread_mutex_destroy(&planning->lock);
}

size_t pk_raw_plan_footprint(const struct pk_raw_plan *plan) {
    return sizeof *plan + plan->model.names.size + plan->slot_count * sizeof *plan->slots +
           (size_t)plan->site_total * sizeof(struct pk_raw_site) +
           plan->functions.index.mask * sizeof(struct pk_keyed);
}

void pk_raw_plan_free(struct pk_raw_plan *plan) {
    if (!plan)
        return;
    free(plan->copies);
    free(plan->slots);
    pk_name_list_release(&plan->names);
    PK_ARRAY_FREE(&plan->site_groups);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        PK_ARRAY_FREE(&plan->sites[kind]);
    PK_ARRAY_FREE(&plan->slots_with_bitmaps);
    pk_address_index_release(&plan->functions);
    pk_sink_release(&plan->name_text);
    pk_sink_release(&plan->vtable_name_text);
    free(plan);
}
