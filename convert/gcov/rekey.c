#include "convert/gcov/rekey.h"

#include "model/gcov/sites.h"
#include "model/gcov/summaries.h"
#include "support/map.h"
#include "support/os/file.h"
#include "support/sort.h"

/* gcc cannot read a mangled name that is longer than file systems allow. */
enum { LONGEST_FILE_NAME = 255 };

struct rekeying {
    const struct pk_gcov_match *match;
    struct pk_gcov_rekeying *done;
    pk_profile *out;
    PK_MAP(struct pk_keyed) idents;     /* from old to new */
    PK_MAP(struct pk_keyed) file_names; /* the hash of each, and how many objects can have it */
    struct pk_gcov_summary program;     /* in the form of GCC 8, once that is needed */
    struct pk_arena scratch;            /* for one unit */
};

/* A call may lead into any object, so one table of idents serves the whole program. */
static pk_error *index_unit(struct rekeying *rekeying, const struct pk_gcov_unit_match *unit) {
    uint32_t id;
    for (size_t i = 0; unit->trained && i < unit->built->object.function_count; i++) {
        uint32_t record = unit->partners[i].record, new = unit->built->records[i].data.ident;
        uint32_t old = record == PK_NONE ? new : unit->trained->records[record].data.ident;
        if (old != new)
            PK_TRY_ALLOC(PK_MAP_INTERN(&rekeying->idents, old, &id, (struct pk_keyed){old, new}));
    }
    for (size_t i = 0; i < unit->names.count; i++) {
        uint64_t key = pk_hash_bytes(pk_span_of(unit->names.items[i]));
        PK_TRY_ALLOC(PK_MAP_INTERN(&rekeying->file_names, key, &id, (struct pk_keyed){key}));
        rekeying->file_names.items[id].value++;
    }
    return NULL;
}

static void map_targets(struct rekeying *rekeying, unsigned release,
                        struct pk_gcov_counters *calls) {
    struct pk_gcov_site site;
    for (size_t at = 0; rekeying->idents.count && release >= PK_GCC(8, 0) &&
                        pk_gcov_next_site(release, calls, &at, &site);)
        for (int64_t *pair = site.pairs; pair < site.pairs + 2 * site.pair_count; pair += 2) {
            uint32_t id = PK_MAP_FIND(&rekeying->idents, (uint64_t)pair[0]);
            pair[0] = id == PK_NONE ? pair[0] : (int64_t)rekeying->idents.items[id].value;
            rekeying->done->targets += id != PK_NONE;
        }
}

static int most_frequent_first(const void *a, const void *b) {
    const int64_t *x = a, *y = b;
    return x[1] != y[1] ? PK_COMPARE(y[1], x[1]) : PK_COMPARE(x[0], y[0]);
}

static int layout_of(unsigned release) {
    return (release >= PK_GCC(10, 0)) + (release >= PK_GCC(11, 0));
}

/* Puts the most frequent values of a site into the empty one of another layout. */
static size_t convert_site(unsigned from, struct pk_gcov_site old, unsigned to, int64_t *room) {
    int64_t pairs[2 * PK_GCOV_MAX_PAIRS];
    int64_t total = (int64_t)PK_MIN(pk_gcov_magnitude(*old.total), INT64_MAX / 4);
    size_t count = 0;
    for (size_t i = 0; i < old.pair_count; i++) {
        pairs[2 * count] = old.pairs[2 * i];
        pairs[2 * count + 1] =
            PK_MIN(old.pairs[2 * i + 1] / pk_gcov_pair_unit(from), total) * pk_gcov_pair_unit(to);
        count += pairs[2 * count + 1] > 0;
    }
    qsort(pairs, count, 2 * sizeof *pairs, most_frequent_first);
    room[1] = to >= PK_GCC(11, 0) ? (int64_t)count : 0;
    struct pk_gcov_site site;
    size_t size = 0;
    pk_gcov_next_site(to, &(struct pk_gcov_counters){room, PK_GCOV_MAX_SITE}, &size, &site);
    memcpy(site.pairs, pairs, 2 * PK_MIN(count, site.pair_count) * sizeof *pairs);
    *site.total = *old.total < 0 && to >= PK_GCC(10, 0) ? -total : total;
    return size;
}

static pk_error *convert_lists(struct pk_arena *arena, unsigned from, unsigned to,
                               struct pk_gcov_counters *counters) {
    size_t sites = pk_gcov_site_count(from, PK_GCOV_TOPN, counters), size = 0;
    /* Only GCC 11's lists are longer than ten, and they are not converted to themselves. */
    int64_t *values = pk_arena_zeroed(arena, sites, 10 * sizeof *values);
    PK_TRY_ALLOC(values);
    struct pk_gcov_site site;
    for (size_t at = 0; pk_gcov_next_site(from, counters, &at, &site);)
        size += convert_site(from, site, to, values + size);
    *counters = (struct pk_gcov_counters){values, (uint32_t)size};
    return NULL;
}

/* The old graph is solved, so it has a count for whichever arcs the build counts. */
static pk_error *read_off_arcs(struct pk_arena *arena, const struct pk_block_function *trained,
                               const struct pk_block_function *built,
                               struct pk_gcov_counters *arcs) {
    *arcs = (struct pk_gcov_counters){pk_arena_allocate(arena, built->edge_count, sizeof(int64_t))};
    PK_TRY_ALLOC(arcs->values);
    for (size_t i = 0; i < built->edge_count; i++) {
        const struct pk_edge *edge = pk_gcov_same_edge(trained, built, i);
        if (pk_gcov_is_counted(&built->edges[i]))
            arcs->values[arcs->count++] =
                (int64_t)PK_MIN(edge->count, INT64_MAX) - (int64_t)PK_MIN(edge->deficit, INT64_MAX);
    }
    return NULL;
}

/* Conditions and paths serve only coverage, and are numbered in ways that no key covers. */
static void choose_kinds(const struct pk_gcov_unit_match *unit, const struct pk_gcov_record *built,
                         struct pk_gcov_function *function) {
    bool same_release = unit->trained->release == unit->built->release;
    unsigned for_pgo = (1U << PK_GCOV_CONDITIONS) - 1;
    unsigned kinds = (pk_gcov_knows_sites(built) ? built->data.kinds : function->kinds) & for_pgo;
    function->kinds = (uint16_t)(kinds | (same_release ? function->kinds & ~for_pgo : 0));
    for (unsigned kind = PK_GCOV_INTERVAL; kind < PK_GCOV_KIND_COUNT; kind++)
        if (!pk_gcov_has_kind(function, kind) ||
            (kind < PK_GCOV_CONDITIONS && pk_gcov_knows_sites(built) &&
             !built->data.counters[kind].count))
            function->counters[kind] = (struct pk_gcov_counters){0};
}

static pk_error *carry(struct rekeying *rekeying, const struct pk_gcov_unit_match *unit,
                       const struct pk_gcov_record *trained, const struct pk_gcov_record *built,
                       bool solves, struct pk_gcov_record *record) {
    unsigned from = unit->trained->release, to = unit->built->release;
    struct pk_arena *arena = &rekeying->scratch;
    *record = (struct pk_gcov_record){trained->data, PK_NONE};
    PK_TRY_ALLOC(pk_gcov_record_copy(arena, record));
    struct pk_gcov_function *function = &record->data;
    function->ident = built->data.ident;
    function->lineno_checksum = built->data.lineno_checksum;
    choose_kinds(unit, built, function);
    if (solves)
        PK_TRY(
            read_off_arcs(arena, trained->graph, built->graph, &function->counters[PK_GCOV_ARCS]));
    for (unsigned kind = PK_GCOV_TOPN;
         layout_of(from) != layout_of(to) && kind <= PK_GCOV_INDIRECT_CALL; kind++)
        PK_TRY(convert_lists(arena, from, to, &function->counters[kind]));
    map_targets(rekeying, to, &function->counters[PK_GCOV_INDIRECT_CALL]);
    record->graph = built->graph;
    if (built->is_named)
        PK_TRY(pk_gcov_set_name(rekeying->out, record,
                                pk_name_text(&rekeying->match->build->names, built->name)));
    return NULL;
}

/* GCC 8 takes the counts that make code hot from a histogram of the whole program. */
static pk_error *summarize_program(struct rekeying *rekeying) {
    const struct pk_gcov *tree = &rekeying->match->tree->gcov;
    struct pk_gcov_unit *units =
        pk_arena_allocate(&rekeying->scratch, tree->units.count, sizeof *units);
    PK_TRY_ALLOC(units);
    size_t count = 0;
    PK_EACH_GCOV_UNIT (unit, tree)
        if (!unit->is_copy)
            units[count++] = (struct pk_gcov_unit){unit->object, PK_GCC(8, 0), unit->records};
    units->object.summary_count = 0;
    PK_TRY(pk_gcov_estimate_summaries(&rekeying->out->arena, units, count));
    rekeying->program = *units->object.summaries;
    return NULL;
}

/* Only `runs` and `sum_max` mean the same in the summaries of GCC 8 and of later releases. */
static pk_error *convert_summaries(struct rekeying *rekeying, const struct pk_gcov_unit *trained,
                                   struct pk_gcov_unit *unit) {
    bool is_for_8 = unit->release < PK_GCC(9, 0);
    if ((trained->release < PK_GCC(9, 0)) == is_for_8 || !trained->object.summary_count)
        return NULL;
    if (is_for_8 && !rekeying->program.form)
        PK_TRY(summarize_program(rekeying));
    struct pk_gcov_summary summary = is_for_8 ? rekeying->program : (struct pk_gcov_summary){0};
    summary.runs = (uint32_t)PK_MIN(pk_gcov_runs(&trained->object), UINT32_MAX);
    summary.sum_max = PK_MIN(pk_gcov_sum_max(&trained->object), pk_gcov_sum_max_limit(&summary));
    /* It refuses a smaller sum, which a tree of only some objects can have. */
    summary.sum_all = is_for_8 ? PK_MAX(summary.sum_all, summary.sum_max) : 0;
    unit->object.summary_count = 1;
    unit->object.summary_estimated = true;
    PK_TRY_ALLOC(unit->object.summaries =
                     pk_arena_copy(&rekeying->scratch, &summary, 1, sizeof summary));
    return NULL;
}

static pk_error *carry_unit(struct rekeying *rekeying, const struct pk_gcov_unit_match *match,
                            bool *is_carried, struct pk_gcov_unit *unit) {
    const struct pk_gcov_unit *built = match->built, *trained = match->trained;
    struct pk_gcov_rekeying *done = rekeying->done;
    *unit = (struct pk_gcov_unit){trained->object, built->release, .origin = trained->origin};
    unit->object.version = built->object.version;
    unit->object.stamp = built->object.stamp;
    unit->object.big_endian = built->object.big_endian;
    pk_gcov_give_end_mark(&unit->object);
    unit->object.function_count = 0;
    unit->records =
        pk_arena_allocate(&rekeying->scratch, built->object.function_count, sizeof *unit->records);
    PK_TRY_ALLOC(unit->records);
    for (size_t i = 0; i < built->object.function_count; i++) {
        struct pk_gcov_partner partner = match->partners[i];
        if (partner.record == PK_NONE)
            continue;
        const struct pk_gcov_record *old = &trained->records[partner.record],
                                    *new = &built->records[i];
        enum pk_gcov_change change = pk_gcov_change_of(match, old, new);
        if (!pk_gcov_can_carry(change))
            continue;
        PK_TRY(carry(rekeying, match, old, new, change,
                     &unit->records[unit->object.function_count++]));
        is_carried[partner.record] = true;
        done->carried++;
        done->rekeyed += old->data.ident != new->data.ident ||
                         old->data.lineno_checksum != new->data.lineno_checksum;
        done->guessed += partner.is_guessed;
    }
    unit->object.checksum = pk_gcov_unit_checksum(unit);
    return convert_summaries(rekeying, trained, unit);
}

/* Such a name is not written as an alternative, since gcc might then read the wrong file. */
static bool is_shared(const struct rekeying *rekeying, const char *name) {
    uint32_t id = PK_MAP_FIND(&rekeying->file_names, pk_hash_bytes(pk_span_of(name)));
    return id != PK_NONE && rekeying->file_names.items[id].value > 1;
}

static pk_error *add_built_unit(struct rekeying *rekeying, const struct pk_gcov_unit_match *match) {
    const struct pk_gcov_unit *trained = match->trained;
    bool *is_carried =
        pk_arena_zeroed(&rekeying->scratch, trained->object.function_count, sizeof(bool));
    struct pk_gcov_unit unit;
    PK_TRY_ALLOC(is_carried);
    PK_TRY(carry_unit(rekeying, match, is_carried, &unit));
    size_t next = trained->first_function;
    PK_EACH_GCOV_RECORD (record, trained)
        rekeying->done->is_carried[next++] |= is_carried[record - trained->records];
    for (size_t i = 0; i < match->names.count; i++) {
        const char *name = match->names.items[i];
        if ((i && is_shared(rekeying, name)) || strlen(pk_base_name(name)) > LONGEST_FILE_NAME ||
            pk_gcov_find(&rekeying->out->gcov, name))
            continue;
        PK_TRY(pk_gcov_add_unit(rekeying->out, name, &unit, &(struct pk_merge_step){.weight = 1}));
    }
    return NULL;
}

static pk_error *add_other_units(struct rekeying *rekeying) {
    const struct pk_gcov_match *match = rekeying->match;
    const struct pk_gcov *tree = &match->tree->gcov;
    struct pk_gcov *out = &rekeying->out->gcov;
    PK_EACH_GCOV_UNIT (unit, tree) {
        size_t index = unit->is_copy ? unit->twin : (size_t)(unit - tree->units.items);
        if (match->is_taken[index] || pk_gcov_find(out, unit->object.path))
            continue;
        PK_TRY(pk_gcov_add_unit(rekeying->out, unit->object.path, unit,
                                &(struct pk_merge_step){.weight = 1}));
        PK_EACH_GCOV_RECORD (record, &out->units.items[out->units.count - 1]) {
            if (record->is_named)
                PK_TRY(pk_gcov_set_name(rekeying->out, record,
                                        pk_name_text(&match->tree->names, record->name)));
            map_targets(rekeying, unit->release, &record->data.counters[PK_GCOV_INDIRECT_CALL]);
        }
    }
    return NULL;
}

static pk_error *rekey(struct rekeying *rekeying) {
    const struct pk_gcov_match *match = rekeying->match;
    const pk_profile *tree = match->tree;
    PK_TRY_ALLOC(rekeying->done->is_carried =
                     pk_allocate_zeroed(tree->gcov.functions.count, sizeof(bool)));
    PK_TRY(pk_profile_note_origin(rekeying->out, &tree->meta));
    for (size_t i = 0; i < match->count; i++)
        PK_TRY(index_unit(rekeying, &match->units[i]));
    for (size_t i = 0; i < match->count; i++) {
        if (match->units[i].trained)
            PK_TRY(add_built_unit(rekeying, &match->units[i]));
        pk_arena_release(&rekeying->scratch);
    }
    PK_TRY(add_other_units(rekeying));
    PK_TRY(pk_gcov_settle(rekeying->out));
    return pk_profile_index_guids(rekeying->out, 1);
}

pk_error *pk_gcov_rekey(const struct pk_gcov_match *match, struct pk_gcov_rekeying *done,
                        pk_profile **out) {
    *done = (struct pk_gcov_rekeying){0};
    PK_TRY(pk_profile_new(PK_GCOV, out));
    struct rekeying rekeying = {match, done, *out};
    pk_error *error = rekey(&rekeying);
    PK_MAP_FREE(&rekeying.idents);
    PK_MAP_FREE(&rekeying.file_names);
    pk_arena_release(&rekeying.scratch);
    return pk_profile_drop_on_error(error, out);
}
