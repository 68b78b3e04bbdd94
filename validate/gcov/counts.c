/* The counters of a tree, as gcc checks them when it reads a function's profile. */
#include "model/blocks/flow.h"
#include "model/gcov/sites.h"
#include "support/sort.h"
#include "validate/gcov/checks.h"

struct tally {
    size_t full_lists, sites;
    PK_ARRAY(struct pk_keyed) blocks; /* the sorted counts of one function */
};

static bool check_arcs(const struct pk_subject *about, const struct pk_gcov_record *record) {
    const struct pk_gcov_counters *arcs = &record->data.counters[PK_GCOV_ARCS];
    for (size_t i = 0; arcs->values && i < arcs->count; i++)
        if (arcs->values[i] < 0) {
            pk_add_finding(about, pk_gcda_finding(about, PK_RULE_GCDA_NEGATIVE_COUNT, record),
                           "its arc counter %zu is %" PRId64, i, arcs->values[i]);
            return false;
        }
    const struct pk_edge *edge = record->graph ? pk_flow_first_negative(record->graph) : NULL;
    if (edge)
        pk_add_finding(about, pk_gcda_finding(about, PK_RULE_GCDA_NEGATIVE_COUNT, record),
                       "the arc from block %" PRId32 " to block %" PRId32 " solves to -%" PRIu64,
                       (int32_t)edge->from, (int32_t)edge->to, edge->deficit);
    return !edge;
}

/* A .gcno does not say which block has which site, so the total has to be that of some block. gcc
 * compares them only where it finds a value to use. */
static pk_error *check_totals(const struct pk_subject *about, unsigned release,
                              const struct pk_gcov_record *record, struct tally *tally) {
    const struct pk_block_function *graph = record->graph;
    size_t count = graph->block_count;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&tally->blocks, 2 * count + 1) && tally->blocks.items);
    struct pk_keyed *blocks = tally->blocks.items;
    for (size_t i = 0; i < count; i++)
        if ((blocks[i].key = pk_block_executions(graph, i)) == PK_UNKNOWN)
            return NULL;
    pk_sort_keyed_with(blocks, count, blocks + count);
    struct pk_gcov_site site;
    for (size_t at = 0, number = 0;
         pk_gcov_next_site(release, &record->data.counters[PK_GCOV_TOPN], &at, &site); number++) {
        uint64_t total = pk_gcov_magnitude(*site.total);
        if (site.pair_count && total && !pk_find_keyed(blocks, count, total))
            pk_add_finding(about, pk_gcda_finding(about, PK_RULE_GCDA_SITE_TOTAL, record),
                           "its value site %zu has the total %" PRIu64 ", which no block has",
                           number, total);
    }
    return NULL;
}

static void check_targets(const struct pk_subject *about, const struct pk_gcov_unit *unit,
                          const struct pk_gcov_record *record, struct pk_gcov_site site) {
    const pk_profile *build = about->validation->gcda_build;
    for (const int64_t *pair = site.pairs; pair < site.pairs + 2 * site.pair_count; pair += 2) {
        if (pair[1] <= 0 || pk_gcov_find_ident(&about->profile->gcov, pair[0]) ||
            (build && pk_gcov_find_ident(&build->gcov, pair[0])))
            continue;
        uint64_t calls = (uint64_t)(pair[1] / pk_gcov_pair_unit(unit->release));
        pk_add_finding(about,
                       PK_FINDING(GCDA_TARGET_UNKNOWN, .name = pk_subject_name(about, record->name),
                                  .counts = calls, .severity = unit->stands_alone ? PK_NOTE : 0),
                       "%" PRIu64 " of its calls lead to the unknown ident %" PRId64, calls,
                       pair[0]);
    }
}

static void check_values(const struct pk_subject *about, const struct pk_gcov_unit *unit,
                         const struct pk_gcov_record *record, struct tally *tally) {
    const struct pk_gcov_counters *counters = record->data.counters;
    struct pk_gcov_site site;
    for (unsigned kind = PK_GCOV_TOPN; kind <= PK_GCOV_INDIRECT_CALL; kind++)
        for (size_t at = 0; pk_gcov_next_site(unit->release, &counters[kind], &at, &site);) {
            tally->sites++;
            tally->full_lists += *site.total < 0;
            if (kind == PK_GCOV_INDIRECT_CALL)
                check_targets(about, unit, record, site);
        }
    if (counters[PK_GCOV_TIME].count && pk_gcov_value(&counters[PK_GCOV_TIME], 0) < 0)
        pk_add_finding(about,
                       PK_FINDING(GCDA_NEGATIVE_TIME, .name = pk_subject_name(about, record->name),
                                  .repair = PK_REWRITE),
                       "the rank of its first call is %" PRId64, counters[PK_GCOV_TIME].values[0]);
}

static pk_error *check_unit(const struct pk_subject *subject, const struct pk_gcov_unit *unit,
                            struct tally *tally) {
    struct pk_subject about = pk_about_unit(subject, unit);
    PK_EACH_GCOV_RECORD (record, unit) {
        bool flows = check_arcs(&about, record);
        if (unit->release < PK_GCC(8, 0))
            continue;
        if (flows && record->graph && record->data.counters[PK_GCOV_TOPN].count)
            PK_TRY(check_totals(&about, unit->release, record, tally));
        check_values(&about, unit, record, tally);
    }
    return NULL;
}

/* The copies of an inline function that the linker discards hold zeros, and are no news. */
static pk_error *check_never_ran(const struct pk_subject *subject) {
    const struct pk_gcov *gcov = &subject->profile->gcov;
    size_t count = gcov->functions.count, never_ran = 0, distinct = 0;
    struct pk_keyed *functions = pk_scratch(subject, count, 2 * sizeof *functions);
    PK_TRY_ALLOC(functions);
    for (size_t i = 0; i < count; i++) {
        const struct pk_gcov_function *function =
            &pk_gcov_record_at(gcov, gcov->functions.items[i])->data;
        functions[i].key = (uint64_t)function->ident << 1 |
                           !pk_gcov_weigh_arcs(&function->counters[PK_GCOV_ARCS]).max;
    }
    pk_sort_keyed_with(functions, count, functions + count);
    for (size_t i = 0; i < count; i++)
        if (!i || functions[i].key >> 1 != functions[i - 1].key >> 1) {
            distinct++;
            never_ran += functions[i].key & 1;
        }
    if (never_ran && never_ran < distinct)
        pk_add_finding(subject, PK_FINDING(GCDA_NEVER_RAN, .name = NULL),
                       "%zu of its %zu functions never ran", never_ran, distinct);
    return NULL;
}

pk_error *pk_check_gcda_counts(const struct pk_subject *subject) {
    struct tally tally = {0};
    pk_error *error = NULL;
    PK_EACH_GCOV_UNIT (unit, &subject->profile->gcov)
        if (!error && !unit->is_copy)
            error = check_unit(subject, unit, &tally);
    PK_ARRAY_FREE(&tally.blocks);
    if (tally.full_lists)
        pk_add_finding(subject, PK_FINDING(GCDA_LIST_FULL, .name = NULL),
                       "%zu of its %zu lists of values were full", tally.full_lists, tally.sites);
    return error ? error : check_never_ran(subject);
}
