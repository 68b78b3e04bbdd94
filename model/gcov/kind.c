/* The GCC part's row of operations. */
#include "model/gcov/sites.h"
#include "model/profile.h"
#include "model/summary.h"

static pk_error *settle(pk_profile *profile, const struct pk_merge_step *step) {
    (void)step;
    return profile->gcov.is_settled ? NULL : pk_gcov_settle(profile);
}

pk_error *pk_gcov_check_filter(const pk_profile *profile, pk_name_test *test, void *arg) {
    const struct pk_gcov *gcov = &profile->gcov;
    size_t nameless = 0, passing = 0;
    const char *path = NULL;
    for (size_t i = 0; i < gcov->functions.count; i++) {
        const struct pk_gcov_record *record = pk_gcov_record_at(gcov, gcov->functions.items[i]);
        if (record->is_named)
            continue;
        path = gcov->units.items[gcov->functions.items[i].unit].object.path;
        nameless++;
        struct pk_name label = pk_name_of(&profile->names, record->name);
        passing += test(&label, arg);
    }
    if (!nameless || (passing && passing < nameless))
        return NULL;
    return pk_error_suggest(
        pk_error_new(PK_ERROR_NEEDS_INPUT,
                     "%zu functions, such as those of %s, have no name to choose by", nameless,
                     path),
        PK_REMEDY_GIVE_BINARY,
        "keep the .gcno files beside the tree, or name the instrumented program");
}

static void retain_in_unit(struct pk_gcov_unit *unit, const bool *passes) {
    size_t kept = 0;
    for (size_t i = 0; i < unit->object.function_count; i++)
        if (unit->records[i].data.is_placeholder || *passes++)
            unit->records[kept++] = unit->records[i];
    if (kept == unit->object.function_count)
        return;
    /* With the old checksum, libgcov would take the file for its own and discard every new run. */
    unit->object.function_count = kept;
    unit->object.checksum = pk_gcov_unit_checksum(unit);
    pk_gcov_give_end_mark(&unit->object);
}

static pk_error *retain(pk_profile *profile, pk_name_test *test, void *arg) {
    struct pk_gcov *gcov = &profile->gcov;
    bool *passes = pk_allocate(gcov->functions.count, sizeof *passes);
    PK_TRY_ALLOC(passes);
    for (size_t i = 0; i < gcov->functions.count; i++) {
        struct pk_name name =
            pk_name_of(&profile->names, pk_gcov_record_at(gcov, gcov->functions.items[i])->name);
        passes[i] = test(&name, arg);
    }
    PK_EACH_GCOV_UNIT (unit, gcov)
        retain_in_unit(
            unit, passes + (unit->is_copy ? &gcov->units.items[unit->twin] : unit)->first_function);
    free(passes);
    return pk_gcov_settle(profile);
}

/* The counters are arcs of a flow, so rounding them makes gcc refuse the function. */
static pk_error *scale(pk_profile *profile, size_t index, struct pk_ratio ratio) {
    if (!ratio.numerator || ratio.numerator % ratio.denominator)
        return pk_error_advise(
            pk_error_new(PK_ERROR_IMPOSSIBLE,
                         "GCC's counters can be scaled only by a whole number above 0"),
            "scale the other profiles up instead");
    struct pk_gcov *gcov = &profile->gcov;
    struct pk_gcov_place place = gcov->functions.items[index];
    struct pk_gcov_sum sum = {NULL, gcov->units.items[place.unit].release,
                              (int64_t)PK_MIN(ratio.numerator / ratio.denominator, INT64_MAX)};
    PK_EACH_GCOV_UNIT (unit, gcov)
        if (unit == &gcov->units.items[place.unit] || (unit->is_copy && unit->twin == place.unit))
            for (unsigned kind = 0; kind < PK_GCOV_KIND_COUNT; kind++)
                pk_gcov_scale_counters(&sum, kind,
                                       &unit->records[place.record].data.counters[kind]);
    struct pk_gcov_record *record = pk_gcov_record_at(gcov, place);
    if (record->graph)
        PK_TRY(pk_gcov_solve(&profile->arena, &record->data.counters[PK_GCOV_ARCS], record->graph));
    if (record->graph && gcov->is_solved)
        profile->blocks.records.items[index].data = *record->graph;
    return NULL;
}

/* One tree often has its .gcno files beside it, and the other not. */
static bool needs_aligning(const pk_profile *profile, const pk_profile *other) {
    const struct pk_gcov *gcov = &profile->gcov;
    for (size_t i = 0; other->names.entries.count && i < gcov->functions.count; i++)
        if (!pk_gcov_record_at(gcov, gcov->functions.items[i])->is_named)
            return true;
    return gcov->is_solved && !other->gcov.is_solved;
}

static pk_error *align(pk_profile *copy, const pk_profile *other) {
    bool drops_graphs = copy->gcov.is_solved && !other->gcov.is_solved;
    PK_EACH_GCOV_UNIT (unit, &copy->gcov)
        PK_EACH_GCOV_RECORD (record, unit)
            record->graph = drops_graphs ? NULL : record->graph;
    PK_TRY(pk_gcov_borrow_names(copy, other, &(size_t){0}));
    PK_TRY(pk_gcov_settle(copy));
    return pk_profile_index_guids(copy, 1);
}

static pk_error *summarize(const pk_profile *profile, struct pk_summary *out) {
    const struct pk_gcov *gcov = &profile->gcov;
    if (gcov->is_solved)
        return pk_kind_blocks.summarize(profile, out);
    struct pk_summary_builder builder = {.summary.functions = gcov->functions.count};
    for (size_t i = 0; i < gcov->functions.count; i++) {
        const struct pk_gcov_counters *arcs =
            &pk_gcov_record_at(gcov, gcov->functions.items[i])->data.counters[PK_GCOV_ARCS];
        for (size_t arc = 0; arc < arcs->count; arc++)
            pk_summary_add(&builder, pk_gcov_arc_weight(arcs, arc));
    }
    return pk_summary_finish(&builder, out);
}

static bool same_summary(const struct pk_gcov_summary *a, const struct pk_gcov_summary *b) {
    return a->form == b->form && a->checksum == b->checksum && a->counters == b->counters &&
           a->runs == b->runs && a->sum_all == b->sum_all && a->run_max == b->run_max &&
           a->sum_max == b->sum_max && a->bucket_count == b->bucket_count &&
           (!a->bucket_count ||
            memcmp(a->buckets, b->buckets, a->bucket_count * sizeof *a->buckets) == 0);
}

/* Names, graphs, stamps, estimated summaries and the layout of a file are provenance. */
static bool same_unit(const struct pk_gcov_unit *a, const struct pk_gcov_unit *b) {
    bool same = b && a->object.version == b->object.version && pk_gcov_same_records(a, b);
    if (!same || a->object.summary_estimated || b->object.summary_estimated)
        return same;
    same = a->object.summary_count == b->object.summary_count;
    for (size_t i = 0; same && i < a->object.summary_count; i++)
        same = same_summary(&a->object.summaries[i], &b->object.summaries[i]);
    return same;
}

static pk_error *equal(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                       bool *same) {
    (void)names;
    const struct pk_gcov *theirs = &b->gcov;
    *same = a->gcov.units.count == theirs->units.count;
    /* A lone .gcda does not hold its path. */
    PK_EACH_GCOV_UNIT (unit, &a->gcov)
        *same = *same &&
                same_unit(unit, theirs->units.count == 1 ? theirs->units.items
                                                         : pk_gcov_find(theirs, unit->object.path));
    return NULL;
}

static uint64_t uses(const pk_profile *profile) {
    (void)profile;
    return 0;
}

static void release(pk_profile *profile) {
    PK_ARRAY_FREE(&profile->gcov.units);
    PK_ARRAY_FREE(&profile->gcov.functions);
    pk_index_release(&profile->gcov.by_path);
    pk_index_release(&profile->gcov.by_ident);
}

const struct pk_kind pk_kind_gcov = {
    .bit = PK_GCOV,
    .name = "GCC",
    .view = &pk_view_gcov,
    .check_merge = pk_gcov_check_merge,
    .merge = pk_gcov_merge,
    .settle = settle,
    .retain = retain,
    .scale = scale,
    .needs_aligning = needs_aligning,
    .align = align,
    .summarize = summarize,
    .equal = equal,
    .uses = uses,
    .release = release,
};
