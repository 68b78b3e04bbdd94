/* The accessors and builders of <profkit/counters.h>. */
#include "model/profile.h"

unsigned pk_counters_flags(const pk_profile *profile) {
    return profile->counters.flags;
}

size_t pk_counters_record_count(const pk_profile *profile) {
    return profile->counters.records.count;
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

struct pk_name pk_counters_target(const pk_profile *profile, uint64_t guid) {
    pk_name_id id = pk_names_find_guid(&profile->names, guid);
    return id == PK_NONE ? (struct pk_name){.guid = guid} : pk_name_of(&profile->names, id);
}

void pk_counters_set_flags(pk_profile *profile, unsigned flags) {
    profile->counters.flags = flags & PK_KNOWN_COUNTER_FLAGS;
}

pk_error *pk_counters_add(pk_profile *profile, const char *name, size_t length,
                          const struct pk_record_data *data) {
    PK_TRY(pk_profile_check_kinds(profile, PK_COUNTERS, NULL));
    if (!data->counter_count)
        return pk_error_new(PK_ERROR_USAGE, "a record needs at least one counter");
    struct pk_record record = {*data,
                               pk_names_add(&profile->names, (struct pk_span){name, length})};
    PK_TRY_ALLOC(record.name != PK_NONE && pk_names_seal(&profile->names, 1));
    profile->kinds |= PK_COUNTERS;
    pk_profile_forget_summaries(profile);
    return pk_counters_add_record(profile, &record, 1);
}
