#include "model/view.h"

size_t pk_counters_record_count(const pk_profile *profile) {
    return profile->counters.records.count;
}

static pk_error *open_view(struct pk_view *view) {
    const struct pk_counters *counters = &view->profile->counters;
    view->unit = "counts";
    view->basis =
        PK_COUNTERS | (uint64_t)(counters->flags & ~(unsigned)(PK_CONTEXT_SENSITIVE | PK_TEMPORAL))
                          << 8;
    view->only_cs = view->record_count > 0;
    for (size_t i = 0; view->only_cs && i < view->record_count; i++)
        view->only_cs = pk_record_is_cs(counters->flags, &counters->records.items[i].data);
    view->has_thresholds = !view->only_cs;
    return NULL;
}

/* Context-sensitive counters count the same program a second time. */
static bool repeats(const struct pk_view *view, const struct pk_record_data *data) {
    return view->only_cs != pk_record_is_cs(view->profile->counters.flags, data);
}

/* Clang 22 changed no front-end counter when it cleared the top of the hash. */
static uint64_t shape_of(unsigned flags, const struct pk_record_data *data) {
    uint64_t hash = (flags & PK_IR_LEVEL) ? data->hash : data->hash & ~PK_TOP_HASH_BITS;
    return pk_mix(pk_mix(hash, data->counter_count), 0) | 1;
}

static pk_name_id name_at(const struct pk_view *view, size_t index) {
    return view->profile->counters.records.items[index].name;
}

static struct pk_view_record record_at(const struct pk_view *view, size_t index) {
    unsigned flags = view->profile->counters.flags;
    const struct pk_record *source = &view->profile->counters.records.items[index];
    const struct pk_record_data *data = &source->data;
    struct pk_view_record record = {.name = source->name,
                                    .has_hash = true,
                                    .repeats = repeats(view, data),
                                    .hash = data->hash,
                                    .shape = shape_of(flags, data),
                                    .note =
                                        pk_record_is_cs(flags, data) ? "context-sensitive" : NULL};
    if (pk_record_is_pseudo(data)) {
        record.note = data->counts[0] == PK_PSEUDO_HOT ? "marked hot" : "marked warm";
        return record;
    }
    struct pk_weight weight = pk_counter_weight(data);
    record.total = pk_whole(weight.total);
    record.max = pk_whole(weight.max);
    /* Shares stay right where the sum saturates. */
    for (size_t i = 0; weight.total == UINT64_MAX && i < data->counter_count; i++)
        record.total.value = (i ? record.total.value : 0) + (double)data->counts[i];
    if (data->counter_count && pk_first_counter_is_entry(flags))
        record.entry = pk_whole(data->counts[0]);
    return record;
}

static void walk_site(const struct pk_view *view, const struct pk_value_kind *kind, size_t number,
                      const struct pk_site *site, const struct pk_item_walk *walk) {
    struct pk_item head = {kind->name, .place = {PK_PLACE_NUMBER, number},
                           .part_of = PK_PART_OF_NOTHING, .count = pk_whole(0)};
    for (size_t i = 0; i < site->count; i++)
        pk_amount_add(&head.count, pk_whole(site->values[i].count));
    pk_walk_to(walk, &head);
    struct pk_value ranked[PK_MAX_SITE_VALUES];
    for (size_t i = 0, count = pk_site_ranked(site, ranked); i < count; i++) {
        struct pk_item item = {"target", 1, .part_of = PK_PART_OF_PARENT,
                               .count = pk_whole(ranked[i].count)};
        if (kind->target == PK_TARGET_INTEGER) {
            item.what = "value";
            item.place = (struct pk_item_place){PK_PLACE_NUMBER, ranked[i].value};
        } else if (ranked[i].value) {
            const struct pk_names *names = &view->profile->names;
            item.has_name = item.has_target = true;
            item.target = pk_names_find_guid(names, ranked[i].value);
            item.name = item.target == PK_NONE ? (struct pk_name){.guid = ranked[i].value}
                                               : pk_name_of(names, item.target);
        } else {
            item.note = "not instrumented";
        }
        pk_walk_to(walk, &item);
    }
}

static void walk_bitmap(const struct pk_record_data *data, const struct pk_item_walk *walk) {
    for (uint64_t bit = 0; bit < (uint64_t)data->bitmap_size * 8; bit++)
        if (data->bitmap[bit / 8] >> bit % 8 & 1)
            pk_walk_to(walk, &(struct pk_item){"test-vector", .place = {PK_PLACE_NUMBER, bit},
                                               .note = "executed"});
}

static void each_item(const struct pk_view *view, size_t index, const struct pk_item_walk *walk) {
    unsigned flags = view->profile->counters.flags;
    const struct pk_record *record = &view->profile->counters.records.items[index];
    const struct pk_record_data *data = &record->data;
    struct pk_item item = {"counter", .place.style = PK_PLACE_NUMBER,
                           .counted = !repeats(view, data), .frame = record->name};
    uint64_t shape = shape_of(flags, data);
    size_t count = walk->named_only || pk_record_is_pseudo(data) ? 0 : data->counter_count;
    for (size_t i = 0; i < count; i++) {
        item.place.first = i;
        item.key = shape + i;
        item.count = pk_whole(data->counts[i]);
        item.note = i == 0 && pk_first_counter_is_entry(flags) ? "entry" : NULL;
        pk_walk_to(walk, &item);
    }
    if (walk->counted_only)
        return;
    walk_bitmap(data, walk);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        for (size_t i = 0; i < data->site_counts[kind]; i++)
            walk_site(view, &pk_value_kinds[kind], i, &data->sites[pk_sites_before(data, kind) + i],
                      walk);
}

static bool mentions(const struct pk_view *view, size_t index, const bool *marked) {
    const struct pk_record_data *data = &view->profile->counters.records.items[index].data;
    for (size_t site = 0, sites = pk_site_total(data); site < sites; site++)
        for (size_t i = 0; i < data->sites[site].count; i++) {
            pk_name_id id =
                pk_names_find_guid(&view->profile->names, data->sites[site].values[i].value);
            if (id != PK_NONE && marked[id])
                return true;
        }
    return false;
}

static pk_error *describe(const struct pk_view *view, struct pk_description *out) {
    const struct pk_counters *counters = &view->profile->counters;
    unsigned flags = counters->flags;
    uint64_t sites = 0, bitmaps = 0;
    for (size_t i = 0; i < counters->records.count; i++) {
        sites += pk_site_total(&counters->records.items[i].data);
        bitmaps += counters->records.items[i].data.bitmap_size > 0;
    }
    pk_describe_flag(out, true, (flags & PK_IR_LEVEL) ? "ir-level" : "front-end");
    pk_describe_flag(out, flags & PK_CONTEXT_SENSITIVE, "context-sensitive");
    pk_describe_flag(out, flags & PK_ENTRY_FIRST, "entry-first");
    pk_describe_flag(out, flags & PK_LOOP_ENTRIES, "loop-entries");
    pk_describe_flag(out, flags & PK_BYTE_COVERAGE, "single-byte-coverage");
    pk_describe_flag(out, flags & PK_FUNCTION_ENTRY_ONLY, "function-entry-only");
    pk_describe_flag(out, flags & PK_TEMPORAL, "temporal");
    pk_describe_flag(out, bitmaps, "mcdc");
    pk_describe_flag(out, view->profile->kinds & PK_HEAP, "heap-data");
    pk_describe_count(out, "value_sites", "value sites", sites, NULL);
    pk_describe_count(out, "traces", "temporal traces", counters->traces.count, NULL);
    pk_describe_count(out, "binary_ids", "binary ids", counters->binary_ids.count, NULL);
    return NULL;
}

const struct pk_view_kind pk_view_counters = {
    .title = "instrumentation profile",
    .items = "counters",
    .count = pk_counters_record_count,
    .open = open_view,
    .name = name_at,
    .record = record_at,
    .each_item = each_item,
    .describe = describe,
    .mentions = mentions,
};
