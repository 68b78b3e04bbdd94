/* A tree is shown by its blocks if every function has a graph, and else by its arc counters. Value
 * sites follow either. */
#include "model/view.h"
#include "model/gcov/sites.h"
#include "model/gcov/summaries.h"

static const struct pk_gcov_record *function_at(const struct pk_view *view, size_t index) {
    const struct pk_gcov *gcov = &view->profile->gcov;
    return pk_gcov_record_at(gcov, gcov->functions.items[index]);
}

static size_t count_records(const pk_profile *profile) {
    return profile->gcov.functions.count;
}

static pk_error *open_view(struct pk_view *view) {
    if (view->profile->gcov.is_solved)
        return pk_view_blocks.open(view);
    view->unit = "counts";
    view->basis = PK_GCOV;
    view->has_thresholds = true;
    return NULL;
}

static pk_name_id name_at(const struct pk_view *view, size_t index) {
    return function_at(view, index)->name;
}

static uint64_t shape_of(const struct pk_gcov_function *function) {
    return pk_mix(function->cfg_checksum, function->counters[PK_GCOV_ARCS].count);
}

static struct pk_view_record record_at(const struct pk_view *view, size_t index) {
    if (view->profile->gcov.is_solved)
        return pk_view_blocks.record(view, index);
    const struct pk_gcov_function *function = &function_at(view, index)->data;
    const struct pk_gcov_counters *arcs = &function->counters[PK_GCOV_ARCS];
    struct pk_weight weight = pk_gcov_weigh_arcs(arcs);
    return (struct pk_view_record){
        .name = name_at(view, index),
        .has_hash = true,
        .hash = pk_gcov_hash(function->lineno_checksum, function->cfg_checksum),
        .shape = shape_of(function),
        .total = pk_whole(weight.total),
        .max = pk_whole(weight.max)};
}

static void walk_arcs(const struct pk_gcov_record *record, const struct pk_item_walk *walk) {
    const struct pk_gcov_counters *arcs = &record->data.counters[PK_GCOV_ARCS];
    uint64_t shape = shape_of(&record->data);
    for (size_t i = 0; i < arcs->count; i++)
        pk_walk_to(walk, &(struct pk_item){"arc", .place = {PK_PLACE_NUMBER, i}, .counted = true,
                                           .frame = record->name, .key = shape + i,
                                           .count = pk_whole(pk_gcov_arc_weight(arcs, i)),
                                           .note = pk_gcov_value(arcs, i) < 0 ? "negative" : NULL});
}

static struct pk_item value_item(const struct pk_view *view, unsigned kind, const int64_t *pair) {
    const struct pk_gcov *gcov = &view->profile->gcov;
    struct pk_item item = {kind == PK_GCOV_TOPN ? "value" : "target",
                           1,
                           {PK_PLACE_NUMBER, (uint64_t)pair[0]},
                           .part_of = PK_PART_OF_PARENT,
                           .count = pk_whole((uint64_t)PK_MAX(pair[1], 0))};
    const struct pk_gcov_record *callee =
        kind == PK_GCOV_INDIRECT_CALL ? pk_gcov_find_ident(gcov, pair[0]) : NULL;
    if (callee) {
        item.place.style = PK_PLACE_NONE;
        item.has_name = true;
        item.name = pk_view_name(view, callee->name);
    }
    return item;
}

static void walk_lists(const struct pk_view *view, unsigned release, unsigned kind,
                       const struct pk_gcov_counters *counters, const struct pk_item_walk *walk) {
    struct pk_gcov_site site;
    for (size_t at = 0, number = 0; pk_gcov_next_site(release, counters, &at, &site); number++) {
        pk_walk_to(walk, &(struct pk_item){kind == PK_GCOV_TOPN ? "value-site" : "indirect-call",
                                           .place = {PK_PLACE_NUMBER, number},
                                           .part_of = PK_PART_OF_NOTHING,
                                           .count = pk_whole(pk_gcov_magnitude(*site.total)),
                                           .note = *site.total < 0 ? "its list was full" : NULL});
        for (size_t i = 0; i < site.pair_count; i++) {
            int64_t pair[] = {site.pairs[2 * i],
                              site.pairs[2 * i + 1] / pk_gcov_pair_unit(release)};
            struct pk_item item = value_item(view, kind, pair);
            if (pair[1])
                pk_walk_to(walk, &item);
        }
    }
}

static void each_item(const struct pk_view *view, size_t index, const struct pk_item_walk *walk) {
    const struct pk_gcov *gcov = &view->profile->gcov;
    const struct pk_gcov_record *record = function_at(view, index);
    unsigned release = gcov->units.items[gcov->functions.items[index].unit].release;
    if (gcov->is_solved)
        pk_view_blocks.each_item(view, index, walk);
    else
        walk_arcs(record, walk);
    if (walk->counted_only || release < PK_GCC(8, 0))
        return;
    for (unsigned kind = PK_GCOV_INTERVAL; kind < PK_GCOV_KIND_COUNT; kind++) {
        const struct pk_gcov_counters *counters = &record->data.counters[kind];
        if (pk_gcov_lists_values(kind)) {
            walk_lists(view, release, kind, counters, walk);
            continue;
        }
        for (size_t i = 0; counters->values && i < counters->count; i++)
            pk_walk_to(walk,
                       &(struct pk_item){pk_gcov_kind_name(kind), .place = {PK_PLACE_NUMBER, i},
                                         .part_of = PK_PART_OF_NOTHING,
                                         .count = pk_whole((uint64_t)counters->values[i])});
    }
}

static pk_error *describe(const struct pk_view *view, struct pk_description *out) {
    const struct pk_gcov *gcov = &view->profile->gcov;
    uint64_t objects = 0, runs = 0, sum_max = 0, arcs = 0, calls = 0, values = 0, nameless = 0;
    bool big_endian = false;
    PK_EACH_GCOV_UNIT (unit, gcov) {
        if (unit->is_copy)
            continue;
        objects++;
        big_endian |= unit->object.big_endian;
        runs = PK_MAX(runs, pk_gcov_runs(&unit->object));
        sum_max = PK_MAX(sum_max, pk_gcov_sum_max(&unit->object));
        PK_EACH_GCOV_RECORD (record, unit) {
            const struct pk_gcov_counters *counters = record->data.counters;
            arcs += counters[PK_GCOV_ARCS].count;
            calls += pk_gcov_site_count(unit->release, PK_GCOV_INDIRECT_CALL,
                                        &counters[PK_GCOV_INDIRECT_CALL]);
            for (unsigned kind = PK_GCOV_INTERVAL; kind <= PK_GCOV_TOPN; kind++)
                values += pk_gcov_site_count(unit->release, kind, &counters[kind]);
            nameless += !record->is_named;
        }
    }
    if (gcov->is_solved)
        PK_TRY(pk_view_blocks.describe(view, out));
    /* The block view counts the runs of an llvmprof.out. */
    out->tally_count -=
        out->tally_count && strcmp(out->tallies[out->tally_count - 1].key, "runs") == 0;
    pk_describe_flag(out, big_endian, "big-endian");
    pk_describe_count(out, "runs", "runs", runs, NULL);
    pk_describe_count(out, "objects", "objects", objects, NULL);
    pk_describe_count(out, "sum_max", "sum_max", sum_max, NULL);
    pk_describe_count(out, "arc_counters", "arc counters", arcs, NULL);
    pk_describe_count(out, "indirect_call_sites", "indirect calls", calls, NULL);
    pk_describe_count(out, "value_sites", "value sites", values, NULL);
    pk_describe_count(out, "nameless_functions", "without a name", nameless,
                      nameless ? "(.gcno files or the instrumented program have the names)" : NULL);
    return NULL;
}

const struct pk_view_kind pk_view_gcov = {
    .title = "GCC profile",
    .items = "counts",
    .count = count_records,
    .open = open_view,
    .name = name_at,
    .record = record_at,
    .each_item = each_item,
    .describe = describe,
};
