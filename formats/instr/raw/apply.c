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
    bool guesses_names; /* each slot is taken to have a new name, whose id is the slot's number */
};

/* Afterwards the slots hold the profile's ids of their names. */
static bool add_names(struct pk_raw_plan *plan, struct pk_names *names) {
    /* Where most of the text is names that the profile will keep, it need not be copied. */
    bool adopts = !names->entries.count && !names->adopted && !plan->names.borrows_texts &&
                  plan->slot_count > plan->names.count / 2;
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

/* The counts are added here, while the records are in the cache. */
static pk_error *add_records(const struct binding *binding) {
    struct pk_raw_plan *plan = binding->plan;
    struct pk_counters *counters = &binding->profile->counters;
    struct pk_record like = {.raw_version = (uint8_t)plan->model.layout.version,
                             .origin = binding->origin};
    PK_TRY_ALLOC(pk_counters_reserve(counters, plan->slot_count));
    for (size_t i = 0; i < plan->slot_count; i++) {
        struct pk_raw_slot *slot = &plan->slots[i];
        if (!binding->guesses_names && i + (size_t)2 * AHEAD < plan->slot_count) {
            pk_counters_prefetch_name(counters, slot[(size_t)2 * AHEAD].name);
            pk_counters_prefetch(counters, slot[AHEAD].name);
        }
        like.name = binding->guesses_names ? (pk_name_id)i : slot->name;
        like.data.hash = slot->hash;
        like.data.counter_count = slot->counter_count;
        like.data.bitmap_size = slot->bitmap_size;
        like.data.uniformity_size =
            plan->model.uniform.size ? (slot->counter_count - 1) / 8 + 1 : 0;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            like.data.site_counts[kind] = slot->site_counts[kind];
        slot->record = pk_counters_intern(binding->profile, &like);
        PK_TRY_ALLOC(slot->record != PK_NONE);
        if ((i + 1) % BATCH == 0 || i + 1 == plan->slot_count)
            pk_raw_counts_scatter(binding->counts, plan, i - i % BATCH, i + 1, binding->profile);
    }
    return NULL;
}

static pk_error *fill_half(void *arg, size_t half) {
    const struct binding *binding = arg;
    if (half == 0)
        return add_records(binding);
    /* A copy, since the other thread writes beside the table. */
    struct pk_names names = binding->profile->names;
    bool sound = (!binding->guesses_names || add_names(binding->plan, &names)) &&
                 pk_names_index_texts(&names);
    binding->profile->names = names;
    return sound ? NULL : pk_error_no_memory();
}

/* In an empty profile the records need not wait for the names, unless a name turns out to repeat.
 */
static pk_error *fill(struct binding *binding) {
    struct pk_raw_plan *plan = binding->plan;
    pk_profile *profile = binding->profile;
    binding->guesses_names = !profile->names.entries.count && plan->slot_count >= THREADS_FROM &&
                             pk_thread_count(plan->threads) > 1;
    PK_TRY_ALLOC(binding->guesses_names || add_names(plan, &profile->names));
    bool is_large = binding->guesses_names || profile->names.unindexed >= THREADS_FROM;
    PK_TRY(pk_parallel_tasks(is_large ? plan->threads : 1, 2, fill_half, binding));
    plan->has_distinct_records =
        binding->guesses_names && profile->names.entries.count == plan->slot_count;
    if (!binding->guesses_names || plan->has_distinct_records)
        return NULL;
    binding->guesses_names = false;
    pk_counters_forget_records(&profile->counters);
    return add_records(binding);
}

static pk_error *bind(struct binding *binding) {
    struct pk_raw_plan *plan = binding->plan;
    pk_profile *profile = binding->profile;
    struct pk_producer producer = pk_producer_of_raw(plan->model.layout.version);
    profile->kinds |= PK_COUNTERS;
    pk_counters_note_input(&profile->counters, plan->model.flags & PK_KNOWN_COUNTER_FLAGS,
                           &producer, plan->slot_count > 0);
    if (binding->origin)
        PK_TRY_ALLOC(binding->origin =
                         pk_arena_string(&profile->arena, pk_span_of(binding->origin)));
    PK_TRY(fill(binding));
    PK_TRY_ALLOC(pk_raw_plan_bind_sites(plan, profile));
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
        pk_raw_counts_scatter_all(&counts, run->plan, profile);
    else
        error = bind(&(struct binding){run->plan, profile, origin, &counts});
    free(sums);
    return error;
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
        PK_TRY(pk_raw_add_values(file, run, profile, step->weight));
    if (frame->uniform.size)
        add_uniformity(run, profile);
    if (run->traced) {
        struct pk_trace trace = {step->weight, &file->traced.items[run->first_traced], run->traced};
        PK_TRY(pk_counters_offer_trace(&profile->counters, &trace, step));
    }
    return pk_binary_ids_read(pk_raw_section(frame, frame->binary_ids),
                              frame->layout.version >= PK_RAW_RELATIVE_SINCE, profile);
}
