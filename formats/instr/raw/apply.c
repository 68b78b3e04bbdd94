/* Adding a parsed run to a profile: its records if they are new, then whatever depends on order. */
#include "formats/instr/raw/raw.h"
#include "formats/instr/releases.h"
#include "support/os/parallel.h"

enum { AHEAD = 24, BATCH = 256, THREADS_FROM = 4096 };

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

struct binding {
    struct pk_raw_plan *plan;
    pk_profile *profile;
    const char *origin;
    const struct pk_raw_counts *counts;
};

/* Afterwards the slots hold the profile's ids of their names. */
static bool add_names(struct pk_raw_plan *plan, struct pk_names *names) {
    /* Where most of the text is names that the profile will keep, it need not be copied. */
    bool adopts =
        !names->entries.count && !names->adopted && plan->slot_count > plan->names.count / 2;
    if (adopts) {
        names->adopted = plan->name_text.data;
        plan->name_text = (struct pk_sink){0};
    }
    bool sound = pk_names_reserve(names, plan->slot_count) &&
                 pk_index_reserve(&names->by_guid, plan->slot_count);
    for (size_t start = 0; sound && start < plan->slot_count; start += BATCH) {
        struct pk_raw_slot *slots = plan->slots + start;
        size_t count = PK_MIN(plan->slot_count - start, BATCH);
        struct pk_name batch[BATCH];
        pk_name_id ids[BATCH];
        for (size_t i = 0; i < count; i++)
            batch[i] = plan->names.items[slots[i].name];
        sound = pk_names_add_unindexed(names, batch, count, adopts, ids);
        for (size_t i = 0; sound && i < count; i++)
            slots[i].name = ids[i];
    }
    pk_name_list_release(&plan->names);
    pk_sink_release(&plan->name_text);
    return sound;
}

/* The counts are added here, while the record is in the cache. */
static pk_error *add_records(const struct binding *binding) {
    struct pk_raw_plan *plan = binding->plan;
    struct pk_counters *counters = &binding->profile->counters;
    struct pk_record like = {.raw_version = (uint8_t)plan->model.layout.version,
                             .origin = binding->origin};
    PK_TRY_ALLOC(pk_counters_reserve(counters, plan->slot_count));
    for (size_t i = 0; i < plan->slot_count; i++) {
        struct pk_raw_slot *slot = &plan->slots[i];
        if (i + (size_t)3 * AHEAD < plan->slot_count) {
            pk_counters_prefetch_name(counters, slot[(size_t)3 * AHEAD].name);
            pk_counters_prefetch(counters, slot[(size_t)2 * AHEAD].name);
            pk_counters_prefetch_counts(counters, slot[AHEAD].name);
        }
        like.name = slot->name;
        like.data.hash = slot->hash;
        like.data.counter_count = slot->counter_count;
        like.data.bitmap_size = slot->bitmap_size;
        like.data.uniformity_size =
            plan->model.uniform.size ? (slot->counter_count - 1) / 8 + 1 : 0;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            like.data.site_counts[kind] = slot->site_counts[kind];
        slot->record = pk_counters_intern(binding->profile, &like);
        PK_TRY_ALLOC(slot->record != PK_NONE);
        pk_raw_counts_add(binding->counts, slot, &counters->records.items[slot->record]);
    }
    for (size_t i = 0; i < plan->site_groups.count; i++) {
        struct pk_raw_site_group *group = &plan->site_groups.items[i];
        const struct pk_raw_slot *slot = &plan->slots[group->slot];
        group->record = slot->record;
        group->sites = slot->is_alias ? NULL : counters->records.items[slot->record].data.sites;
    }
    return NULL;
}

static pk_error *finish_binding(void *arg, size_t task) {
    const struct binding *binding = arg;
    if (task == 0)
        return add_records(binding);
    PK_TRY_ALLOC(pk_names_index_texts(&binding->profile->names));
    return NULL;
}

static pk_error *bind(struct binding *binding, unsigned threads) {
    struct pk_raw_plan *plan = binding->plan;
    pk_profile *profile = binding->profile;
    struct pk_producer producer = pk_producer_of_raw(plan->model.layout.version);
    profile->kinds |= PK_COUNTERS;
    pk_counters_note_input(&profile->counters, plan->model.flags & PK_KNOWN_COUNTER_FLAGS,
                           &producer, plan->slot_count > 0);
    if (binding->origin)
        PK_TRY_ALLOC(binding->origin =
                         pk_arena_string(&profile->arena, pk_span_of(binding->origin)));
    PK_TRY_ALLOC(add_names(plan, &profile->names));
    PK_TRY(pk_parallel_tasks(profile->names.unindexed < THREADS_FROM ? 1 : threads, 2,
                             finish_binding, binding));
    PK_TRY(pk_vtable_names_add(profile, pk_sink_bytes(&plan->vtable_name_text)));
    plan->bound = true;
    pk_sink_release(&plan->vtable_name_text);
    return NULL;
}

/* Counters of another width or byte order go through sums of their own. */
static pk_error *add_counts(const struct pk_raw_run *run, pk_profile *profile, const char *origin,
                            uint64_t weight) {
    const struct pk_raw_frame *frame = &run->frame;
    struct pk_raw_counts counts = {frame->counters.data, (const uint8_t *)frame->bitmaps.data,
                                   weight};
    struct pk_raw_sums *sums = NULL;
    if ((frame->flags & PK_BYTE_COVERAGE) || frame->layout.order != PK_HOST_ORDER) {
        PK_TRY_ALLOC(sums = pk_raw_sums_new(run->plan));
        pk_raw_sums_add(sums, frame, 1);
        counts = pk_raw_counts_of(sums, weight);
    }
    pk_error *error = NULL;
    if (run->plan->bound)
        pk_raw_counts_scatter(&counts, run->plan, profile);
    else
        error = bind(&(struct binding){run->plan, profile, origin, &counts}, run->plan->threads);
    free(sums);
    return error;
}

static size_t site_total(const struct pk_raw_site_group *group) {
    size_t total = 0;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        total += group->site_counts[kind];
    return total;
}

static pk_error *add_values(struct pk_value_buffer *buffer, const struct pk_raw_run *run,
                            pk_profile *profile, uint64_t weight) {
    struct pk_raw_plan *plan = run->plan;
    const struct pk_raw_site_group *groups = plan->site_groups.items;
    struct pk_record *records = profile->counters.records.items;
    const uint32_t *length = buffer->lengths.items + run->first_site;
    size_t next_value = run->first_value;
    for (size_t i = 0, last = plan->site_groups.count - 1; i <= last; i++) {
        const struct pk_raw_site_group *group = &groups[i],
                                       *soon = &groups[PK_MIN(i + AHEAD, last)];
        pk_prefetch(groups[PK_MIN(i + (size_t)2 * AHEAD, last)].sites);
        if (!plan->added_values)
            pk_prefetch(&records[soon->record].seen);
        else if (soon->sites)
            pk_prefetch(soon->sites->values);
        struct pk_record *record = &records[group->record];
        for (size_t site = 0, sites = site_total(group); site < sites; site++) {
            size_t count = *length++;
            struct pk_value *values = count ? &buffer->values.items[next_value] : NULL;
            next_value += count;
            /* Adding no values still puts a site in order. */
            if (group->sites && (count || group->sites[site].count))
                PK_TRY_ALLOC((plan->added_values ? pk_site_merge : pk_site_add)(
                    profile, record, &group->sites[site], values, count, weight));
        }
        if (!plan->added_values)
            record->seen = true;
    }
    plan->added_values = true;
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
                           const struct pk_merge_step *step, bool sums_later) {
    const struct pk_raw_frame *frame = &run->frame;
    if (!sums_later)
        PK_TRY(add_counts(run, profile, origin, step->weight));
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
