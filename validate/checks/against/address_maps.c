/* Comparing a profile with the basic-block address maps of a build. */
#include "model/blocks/pairs.h"
#include "model/names/identity.h"
#include "support/map.h"
#include "support/sort.h"
#include "validate/build/build.h"
#include "validate/checks/checks.h"

/* The entry counts by symbol. Static functions may share one, and their sum is still a bound. */
typedef PK_MAP(struct pk_keyed) entry_sums;

static void check_map_within(const struct pk_subject *subject, const pk_profile *map,
                             const entry_sums *sums) {
    double allowed = 1 + pk_threshold(subject, PK_MAP_EXCESS_PERCENT) / 100;
    for (size_t id = 0; id < map->blocks.records.count; id++) {
        const struct pk_block_record *record = &map->blocks.records.items[id];
        uint32_t at = PK_MAP_FIND(sums, pk_name_guid(&map->names, record->name));
        uint64_t mapped = record->data.entry_count;
        uint64_t sum = at == PK_NONE ? PK_UNKNOWN : sums->items[at].value;
        if (mapped == PK_UNKNOWN || sum == PK_UNKNOWN ||
            (double)mapped <= allowed * (double)sum + (sum > 0))
            continue;
        pk_add_finding(subject,
                       PK_FINDING(ENTRY_COUNT_MAP_EXCEEDS_PROFILE,
                                  .name = &map->names.entries.items[record->name]),
                       "its entry count is %" PRIu64 ", and %" PRIu64 " in %s", sum, mapped,
                       pk_profile_origin(map));
    }
}

pk_error *pk_check_maps_within(const struct pk_subject *subject, const uint64_t *entries) {
    const struct pk_build *build = subject->validation->build;
    if (!build || !build->maps.count)
        return NULL;
    entry_sums sums = {0};
    bool has_memory = true;
    for (uint32_t id = 0, at; has_memory && id < subject->profile->names.entries.count; id++) {
        uint64_t symbol = pk_function_key(*pk_subject_name(subject, id), PK_SAME_SYMBOL);
        if ((has_memory = PK_MAP_INTERN(&sums, symbol, &at, (struct pk_keyed){symbol})))
            sums.items[at].value = pk_saturating_add(sums.items[at].value, entries[id]);
    }
    for (size_t i = 0; has_memory && i < build->maps.count; i++)
        check_map_within(subject, build->maps.items[i], &sums);
    PK_MAP_FREE(&sums);
    return has_memory ? NULL : pk_error_no_memory();
}

/* The best that any of the maps offers a function. */
struct counterpart {
    const struct pk_block_function *function;
    const char *file;
    bool same_ids;
};

static pk_error *pair_with(const pk_profile *dump, const pk_profile *map,
                           struct counterpart *best) {
    struct pk_block_partner *partners;
    pk_error *error = pk_blocks_pair(dump, map, NULL, &partners);
    for (size_t id = 0; !error && id < dump->blocks.records.count; id++)
        if (partners[id].record != PK_NONE && !best[id].same_ids)
            best[id] = (struct counterpart){&map->blocks.records.items[partners[id].record].data,
                                            pk_profile_origin(map), partners[id].same_ids};
    free(partners);
    return error;
}

/* Fills in the fit, and gives the severity of the functions that no map has. */
static enum pk_severity measure_fit(const struct pk_subject *subject,
                                    const struct counterpart *best) {
    const struct pk_blocks *blocks = &subject->profile->blocks;
    struct pk_build_fit fit = {0};
    uint64_t lost = 0;
    bool any_found = false;
    for (size_t id = 0; id < blocks->records.count; id++) {
        struct pk_finding_details details =
            pk_block_finding(subject, PK_RULE_UNMATCHED_FUNCTIONS, &blocks->records.items[id]);
        pk_fit_add(&fit, details.counts, best[id].same_ids);
        fit.mismatched_functions += best[id].function && !best[id].same_ids;
        any_found |= best[id].function != NULL;
        if (!best[id].function && pk_is_wanted(subject->validation, details.rule, details.name))
            lost = pk_saturating_add(lost, details.counts);
    }
    pk_set_fit(subject, fit);
    /* Relative frequencies do not say what a function is worth. */
    if (!fit.counts)
        return any_found ? PK_WARNING : PK_ERROR;
    return pk_grade_loss(subject, PK_RULE_UNMATCHED_FUNCTIONS, pk_percent(lost, fit.counts));
}

static void compare_with_map(const struct pk_subject *subject, const struct pk_block_record *record,
                             struct counterpart mapped, enum pk_severity if_absent) {
    const struct pk_block_function *rows = &record->data;
    struct pk_finding_details details =
        pk_block_finding(subject, PK_RULE_FLOW_BLOCK_IDS_DIFFER, record);
    if (!mapped.function) {
        details.rule = PK_RULE_UNMATCHED_FUNCTIONS;
        details.severity = if_absent;
        pk_add_finding(subject, details, "it is not in the build");
    } else if (!mapped.same_ids) {
        pk_add_finding(subject, details,
                       "the ids of its %" PRIu32 " rows are not those of its %" PRIu32
                       " blocks in %s",
                       rows->block_count, mapped.function->block_count, mapped.file);
    } else if (rows->scale == PK_SCALE_ABSOLUTE && rows->entry_count != PK_UNKNOWN &&
               mapped.function->entry_count != PK_UNKNOWN &&
               !pk_frequency_is_near((double)rows->entry_count,
                                     (double)mapped.function->entry_count)) {
        details.rule = PK_RULE_ENTRY_COUNT_MAP_DIFFERS;
        pk_add_finding(subject, details,
                       "its entry row is %" PRIu64 ", and its entry count in %s is %" PRIu64,
                       rows->entry_count, mapped.file, mapped.function->entry_count);
    }
}

/* Counts that were measured before inlining only bound those of a map. */
static pk_error *bound_maps(const struct pk_subject *subject) {
    const struct pk_blocks *blocks = &subject->profile->blocks;
    uint64_t *entries = pk_scratch_by_name(subject, sizeof *entries);
    PK_TRY_ALLOC(entries);
    for (size_t id = 0; id < blocks->records.count; id++) {
        const struct pk_block_record *record = &blocks->records.items[id];
        entries[record->name] = pk_saturating_add(entries[record->name], record->data.entry_count);
    }
    return pk_check_maps_within(subject, entries);
}

pk_error *pk_check_address_maps(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    const struct pk_blocks *blocks = &subject->profile->blocks;
    if (!build || !blocks->records.count)
        return NULL;
    if (blocks->records.items[0].data.id_space != PK_IDS_MACHINE)
        return bound_maps(subject);
    struct counterpart *best = pk_scratch(subject, blocks->records.count, sizeof *best);
    PK_TRY_ALLOC(best);
    for (size_t i = 0; i < build->maps.count; i++)
        PK_TRY(pair_with(subject->profile, build->maps.items[i], best));
    enum pk_severity if_absent = measure_fit(subject, best);
    for (size_t id = 0; id < blocks->records.count; id++)
        compare_with_map(subject, &blocks->records.items[id], best[id], if_absent);
    return NULL;
}
