/* Adding a parsed run to a profile: its records if they are new, then whatever depends on order. */
#include "formats/instr/raw/raw.h"
#include "formats/instr/releases.h"

enum { AHEAD = 12 };

pk_error *pk_raw_file_check(const struct pk_raw_file *file, const pk_profile *profile,
                            const struct pk_merge_step *step) {
    PK_TRY(pk_profile_check_kinds(profile, PK_COUNTERS, NULL));
    for (size_t i = 0; i < file->runs.count; i++) {
        const struct pk_raw_plan *plan = file->runs.items[i].plan;
        if (plan->bound || !plan->slot_count)
            continue;
        struct pk_producer producer = pk_producer_of_raw(plan->model.layout.version);
        PK_TRY(pk_counters_check_input(profile, plan->model.flags, &producer, step));
    }
    return NULL;
}

static pk_error *bind_slots(struct pk_raw_plan *plan, pk_profile *profile, const char *origin,
                            pk_name_id *names) {
    struct pk_record like = {.raw_version = (uint8_t)plan->model.layout.version, .origin = origin};
    PK_TRY_ALLOC(names &&
                 pk_names_add_all(&profile->names, plan->slot_names, plan->slot_count,
                                  plan->slot_count, names) &&
                 pk_counters_reserve(&profile->counters, plan->slot_count));
    for (size_t i = 0; i < plan->slot_count; i++) {
        struct pk_raw_slot *slot = &plan->slots[i];
        if (i + (size_t)2 * AHEAD < plan->slot_count) {
            pk_counters_prefetch(&profile->counters, names[i + (size_t)2 * AHEAD]);
            pk_counters_prefetch_counts(&profile->counters, names[i + AHEAD]);
        }
        like.name = names[i];
        like.data.hash = slot->hash;
        like.data.counter_count = slot->counter_count;
        like.data.bitmap_size = slot->bitmap_size;
        like.data.uniformity_size =
            plan->model.uniform.size ? (slot->counter_count - 1) / 8 + 1 : 0;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            like.data.site_counts[kind] = slot->site_counts[kind];
        slot->record = pk_counters_intern(profile, &like);
        PK_TRY_ALLOC(slot->record != PK_NONE);
    }
    return NULL;
}

static pk_error *bind(struct pk_raw_plan *plan, pk_profile *profile, const char *origin) {
    struct pk_producer producer = pk_producer_of_raw(plan->model.layout.version);
    profile->kinds |= PK_COUNTERS;
    pk_counters_note_input(&profile->counters, plan->model.flags & PK_KNOWN_COUNTER_FLAGS,
                           &producer, plan->slot_count > 0);
    if (origin)
        PK_TRY_ALLOC(origin = pk_arena_string(&profile->arena, pk_span_of(origin)));
    pk_name_id *names = pk_allocate(plan->slot_count, sizeof *names);
    pk_error *error = bind_slots(plan, profile, origin, names);
    free(names);
    PK_TRY(error);
    PK_TRY(pk_vtable_names_add(profile, pk_sink_bytes(&plan->vtable_name_text)));
    plan->bound = true;
    free(plan->slot_names);
    plan->slot_names = NULL;
    pk_sink_release(&plan->name_text);
    pk_sink_release(&plan->vtable_name_text);
    return NULL;
}

/* Slot, record, sites and values each point to the next, so each is fetched a step earlier. */
static void prefetch_sites(const struct pk_raw_plan *plan, const struct pk_record *records,
                           size_t now) {
    if (now + (size_t)4 * AHEAD >= plan->slots_with_sites.count)
        return;
    const uint32_t *slots = plan->slots_with_sites.items + now;
    pk_prefetch(&plan->slots[slots[(size_t)4 * AHEAD]].record);
    pk_record_prefetch(&records[plan->slots[slots[(size_t)3 * AHEAD]].record]);
    pk_prefetch(records[plan->slots[slots[(size_t)2 * AHEAD]].record].data.sites);
    const struct pk_record_data *soon = &records[plan->slots[slots[AHEAD]].record].data;
    for (size_t site = 0, sites = PK_MIN(pk_site_total(soon), AHEAD); site < sites; site++)
        pk_prefetch(soon->sites[site].values);
}

static pk_error *add_values(struct pk_value_buffer *buffer, const struct pk_raw_run *run,
                            pk_profile *profile, uint64_t weight) {
    const struct pk_raw_plan *plan = run->plan;
    size_t next_site = run->first_site, next_value = run->first_value;
    for (size_t i = 0; i < plan->slots_with_sites.count; i++) {
        prefetch_sites(plan, profile->counters.records.items, i);
        const struct pk_raw_slot *slot = &plan->slots[plan->slots_with_sites.items[i]];
        struct pk_record *record = &profile->counters.records.items[slot->record];
        for (size_t site = 0, sites = pk_site_total(&record->data); site < sites; site++) {
            size_t count = buffer->lengths.items[next_site++];
            struct pk_value *values = count ? &buffer->values.items[next_value] : NULL;
            next_value += count;
            PK_TRY_ALLOC(slot->is_alias ||
                         pk_site_add(profile, record, site, values, count, weight));
        }
        record->seen = true;
    }
    return NULL;
}

/* A block is uniform if nine in ten of its executions had every lane of the GPU's wave active. */
static void add_uniformity(const struct pk_raw_run *run, pk_profile *profile) {
    const struct pk_raw_frame *frame = &run->frame;
    for (size_t i = 0; i < run->plan->slot_count; i++) {
        const struct pk_raw_slot *slot = &run->plan->slots[i];
        struct pk_cursor counts = pk_raw_section(frame, frame->counters);
        struct pk_cursor uniform = pk_raw_section(frame, frame->uniform);
        pk_take_array(&counts, slot->first_counter, sizeof(uint64_t));
        pk_take_bytes(&uniform, pk_raw_section_offset(frame, true, i, PK_RAW_UNIFORM_POINTER,
                                                      PK_RAW_UNIFORM_DELTA));
        uint8_t *bits = profile->counters.records.items[slot->record].data.uniformity;
        for (size_t j = 0; j < slot->counter_count; j++) {
            uint64_t count = pk_take_u64(&counts);
            if (pk_take_u64(&uniform) < count - count / 10)
                bits[j / 8] &= (uint8_t) ~(1U << j % 8);
        }
    }
}

pk_error *pk_raw_run_apply(struct pk_raw_file *file, const struct pk_raw_run *run,
                           pk_profile *profile, const char *origin,
                           const struct pk_merge_step *step) {
    const struct pk_raw_frame *frame = &run->frame;
    if (!run->plan->bound)
        PK_TRY(bind(run->plan, profile, origin));
    if (run->has_values)
        PK_TRY(add_values(&file->values, run, profile, step->weight));
    if (frame->uniform.size)
        add_uniformity(run, profile);
    if (run->traced) {
        struct pk_trace trace = {step->weight, &file->traced.items[run->first_traced], run->traced};
        PK_TRY(pk_counters_offer_trace(&profile->counters, &trace, step));
    }
    return pk_binary_ids_read(pk_raw_section(frame, frame->binary_ids),
                              frame->layout.version >= PK_RAW_RELATIVE_SINCE, profile);
}
