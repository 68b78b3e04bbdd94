/* The accessors and builders of <profkit/counters.h>. */
#include "model/counters/hash_evidence.h"

unsigned pk_counters_flags(const pk_profile *profile) {
    return profile->counters.flags;
}

const struct pk_record_data *pk_counters_record(const pk_profile *profile, size_t index,
                                                struct pk_name *name) {
    if (index >= profile->counters.records.count)
        return NULL;
    const struct pk_record *record = &profile->counters.records.items[index];
    if (name)
        *name = pk_name_of(&profile->names, record->name);
    return &record->data;
}

const struct pk_producer *pk_counters_producer(const pk_profile *profile) {
    return &profile->counters.producer;
}

const struct pk_trace *pk_counters_trace(const pk_profile *profile, size_t index) {
    return index < profile->counters.traces.count ? &profile->counters.traces.items[index] : NULL;
}

uint64_t pk_counters_trace_stream_size(const pk_profile *profile) {
    return profile->counters.trace_stream_size;
}

const uint8_t *pk_counters_binary_id(const pk_profile *profile, size_t index, size_t *size) {
    if (index >= profile->counters.binary_ids.count)
        return NULL;
    if (size)
        *size = profile->counters.binary_ids.items[index].size;
    return (const uint8_t *)profile->counters.binary_ids.items[index].data;
}

const struct pk_name *pk_counters_vtable_name(const pk_profile *profile, size_t index) {
    if (index >= profile->counters.vtable_names.count)
        return NULL;
    return &profile->names.entries.items[profile->counters.vtable_names.items[index]];
}

void pk_counters_set_flags(pk_profile *profile, unsigned flags) {
    profile->counters.flags =
        (flags & PK_KNOWN_COUNTER_FLAGS) | (profile->counters.traces.count ? PK_TEMPORAL : 0);
    pk_profile_forget_summaries(profile);
}

static pk_error *check_data(const struct pk_record_data *data) {
    if (!data->counter_count || !data->counts)
        return pk_error_new(PK_ERROR_USAGE, "a record needs at least one counter");
    for (size_t kind = PK_VALUE_KIND_COUNT; kind < PK_COUNT_OF(data->site_counts); kind++)
        if (data->site_counts[kind])
            return pk_error_new(PK_ERROR_USAGE, "%zu is not a kind of value", kind);
    bool whole = (data->bitmap || !data->bitmap_size) &&
                 (data->uniformity || !data->uniformity_size) &&
                 (data->sites || !pk_site_total(data));
    for (size_t i = 0; whole && i < pk_site_total(data); i++)
        whole = data->sites[i].values || !data->sites[i].count;
    return whole ? NULL : pk_error_new(PK_ERROR_USAGE, "an array of the record is missing");
}

static pk_error *add(pk_profile *profile, struct pk_name name, const struct pk_record_data *data) {
    PK_TRY(check_data(data));
    PK_TRY(pk_profile_start_change(profile, PK_COUNTERS));
    struct pk_record record = {*data,
                               .raw_version = (uint8_t)profile->counters.producer.raw_version};
    PK_TRY(pk_profile_add_name(profile, name, &record.name));
    return pk_counters_add_record(profile, &record, 1);
}

pk_error *pk_counters_add(pk_profile *profile, const char *name, size_t length,
                          const struct pk_record_data *data) {
    return add(profile, (struct pk_name){name ? name : "", length}, data);
}

pk_error *pk_counters_add_by_guid(pk_profile *profile, uint64_t guid,
                                  const struct pk_record_data *data) {
    return add(profile, (struct pk_name){.guid = guid}, data);
}

/* Adding to an empty part makes a copy in the arena, with its sites in the form that merges need.
 */
static pk_error *copy_data(pk_profile *profile, struct pk_record_data *data) {
    struct pk_counters counters = profile->counters;
    profile->counters = (struct pk_counters){0};
    pk_error *error = pk_counters_add_record(profile, &(struct pk_record){*data}, 1);
    if (!error)
        *data = profile->counters.records.items[0].data;
    pk_kind_counters.release(profile);
    profile->counters = counters;
    return error;
}

pk_error *pk_counters_replace(pk_profile *profile, size_t index,
                              const struct pk_record_data *data) {
    struct pk_counters *counters = &profile->counters;
    PK_TRY(pk_check_record_index(index, counters->records.count));
    PK_TRY(check_data(data));
    struct pk_record *record = &counters->records.items[index];
    bool rehashed = data->hash != record->data.hash;
    if (rehashed && pk_counters_find(counters, record->name, data->hash) != PK_NONE)
        return pk_error_in_function(
            pk_error_new(PK_ERROR_USAGE, "another of its records has the new hash"),
            pk_name_text(&profile->names, record->name));
    struct pk_record_data copy = *data;
    PK_TRY(copy_data(profile, &copy));
    record->data = copy;
    counters->has_pseudo |= pk_record_is_pseudo(&copy);
    pk_profile_forget_summaries(profile);
    /* The first record of a name is found without its hash. */
    bool is_first = pk_counters_first_of_name(counters, record->name) == index;
    return counters->has_conflicts || (rehashed && !is_first) ? pk_counters_reindex(counters)
                                                              : NULL;
}

static bool is_generation(enum pk_hash_generation generation) {
    return !generation || generation == pk_hash_generation_of(generation);
}

pk_error *pk_counters_set_producer(pk_profile *profile, const struct pk_producer *producer) {
    if (producer->raw_version > PK_RAW_NEWEST || producer->indexed_version > PK_INDEXED_NEWEST ||
        !is_generation(producer->oldest_hashes) || !is_generation(producer->newest_hashes) ||
        !producer->oldest_hashes != !producer->newest_hashes ||
        producer->oldest_hashes > producer->newest_hashes ||
        (unsigned)producer->edge_order > PK_EDGES_SINCE_18)
        return pk_error_new(PK_ERROR_USAGE, "no known compiler fits this producer");
    PK_TRY(pk_profile_start_change(profile, PK_COUNTERS));
    profile->counters.producer = *producer;
    return NULL;
}

static pk_error *add_name(pk_profile *profile, const char *name, size_t length, pk_name_id *id) {
    if (!name || !length)
        return pk_error_new(PK_ERROR_USAGE, "a name is empty");
    PK_TRY(pk_profile_start_change(profile, PK_COUNTERS));
    return pk_profile_add_name(profile, (struct pk_name){name, length}, id);
}

pk_error *pk_counters_add_target_name(pk_profile *profile, const char *name, size_t length) {
    pk_name_id id;
    return add_name(profile, name, length, &id);
}

pk_error *pk_counters_add_vtable_name(pk_profile *profile, const char *name, size_t length) {
    pk_name_id id = PK_NONE;
    PK_TRY(add_name(profile, name, length, &id));
    return pk_counters_intern_vtable_name(&profile->counters, id);
}

pk_error *pk_counters_add_binary_id(pk_profile *profile, const uint8_t *id, size_t size) {
    if (!id || !size)
        return pk_error_new(PK_ERROR_USAGE, "a binary id is empty");
    PK_TRY(pk_profile_start_change(profile, PK_COUNTERS));
    return pk_counters_intern_binary_id(profile, (struct pk_span){(const char *)id, size});
}

pk_error *pk_counters_add_trace(pk_profile *profile, const struct pk_trace *trace) {
    if (!trace->guids || !trace->length)
        return pk_error_new(PK_ERROR_USAGE, "a trace needs at least one function");
    PK_TRY(pk_profile_start_change(profile, PK_COUNTERS));
    profile->counters.flags |= PK_TEMPORAL;
    struct pk_trace copy = *trace;
    return pk_counters_offer_trace(&profile->counters, &copy, &(struct pk_merge_step){0});
}

pk_error *pk_counters_set_trace_stream_size(pk_profile *profile, uint64_t size) {
    if (size < profile->counters.traces.count)
        return pk_error_new(PK_ERROR_USAGE, "a stream is smaller than its sample of %zu traces",
                            profile->counters.traces.count);
    PK_TRY(pk_profile_start_change(profile, PK_COUNTERS));
    profile->counters.trace_stream_size = size;
    return NULL;
}
