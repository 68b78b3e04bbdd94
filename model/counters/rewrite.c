/* Changes to records that conversions and the validator ask for. */
#include "model/profile.h"

void pk_counters_number(pk_profile *profile) {
    enum { FIRST_COUNT = 1000 };
    for (size_t i = 0; i < profile->counters.records.count; i++) {
        struct pk_record_data *data = &profile->counters.records.items[i].data;
        for (size_t counter = 0; counter < data->counter_count; counter++)
            data->counts[counter] = FIRST_COUNT + counter;
        /* clang checks the counts of call targets against those of their blocks. */
        for (size_t site = 0; site < pk_site_total(data); site++)
            data->sites[site].count = 0;
    }
}

void pk_counters_mark(pk_profile *profile, size_t index, bool hot) {
    profile->counters.records.items[index].data.counts[0] = hot ? PK_PSEUDO_HOT : PK_PSEUDO_WARM;
    profile->counters.has_pseudo = true;
}

void pk_counters_put_heaviest_first(pk_profile *profile) {
    struct pk_counters *counters = &profile->counters;
    /* A stored summary counts the records that settling removes. */
    if (counters->has_conflicts)
        pk_profile_forget_summaries(profile);
    for (uint32_t id = 0; counters->has_conflicts && id < counters->records.count; id++) {
        struct pk_record *other = &counters->records.items[id];
        struct pk_record *first =
            &counters->records.items[pk_counters_first_with_key(counters, id)];
        if (first != other && pk_record_weight(&other->data) > pk_record_weight(&first->data)) {
            struct pk_record lighter = *first;
            *first = *other;
            *other = lighter;
        }
    }
}

pk_error *pk_counters_scale(pk_profile *profile, size_t index, struct pk_ratio ratio) {
    struct pk_record_data *data = &profile->counters.records.items[index].data;
    if (pk_record_is_pseudo(data) || (profile->counters.flags & PK_BYTE_COVERAGE))
        return NULL;
    for (size_t i = 0; i < data->counter_count; i++)
        data->counts[i] = pk_scaled(data->counts[i], ratio, PK_COUNTER_CAP);
    for (size_t site = 0; site < pk_site_total(data); site++)
        for (size_t i = 0; i < data->sites[site].count; i++) {
            uint64_t *count = &data->sites[site].values[i].count;
            *count = pk_scaled(*count, ratio, PK_COUNTER_CAP);
        }
    return NULL;
}
