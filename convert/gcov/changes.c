/* Whether the counters of a function mean the same to the build as they did in training. */
#include "convert/gcov/match.h"
#include "model/gcov/sites.h"

/* The arcs of one block are adjacent, and nearly always in the same order. */
const struct pk_edge *pk_gcov_same_edge(const struct pk_block_function *graph,
                                        const struct pk_block_function *other, size_t index) {
    enum { MOST_REORDERED = 64 };
    const struct pk_edge *wanted = &other->edges[index];
    for (size_t step = 0; step < MOST_REORDERED; step++) {
        size_t at = step % 2 ? index - step / 2 - 1 : index + step / 2;
        if (at < graph->edge_count && graph->edges[at].from == wanted->from &&
            graph->edges[at].to == wanted->to)
            return &graph->edges[at];
    }
    return NULL;
}

static enum pk_gcov_change compare_graphs(const struct pk_block_function *trained,
                                          const struct pk_block_function *built) {
    if (trained->block_count != built->block_count || trained->edge_count != built->edge_count)
        return PK_GCOV_OTHER_FLOW;
    bool same_arcs = true, all_known = true;
    for (size_t i = 0; i < built->edge_count; i++) {
        const struct pk_edge *edge = pk_gcov_same_edge(trained, built, i);
        if (!edge)
            return PK_GCOV_OTHER_FLOW;
        bool is_counted = pk_gcov_is_counted(&built->edges[i]);
        same_arcs &=
            pk_gcov_is_counted(edge) == is_counted && (!is_counted || edge == &trained->edges[i]);
        all_known &= !is_counted || edge->count != PK_UNKNOWN;
    }
    return same_arcs   ? PK_GCOV_UNCHANGED
           : all_known ? PK_GCOV_OTHER_ARCS_COUNTED
                       : PK_GCOV_OTHER_FLOW;
}

/* gcc reads a kind of counter only for a function that has such sites. */
static enum pk_gcov_change compare_sites(const struct pk_gcov_unit_match *unit,
                                         const struct pk_gcov_function *trained,
                                         const struct pk_gcov_function *built) {
    for (unsigned kind = PK_GCOV_INTERVAL; kind < PK_GCOV_CONDITIONS; kind++) {
        if (!built->counters[kind].count)
            continue;
        if (!pk_gcov_has_kind(trained, kind))
            return PK_GCOV_KIND_MISSING;
        if (!pk_gcov_same_sites(kind, unit->trained->release, trained, unit->built->release, built))
            return PK_GCOV_OTHER_SITES;
    }
    return PK_GCOV_UNCHANGED;
}

enum pk_gcov_change pk_gcov_change_of(const struct pk_gcov_unit_match *unit,
                                      const struct pk_gcov_record *trained,
                                      const struct pk_gcov_record *built) {
    if (trained->data.cfg_checksum != built->data.cfg_checksum)
        return PK_GCOV_OTHER_FLOW;
    bool has_graphs = trained->graph && built->graph;
    bool same_release = unit->trained->object.version == unit->built->object.version;
    if ((!has_graphs && !same_release) || (!same_release && unit->trained->release < PK_GCC(8, 0)))
        return PK_GCOV_NEEDS_GRAPHS;
    if (!pk_gcov_has_kind(&trained->data, PK_GCOV_ARCS))
        return PK_GCOV_KIND_MISSING;
    enum pk_gcov_change change =
        has_graphs ? compare_graphs(trained->graph, built->graph)
        : trained->data.counters[PK_GCOV_ARCS].count == built->data.counters[PK_GCOV_ARCS].count
            ? PK_GCOV_UNCHANGED
            : PK_GCOV_OTHER_FLOW;
    enum pk_gcov_change of_sites = compare_sites(unit, &trained->data, &built->data);
    return of_sites && pk_gcov_can_carry(change) ? of_sites : change;
}
