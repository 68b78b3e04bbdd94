/* Finding, making and adding to instrumentation records. */
#include "model/profile.h"
#include "support/io/endian.h"

static uint64_t key_of(pk_name_id name, uint64_t hash) {
    return pk_mix(hash, name);
}

static uint64_t shape_key_of(const struct pk_record *record) {
    const struct pk_record_data *data = &record->data;
    uint64_t key = pk_mix(key_of(record->name, data->hash), data->counter_count);
    key = pk_mix(pk_mix(key, data->bitmap_size), data->uniformity_size);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        key = pk_mix(key, data->site_counts[kind]);
    return key;
}

/* Few profiles have pseudo counts, and looking for one would be a further cache miss. */
static bool has_shape(const struct pk_counters *counters, uint32_t id,
                      const struct pk_record_data *like) {
    const struct pk_record_data *data = &counters->records.items[id].data;
    return pk_same_sizes(data, like) &&
           (counters->has_pseudo && pk_record_is_pseudo(data)) == pk_record_is_pseudo(like);
}

uint32_t pk_counters_find(const struct pk_counters *counters, pk_name_id name, uint64_t hash) {
    uint32_t first = pk_counters_first_of_name(counters, name);
    if (first == PK_NONE || counters->records.items[first].data.hash == hash)
        return first;
    PK_EACH_CANDIDATE (id, &counters->index, key_of(name, hash))
        if (counters->records.items[id].name == name &&
            counters->records.items[id].data.hash == hash)
            return id;
    return PK_NONE;
}

static uint32_t find_conflicting(const struct pk_counters *counters, const struct pk_record *like) {
    PK_EACH_CANDIDATE (id, &counters->conflict_index, shape_key_of(like)) {
        const struct pk_record *record = &counters->records.items[id];
        if (record->name == like->name && record->data.hash == like->data.hash &&
            has_shape(counters, id, &like->data))
            return id;
    }
    return PK_NONE;
}

uint32_t pk_counters_find_like(const struct pk_counters *counters, const struct pk_record *like) {
    uint32_t first = pk_counters_find(counters, like->name, like->data.hash);
    if (first == PK_NONE || has_shape(counters, first, &like->data))
        return first;
    return find_conflicting(counters, like);
}

static bool index_record(struct pk_counters *counters, const struct pk_record *record, size_t id) {
    while (counters->first_of_name.count <= record->name)
        if (!PK_ARRAY_PUSH(&counters->first_of_name, PK_NONE))
            return false;
    if (counters->first_of_name.items[record->name] == PK_NONE) {
        counters->first_of_name.items[record->name] = (uint32_t)id;
        return id < PK_NONE;
    }
    if (pk_counters_find(counters, record->name, record->data.hash) == PK_NONE)
        return pk_index_add(&counters->index, key_of(record->name, record->data.hash), id);
    counters->has_conflicts = true;
    return counters->keep_repeats ||
           pk_index_add(&counters->conflict_index, shape_key_of(record), id);
}

static bool allocate_arrays(pk_profile *profile, struct pk_record_data *data) {
    struct pk_arena *arena = &profile->arena;
    size_t sites = pk_site_total(data);
    data->counts = pk_arena_zeroed(arena, data->counter_count, sizeof *data->counts);
    data->bitmap = data->bitmap_size ? pk_arena_zeroed(arena, data->bitmap_size, 1) : NULL;
    data->sites = sites ? pk_arena_zeroed(&profile->site_arena, sites, sizeof *data->sites) : NULL;
    data->uniformity =
        data->uniformity_size ? pk_arena_allocate(arena, data->uniformity_size, 1) : NULL;
    if (data->uniformity)
        memset(data->uniformity, 0xff, data->uniformity_size);
    return data->counts && (data->bitmap || !data->bitmap_size) && (data->sites || !sites) &&
           (data->uniformity || !data->uniformity_size);
}

uint32_t pk_counters_intern(pk_profile *profile, const struct pk_record *like) {
    struct pk_counters *counters = &profile->counters;
    uint32_t id = counters->keep_repeats ? PK_NONE : pk_counters_find_like(counters, like);
    if (id != PK_NONE) {
        if (!counters->records.items[id].raw_version)
            counters->records.items[id].raw_version = like->raw_version;
        return id;
    }
    if (!PK_ARRAY_RESERVE(&counters->records, 1))
        return PK_NONE;
    struct pk_record *record = &counters->records.items[counters->records.count];
    *record = *like;
    record->seen = false;
    counters->has_pseudo |= pk_record_is_pseudo(&like->data);
    if (!allocate_arrays(profile, &record->data) ||
        !index_record(counters, record, counters->records.count))
        return PK_NONE;
    return (uint32_t)counters->records.count++;
}

void pk_record_add_counts(struct pk_record *record, const void *counts, uint64_t weight) {
    if (pk_counts_add(record->data.counts, counts, record->data.counter_count, weight))
        record->saturated = true;
}

void pk_record_add_bitmap(struct pk_record *record, const uint8_t *bitmap) {
    for (size_t i = 0; i < record->data.bitmap_size; i++)
        record->data.bitmap[i] |= bitmap[i];
}

void pk_record_add_uniformity(struct pk_record *record, const uint8_t *uniformity) {
    for (size_t i = 0; i < record->data.uniformity_size; i++)
        record->data.uniformity[i] &= uniformity[i];
}

bool pk_record_add_rest(pk_profile *profile, struct pk_record *record,
                        const struct pk_record_data *from, uint64_t weight) {
    pk_record_add_bitmap(record, from->bitmap);
    pk_record_add_uniformity(record, from->uniformity);
    for (unsigned kind = 0; record->data.sites && kind < PK_VALUE_KIND_COUNT; kind++)
        if (!pk_record_add_sites(profile, record, from, kind, weight))
            return false;
    record->seen = true;
    return true;
}

pk_error *pk_counters_add_record(pk_profile *profile, const struct pk_record *from,
                                 uint64_t weight) {
    size_t known = profile->counters.records.count;
    uint32_t id = pk_counters_intern(profile, from);
    PK_TRY_ALLOC(id != PK_NONE);
    struct pk_record *record = &profile->counters.records.items[id];
    const struct pk_record_data *data = &from->data;
    bool pseudo = pk_record_is_pseudo(data);
    record->saturated |= from->saturated;
    record->overfull |= from->overfull;
    if (pseudo && id < known) {
        record->data.counts[0] = PK_MAX(record->data.counts[0], data->counts[0]);
        return NULL;
    }
    if (id == known && data->counter_count && (weight == 1 || pseudo))
        memcpy(record->data.counts, data->counts, data->counter_count * sizeof *data->counts);
    else
        pk_record_add_counts(record, data->counts, weight);
    PK_TRY_ALLOC(pk_record_add_rest(profile, record, data, weight));
    return NULL;
}

bool pk_record_never_ran(const struct pk_record_data *data) {
    for (size_t i = 0; i < data->bitmap_size; i++)
        if (data->bitmap[i])
            return false;
    return pk_counts_are_zero(data->counts, data->counter_count);
}

bool pk_counters_reserve(struct pk_counters *counters, size_t total) {
    return total <= counters->records.count ||
           PK_ARRAY_RESERVE(&counters->records, total - counters->records.count);
}

static void clear_indexes(struct pk_counters *counters) {
    counters->first_of_name.count = 0;
    pk_index_clear(&counters->index);
    pk_index_clear(&counters->conflict_index);
    counters->has_conflicts = false;
}

void pk_counters_forget_records(struct pk_counters *counters) {
    counters->records.count = 0;
    clear_indexes(counters);
}

pk_error *pk_counters_reindex(struct pk_counters *counters) {
    clear_indexes(counters);
    for (size_t id = 0; id < counters->records.count; id++)
        PK_TRY_ALLOC(index_record(counters, &counters->records.items[id], id));
    return NULL;
}

pk_error *pk_counters_retain(pk_profile *profile, pk_record_test *test, void *arg) {
    struct pk_counters *counters = &profile->counters;
    size_t kept = 0, count = counters->records.count;
    for (size_t id = 0; id < count; id++)
        if (test(&counters->records.items[id], arg))
            counters->records.items[kept++] = counters->records.items[id];
    counters->records.count = kept;
    pk_profile_forget_summaries(profile);
    return kept == count ? NULL : pk_counters_reindex(counters);
}

pk_error *pk_counters_by_name(const pk_profile *profile, unsigned threads, uint32_t **order) {
    const struct pk_record *records = profile->counters.records.items;
    size_t count = profile->counters.records.count, name_count = 0;
    /* For each name: first how many records it has, then where its next one goes. */
    uint32_t *places = pk_allocate_zeroed(profile->names.entries.count, sizeof *places);
    pk_name_id *names = pk_allocate(count, sizeof *names);
    *order = pk_allocate(count, sizeof **order);
    bool sound = places && names && *order;
    for (size_t id = 0; sound && id < count; id++)
        if (places[records[id].name]++ == 0)
            names[name_count++] = records[id].name;
    sound = sound && pk_names_sort(&profile->names, names, name_count, threads);
    for (size_t i = 0, start = 0; sound && i < name_count; i++) {
        size_t records_of_name = places[names[i]];
        places[names[i]] = (uint32_t)start;
        start += records_of_name;
    }
    for (size_t id = 0; sound && id < count; id++)
        (*order)[places[records[id].name]++] = (uint32_t)id;
    free(places);
    free(names);
    if (sound)
        return NULL;
    free(*order);
    *order = NULL;
    return pk_error_no_memory();
}

pk_error *pk_counters_intern_binary_id(pk_profile *profile, struct pk_span id) {
    struct pk_counters *counters = &profile->counters;
    uint64_t key = pk_hash_bytes(id);
    PK_EACH_CANDIDATE (known, &counters->binary_id_index, key)
        if (pk_span_equal(counters->binary_ids.items[known], id))
            return NULL;
    id.data = pk_arena_string(&profile->arena, id);
    PK_TRY_ALLOC(id.data && PK_ARRAY_PUSH(&counters->binary_ids, id) &&
                 (counters->keep_repeats ||
                  pk_index_add(&counters->binary_id_index, key, counters->binary_ids.count - 1)));
    return NULL;
}

pk_error *pk_counters_intern_vtable_name(struct pk_counters *counters, pk_name_id name) {
    PK_TRY_ALLOC(name != PK_NONE);
    PK_EACH_CANDIDATE (known, &counters->vtable_name_index, name)
        if (known == name)
            return NULL;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&counters->vtable_names, name) &&
                 pk_index_add(&counters->vtable_name_index, name, name));
    return NULL;
}
