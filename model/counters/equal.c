/* Comparing the instrumentation parts of two profiles. */
#include "model/profile.h"

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

static pk_error *compare_sites(const struct pk_site *a, const struct pk_site *b, bool *equal) {
    size_t count = a->count, size = count * sizeof *a->values;
    *equal = count == b->count;
    if (!*equal || same_bytes(a->values, b->values, size))
        return NULL;
    struct pk_value *sorted = pk_allocate(2, size);
    PK_TRY_ALLOC(sorted);
    pk_values_sort(memcpy(sorted, a->values, size), count);
    pk_values_sort(memcpy(sorted + count, b->values, size), count);
    *equal = same_bytes(sorted, sorted + count, size);
    free(sorted);
    return NULL;
}

/* The shapes agree. */
static pk_error *compare_records(const struct pk_record_data *a, const struct pk_record_data *b,
                                 bool *equal) {
    *equal = same_bytes(a->counts, b->counts, a->counter_count * sizeof *a->counts) &&
             same_bytes(a->bitmap, b->bitmap, a->bitmap_size) &&
             same_bytes(a->uniformity, b->uniformity, a->uniformity_size);
    for (size_t i = 0, sites = pk_site_total(a); *equal && i < sites; i++)
        PK_TRY(compare_sites(&a->sites[i], &b->sites[i], equal));
    return NULL;
}

static bool same_traces(const struct pk_counters *a, const struct pk_counters *b) {
    if (a->traces.count != b->traces.count || a->trace_stream_size != b->trace_stream_size)
        return false;
    for (size_t i = 0; i < a->traces.count; i++) {
        const struct pk_trace *ours = &a->traces.items[i], *theirs = &b->traces.items[i];
        if (ours->weight != theirs->weight || ours->length != theirs->length ||
            !same_bytes(ours->guids, theirs->guids, ours->length * sizeof *ours->guids))
            return false;
    }
    return true;
}

pk_error *pk_counters_equal(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                            bool *equal) {
    const struct pk_counters *ours = &a->counters, *theirs = &b->counters;
    *equal = !((ours->flags ^ theirs->flags) & ~(unsigned)PK_TEMPORAL) &&
             ours->records.count == theirs->records.count && same_traces(ours, theirs);
    for (size_t i = 0; *equal && i < ours->records.count; i++) {
        struct pk_record like = ours->records.items[i];
        like.name = names[like.name];
        uint32_t id = pk_counters_find_like(theirs, &like);
        *equal = id != PK_NONE;
        if (*equal)
            PK_TRY(compare_records(&like.data, &theirs->records.items[id].data, equal));
    }
    return NULL;
}
