#include "model/profile.h"
#include "model/summary.h"

static bool in_scope(unsigned flags, const struct pk_record_data *data,
                     enum pk_summary_scope scope) {
    if (scope == PK_SUMMARY_MAIN_OF_LLVM)
        return !(data->hash & PK_CS_HASH_BIT);
    return pk_record_is_cs(flags, data) == (scope == PK_SUMMARY_CS);
}

pk_error *pk_counters_summarize(const pk_profile *profile, enum pk_summary_scope scope,
                                const uint64_t *per_million, size_t cutoff_count,
                                struct pk_summary *out) {
    const struct pk_counters *counters = &profile->counters;
    struct pk_summary_builder builder = {0};
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record_data *data = &counters->records.items[id].data;
        if (data->counter_count && !pk_record_is_pseudo(data) &&
            in_scope(counters->flags, data, scope))
            pk_summary_add_function(&builder, data->counts, data->counter_count);
    }
    return pk_summary_finish_at(&builder, per_million, cutoff_count, out);
}

static pk_error *summarize(const pk_profile *profile, struct pk_summary *out) {
    return pk_counters_summarize(profile, PK_SUMMARY_MAIN, NULL, 0, out);
}

struct name_filter {
    const struct pk_names *names;
    pk_name_test *test;
    void *arg;
};

static bool name_passes(const struct pk_record *record, void *arg) {
    const struct name_filter *filter = arg;
    struct pk_name name = pk_name_of(filter->names, record->name);
    return filter->test(&name, filter->arg);
}

static pk_error *retain(pk_profile *profile, pk_name_test *test, void *arg) {
    return pk_counters_retain(profile, name_passes,
                              &(struct name_filter){&profile->names, test, arg});
}

static const struct pk_feature features[] = {
    {PK_USES_COUNTERS, "instrumentation counters", PK_DATA},
    {PK_USES_BITMAPS, "MC/DC bitmaps", PK_DATA},
    {PK_USES_UNIFORMITY, "GPU uniformity bits", PK_DATA},
    {PK_USES_VTABLE_SITES, "vtable value sites", PK_DATA},
    {PK_USES_TRACES, "temporal traces", PK_DATA},
    {PK_USES_VTABLE_NAMES, "vtable names", PK_PROVENANCE},
    {PK_USES_BINARY_IDS, "binary ids", PK_PROVENANCE},
    {PK_USES_ENTRY_ONLY, "the mark of function-entry coverage", PK_PROVENANCE},
    {PK_USES_BYTE_COVERAGE, "single-byte coverage", PK_ESSENTIAL},
    {PK_USES_LOOP_ENTRIES, "counters on loop entries", PK_ESSENTIAL},
    {PK_USES_ENTRY_FIRST, "entry-first counters", PK_ESSENTIAL},
    {PK_USES_CS, "context-sensitive counters", PK_ESSENTIAL},
};

static uint64_t when(bool condition, uint64_t feature) {
    return condition ? feature : 0;
}

static uint64_t uses(const pk_profile *profile) {
    const struct pk_counters *counters = &profile->counters;
    uint64_t used = when(counters->records.count, PK_USES_COUNTERS) |
                    when(counters->traces.count, PK_USES_TRACES) |
                    when(counters->vtable_names.count, PK_USES_VTABLE_NAMES) |
                    when(counters->binary_ids.count, PK_USES_BINARY_IDS) |
                    when(counters->flags & PK_FUNCTION_ENTRY_ONLY, PK_USES_ENTRY_ONLY) |
                    when(counters->flags & PK_BYTE_COVERAGE, PK_USES_BYTE_COVERAGE) |
                    when(counters->flags & PK_LOOP_ENTRIES, PK_USES_LOOP_ENTRIES) |
                    when(counters->flags & PK_ENTRY_FIRST, PK_USES_ENTRY_FIRST) |
                    when(counters->flags & PK_CONTEXT_SENSITIVE, PK_USES_CS);
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record_data *data = &counters->records.items[id].data;
        used |= when(data->bitmap_size, PK_USES_BITMAPS) |
                when(data->uniformity_size, PK_USES_UNIFORMITY);
        for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
            used |= when(data->site_counts[kind], pk_value_kinds[kind].feature);
    }
    return used;
}

static void release(pk_profile *profile) {
    struct pk_counters *counters = &profile->counters;
    pk_counters_drop_traces(counters);
    PK_ARRAY_FREE(&counters->records);
    PK_ARRAY_FREE(&counters->first_of_name);
    PK_ARRAY_FREE(&counters->binary_ids);
    PK_ARRAY_FREE(&counters->vtable_names);
    pk_index_release(&counters->index);
    pk_index_release(&counters->conflict_index);
    pk_index_release(&counters->binary_id_index);
    pk_index_release(&counters->vtable_name_index);
}

const struct pk_kind pk_kind_counters = {
    .bit = PK_COUNTERS,
    .name = "instrumentation",
    .view = &pk_view_counters,
    .check_merge = pk_counters_check_merge,
    .merge = pk_counters_merge,
    .settle = pk_counters_settle,
    .retain = retain,
    .summarize = summarize,
    .scale = pk_counters_scale,
    .equal = pk_counters_equal,
    .features = features,
    .feature_count = PK_COUNT_OF(features),
    .uses = uses,
    .release = release,
};
