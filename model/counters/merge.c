/* Adding the instrumentation part of one profile to another's. */
#include "model/profile.h"

enum { AHEAD = 8 };

struct merging {
    pk_profile *into;
    const pk_profile *from;
    const struct pk_merge_step *step;
    const char *origin; /* the last one met in `from`, and its copy in `into` */
    const char *origin_copy;
    struct pk_arena scratch;
};

static uint64_t renamed_guid(const struct merging *merging, uint64_t guid) {
    pk_name_id id = pk_names_find_guid(&merging->from->names, guid);
    return id == PK_NONE ? guid : pk_name_guid(&merging->into->names, merging->step->names[id]);
}

static pk_error *rename_targets(struct merging *merging, struct pk_record_data *data) {
    data->sites =
        pk_arena_copy(&merging->scratch, data->sites, pk_site_total(data), sizeof *data->sites);
    PK_TRY_ALLOC(data->sites);
    struct pk_site *site = data->sites;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        for (size_t left = data->site_counts[kind]; left; left--, site++) {
            if (pk_value_kinds[kind].target == PK_TARGET_INTEGER)
                continue;
            site->values =
                pk_arena_copy(&merging->scratch, site->values, site->count, sizeof *site->values);
            PK_TRY_ALLOC(site->values);
            bool changed = false;
            for (size_t i = 0; i < site->count; i++) {
                uint64_t guid = renamed_guid(merging, site->values[i].value);
                changed |= guid != site->values[i].value;
                site->values[i].value = guid;
            }
            if (changed)
                pk_site_fold(site, false);
        }
    return NULL;
}

static pk_error *merge_record(struct merging *merging, struct pk_record record) {
    record.name = merging->step->names[record.name];
    if (record.origin && record.origin != merging->origin) {
        merging->origin = record.origin;
        merging->origin_copy = pk_arena_string(&merging->into->arena, pk_span_of(record.origin));
    }
    record.origin = record.origin ? merging->origin_copy : NULL;
    if (merging->step->renamed && record.data.sites)
        PK_TRY(rename_targets(merging, &record.data));
    return pk_counters_add_record(merging->into, &record, merging->step->weight);
}

static pk_error *merge_parts(struct merging *merging) {
    struct pk_counters *into = &merging->into->counters;
    const struct pk_counters *from = &merging->from->counters;
    const struct pk_merge_step *step = merging->step;
    struct pk_producer producer = from->producer;
    producer.edge_order = pk_counters_edge_order(merging->from);
    pk_counters_note_input(into, from->flags, &producer, from->records.count > 0);
    into->has_overfull |= from->has_overfull;
    into->values_dropped_early += from->values_dropped_early;
    PK_TRY_ALLOC(pk_counters_reserve(into, from->records.count));
    for (size_t i = 0; i < from->records.count; i++) {
        if (i + AHEAD < from->records.count)
            pk_counters_prefetch(into, step->names[from->records.items[i + AHEAD].name]);
        PK_TRY(merge_record(merging, from->records.items[i]));
    }
    for (size_t i = 0; i < from->binary_ids.count; i++)
        PK_TRY(pk_counters_intern_binary_id(merging->into, from->binary_ids.items[i]));
    for (size_t i = 0; i < from->vtable_names.count; i++)
        PK_TRY(pk_counters_intern_vtable_name(into, step->names[from->vtable_names.items[i]]));
    PK_TRY(pk_counters_add_traces(into, from->traces.items, from->traces.count,
                                  from->trace_stream_size, step));
    /* Renaming merges into an empty profile, so every trace here is one of `from`. */
    for (size_t i = 0; step->renamed && i < into->traces.count; i++)
        for (size_t j = 0; j < into->traces.items[i].length; j++)
            into->traces.items[i].guids[j] = renamed_guid(merging, into->traces.items[i].guids[j]);
    return NULL;
}

pk_error *pk_counters_merge(pk_profile *into, const pk_profile *from,
                            const struct pk_merge_step *step) {
    struct merging merging = {into, from, step};
    pk_error *error = merge_parts(&merging);
    pk_arena_release(&merging.scratch);
    return error;
}
