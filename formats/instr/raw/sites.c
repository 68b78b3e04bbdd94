/* Adding the values of a run to the sites of a profile, which the plan has listed in file order. */
#include "formats/instr/raw/raw.h"

enum { BATCH = 256, AHEAD = 16 };

bool pk_raw_plan_bind_sites(struct pk_raw_plan *plan, const pk_profile *profile) {
    for (size_t i = 0, count = plan->site_groups.count; i < count; i++) {
        const struct pk_raw_site_group *groups = plan->site_groups.items;
        const struct pk_record *records = profile->counters.records.items;
        pk_prefetch(&plan->slots[groups[PK_MIN(i + (size_t)2 * AHEAD, count - 1)].slot].record);
        pk_record_prefetch(&records[plan->slots[groups[PK_MIN(i + AHEAD, count - 1)].slot].record]);
        const struct pk_raw_slot *slot = &plan->slots[groups[i].slot];
        struct pk_site *site = records[slot->record].data.sites;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            for (size_t left = slot->site_counts[kind]; left; left--, site++)
                if (!PK_ARRAY_PUSH(
                        &plan->sites[kind],
                        (struct pk_raw_site){slot->is_alias ? NULL : site, slot->record}))
                    return false;
    }
    return true;
}

/* Whether values are copied or merged depends on the record, so the first run goes by records. */
static pk_error *add_first_run(struct pk_raw_file *file, const struct pk_raw_run *run,
                               pk_profile *profile, uint64_t weight) {
    const struct pk_raw_plan *plan = run->plan;
    struct pk_record *records = profile->counters.records.items;
    size_t next_site[PK_VALUE_KIND_COUNT] = {0}, next_value[PK_VALUE_KIND_COUNT];
    memcpy(next_value, run->first_value, sizeof next_value);
    for (size_t i = 0; i < plan->site_groups.count; i++) {
        struct pk_record *record = NULL;
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            for (size_t left = plan->site_groups.items[i].site_counts[kind]; left; left--) {
                const struct pk_raw_site *sites = plan->sites[kind].items;
                struct pk_value_buffer *buffer = &file->values[kind];
                size_t at = next_site[kind]++, last = plan->sites[kind].count - 1;
                size_t count = buffer->lengths.items[run->first_site[kind] + at];
                struct pk_value *values = count ? &buffer->values.items[next_value[kind]] : NULL;
                next_value[kind] += count;
                pk_prefetch(&records[sites[PK_MIN(at + (size_t)2 * AHEAD, last)].record].seen);
                record = &records[sites[at].record];
                PK_TRY_ALLOC(!sites[at].site ||
                             pk_site_add(profile, record, sites[at].site, values, count, weight));
            }
        if (record)
            record->seen = true;
    }
    return NULL;
}

struct pending {
    struct pk_raw_site to;
    uint32_t count;
    size_t first; /* among the values */
};

static pk_error *merge_kind(struct pk_value_buffer *buffer, const struct pk_raw_run *run,
                            unsigned kind, pk_profile *profile, uint64_t weight) {
    const struct pk_raw_plan *plan = run->plan;
    /* Adding no values still puts a site in order, which the first run need not have done. */
    bool even_empty = plan->runs_with_values == 1;
    size_t next_value = run->first_value[kind];
    for (size_t start = 0, total = plan->sites[kind].count; start < total; start += BATCH) {
        struct pending batch[BATCH];
        size_t count = 0;
        for (size_t at = start, end = PK_MIN(start + BATCH, total); at < end; at++) {
            struct pk_raw_site to = plan->sites[kind].items[at];
            uint32_t length = buffer->lengths.items[run->first_site[kind] + at];
            batch[count] = (struct pending){to, length, next_value};
            count += (to.site != NULL) & (length > 0 || even_empty);
            next_value += length;
            pk_prefetch(plan->sites[kind].items[PK_MIN(at + BATCH, total - 1)].site);
        }
        for (size_t i = 0; i < count; i++) {
            const struct pk_site *site = batch[i].to.site;
            pk_prefetch(site->values);
            pk_prefetch(site->count ? &site->values[site->count - 1] : NULL);
        }
        for (const struct pending *next = batch; next < batch + count; next++)
            PK_TRY_ALLOC(pk_site_merge(
                profile, &profile->counters.records.items[next->to.record], next->to.site,
                next->count ? &buffer->values.items[next->first] : NULL, next->count, weight));
    }
    return NULL;
}

pk_error *pk_raw_add_values(struct pk_raw_file *file, const struct pk_raw_run *run,
                            pk_profile *profile, uint64_t weight) {
    struct pk_raw_plan *plan = run->plan;
    if (!plan->runs_with_values)
        PK_TRY(add_first_run(file, run, profile, weight));
    for (unsigned kind = 0; plan->runs_with_values && kind < PK_VALUE_KIND_COUNT; kind++)
        PK_TRY(merge_kind(&file->values[kind], run, kind, profile, weight));
    plan->runs_with_values++;
    return NULL;
}
