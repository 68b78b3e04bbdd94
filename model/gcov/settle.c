/* Deriving, from the units of a finished tree, what listings and checks work with. */
#include "model/blocks/flow.h"
#include "model/gcov/compilation.h"
#include "model/gcov/keys.h"
#include "model/profile.h"
#include "support/io/sink.h"
#include "support/os/file.h"
#include "support/sort.h"

size_t pk_gcov_counted_arcs(const struct pk_block_function *graph) {
    size_t count = 0;
    for (size_t i = 0; i < graph->edge_count; i++)
        count += pk_gcov_is_counted(&graph->edges[i]);
    return count;
}

pk_error *pk_gcov_solve(struct pk_arena *arena, const struct pk_gcov_counters *arcs,
                        struct pk_block_function *graph) {
    size_t next = 0, unsolved;
    for (size_t i = 0; i < graph->edge_count; i++) {
        struct pk_edge *edge = &graph->edges[i];
        if (pk_gcov_is_counted(edge)) {
            int64_t value = pk_gcov_value(arcs, next++);
            edge->count = value < 0 ? 0 : (uint64_t)value;
            edge->deficit = value < 0 ? -(uint64_t)value : 0;
        } else {
            *edge = (struct pk_edge){edge->from, edge->to, edge->probability,
                                     edge->flags & ~(unsigned)PK_EDGE_SOLVED, PK_UNKNOWN};
        }
    }
    return pk_flow_solve(arena, graph, &unsolved);
}

/* The unit with the longest path is the original. The path of a copy is a tail of that path. */
static void mark_group(struct pk_gcov *gcov, const char **paths, const struct pk_keyed *group,
                       size_t count) {
    size_t best = (size_t)group[0].value;
    for (size_t i = 1; i < count; i++)
        if (strlen(paths[group[i].value]) > strlen(paths[best]))
            best = (size_t)group[i].value;
    for (size_t i = 0; i < count; i++) {
        size_t id = (size_t)group[i].value;
        struct pk_gcov_unit *unit = &gcov->units.items[id];
        unit->is_copy = id != best && pk_gcov_is_tail(paths[id], paths[best]) &&
                        pk_gcov_same_records(unit, &gcov->units.items[best]);
        unit->twin =
            unit->is_copy || (id != best && pk_gcov_has_stamp(unit)) ? (uint32_t)best : PK_NONE;
    }
}

static pk_error *find_twins(struct pk_gcov *gcov, struct pk_arena *scratch) {
    size_t count = gcov->units.count;
    struct pk_keyed *units = pk_arena_allocate(scratch, count, 2 * sizeof *units);
    const char **paths = pk_arena_allocate(scratch, count, sizeof *paths);
    PK_TRY_ALLOC(units && paths);
    for (size_t i = 0; i < count; i++) {
        const struct pk_gcov_unit *unit = &gcov->units.items[i];
        PK_TRY_ALLOC(paths[i] = pk_gcov_plain_path(scratch, unit->object.path));
        units[i] = (struct pk_keyed){pk_gcov_compilation_key(unit, paths[i]), i};
    }
    pk_sort_keyed_with(units, count, units + count);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && units[end].key == units[begin].key)
            end++;
        mark_group(gcov, paths, units + begin, end - begin);
    }
    return NULL;
}

/* Spelled like a static function of LLVM's, so that it pairs up whichever directory it is in. */
static pk_error *label_unit(pk_profile *profile, struct pk_gcov_unit *unit, struct pk_sink *label) {
    const char *path = pk_gcov_plain_path(&profile->arena, unit->object.path);
    PK_TRY_ALLOC(path);
    PK_EACH_GCOV_RECORD (record, unit) {
        if (record->is_named)
            continue;
        label->used = 0;
        pk_put_span(label, (struct pk_span){path, strnlen(path, PK_GCOV_LABEL_PATH)});
        pk_put_text(label, ";#");
        pk_put_decimal(label, record->data.ident);
        PK_TRY(pk_sink_finish(label));
        PK_TRY_ALLOC((record->name = pk_names_add(&profile->names, pk_sink_bytes(label))) !=
                     PK_NONE);
    }
    return NULL;
}

pk_error *pk_gcov_list_functions(pk_profile *profile, size_t index) {
    struct pk_gcov *gcov = &profile->gcov;
    struct pk_gcov_unit *unit = &gcov->units.items[index];
    struct pk_sink label = {0};
    pk_error *error = unit->is_copy ? NULL : label_unit(profile, unit, &label);
    pk_sink_release(&label);
    PK_TRY(error);
    unit->first_function = gcov->functions.count;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&gcov->functions, unit->object.function_count));
    for (uint32_t i = 0; !unit->is_copy && i < unit->object.function_count; i++) {
        const struct pk_gcov_function *function = &unit->records[i].data;
        if (function->is_placeholder)
            continue;
        PK_TRY_ALLOC(pk_gcov_find_ident(gcov, function->ident) ||
                     pk_index_add(&gcov->by_ident, function->ident, gcov->functions.count));
        gcov->functions.items[gcov->functions.count++] = (struct pk_gcov_place){(uint32_t)index, i};
    }
    return NULL;
}

static pk_error *solve_graphs(pk_profile *profile) {
    struct pk_gcov *gcov = &profile->gcov;
    size_t solved = 0;
    for (size_t i = 0; i < gcov->functions.count; i++) {
        struct pk_gcov_record *record = pk_gcov_record_at(gcov, gcov->functions.items[i]);
        if (record->graph)
            PK_TRY(pk_gcov_solve(&profile->arena, &record->data.counters[PK_GCOV_ARCS],
                                 record->graph));
        solved += record->graph != NULL;
    }
    gcov->is_solved = solved && solved == gcov->functions.count;
    for (size_t i = 0; gcov->is_solved && i < solved; i++) {
        const struct pk_gcov_record *record = pk_gcov_record_at(gcov, gcov->functions.items[i]);
        PK_TRY(pk_blocks_adopt(profile, record->name, record->graph));
    }
    return NULL;
}

void pk_gcov_unsettle(pk_profile *profile) {
    if (profile->gcov.functions.count)
        pk_index_clear(&profile->gcov.by_ident);
    profile->gcov.functions.count = profile->blocks.records.count = 0;
    profile->gcov.is_solved = profile->gcov.is_settled = false;
}

pk_error *pk_gcov_settle(pk_profile *profile) {
    struct pk_arena scratch = {0};
    pk_gcov_unsettle(profile);
    pk_error *error = find_twins(&profile->gcov, &scratch);
    pk_arena_release(&scratch);
    PK_TRY(error);
    for (size_t i = 0; i < profile->gcov.units.count; i++)
        PK_TRY(pk_gcov_list_functions(profile, i));
    profile->gcov.is_settled = true;
    return solve_graphs(profile);
}
