/* A hash covers the shape of a graph, but neither which edges are counted nor which way round a
 * branch is. Only the graphs show a change in those. */
#include "formats/graph/read.h"
#include "model/blocks/flow.h"
#include "validate/build/build.h"
#include "validate/checks/checks.h"

/* Threads lose a few updates, and longjmp skips a few edges. */
static const double least_deficit = 0.1;
/* Of a function's counts. Less makes no difference to the compiler. */
static const double least_change = 0.01;

/* The graph that the compiler will apply the record to; NULL if there is none or nothing to move.
 */
static const struct pk_graph *graph_for(const struct pk_subject *subject,
                                        const struct pk_record *record) {
    struct pk_span name = pk_name_text(&subject->profile->names, record->name);
    const struct pk_graph *graph =
        name.data ? pk_graphs_find(subject->validation->build->graphs, name, record->data.hash)
                  : NULL;
    return graph && graph->counter_count + graph->select_count == record->data.counter_count &&
                   record->data.counter_count > 1 && pk_counter_weight(&record->data).total
               ? graph
               : NULL;
}

static pk_error *check_flow(const struct pk_subject *subject, const struct pk_record *record,
                            const struct pk_graph *graph) {
    struct pk_arena arena = {0};
    struct pk_block_function function;
    pk_error *error = pk_graph_solve(graph, &record->data, &arena, &function);
    uint64_t deficit = 0;
    for (size_t i = 0; !error && pk_flow_has_exit(&function) && i < function.edge_count; i++)
        deficit = PK_MAX(deficit, function.edges[i].deficit);
    pk_arena_release(&arena);
    if (deficit > 1 &&
        (double)deficit > least_deficit * (double)pk_counter_weight(&record->data).max)
        pk_add_finding(subject, pk_record_finding(subject, PK_RULE_COUNTERS_MOVED, record),
                       "an edge of the build's graph solves to -%" PRIu64
                       ", so its counters have probably moved",
                       deficit);
    return error;
}

/* Whether carrying the record over gave its counters other values. */
static bool has_moved(const struct pk_subject *subject, const struct pk_record *record,
                      const pk_profile *carried) {
    if (!graph_for(subject, record))
        return false;
    struct pk_span name = pk_name_text(&subject->profile->names, record->name);
    pk_name_id id = pk_names_find(&carried->names, name);
    uint32_t found = pk_counters_find(&carried->counters, id, record->data.hash);
    if (found == PK_NONE)
        return false;
    const uint64_t *was = record->data.counts,
                   *is = carried->counters.records.items[found].data.counts;
    double change = 0;
    for (size_t i = 0; i < record->data.counter_count; i++)
        change += (double)(PK_MAX(was[i], is[i]) - PK_MIN(was[i], is[i]));
    return change > least_change * (double)pk_counter_weight(&record->data).total;
}

static void report_moved(const struct pk_subject *subject, const pk_profile *carried) {
    const struct pk_counters *counters = &subject->profile->counters;
    uint64_t moved = 0;
    for (size_t id = 0; id < counters->records.count; id++)
        if (has_moved(subject, &counters->records.items[id], carried))
            moved = pk_saturating_add(moved,
                                      pk_counter_weight(&counters->records.items[id].data).total);
    for (size_t id = 0; moved && id < counters->records.count; id++) {
        if (!has_moved(subject, &counters->records.items[id], carried))
            continue;
        struct pk_finding_details details =
            pk_record_finding(subject, PK_RULE_COUNTERS_MOVED, &counters->records.items[id]);
        details.severity =
            pk_grade_loss(subject, PK_RULE_STALE_FUNCTIONS, pk_percent(moved, subject->total));
        pk_add_finding(subject, details, "it has the same hash, but its counters have moved");
    }
}

static pk_error *check_flows(const struct pk_subject *subject) {
    const struct pk_counters *counters = &subject->profile->counters;
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_graph *graph = graph_for(subject, &counters->records.items[id]);
        if (graph)
            PK_TRY(check_flow(subject, &counters->records.items[id], graph));
    }
    return NULL;
}

/* Only the flow is left to check if the graphs of the training lack their blocks, or do not belong
 * to the profile. */
static pk_error *compare_graphs(const struct pk_subject *subject, struct pk_graphs *trained) {
    PK_TRY(pk_graphs_read_for(trained, subject->validation->options.graphs, subject->profile));
    for (size_t i = 0; i < trained->list.count; i++)
        if (!trained->list.items[i].blocks)
            return check_flows(subject);
    const struct pk_rebase_options options = {sizeof options, .from_graphs = trained,
                                              .onto_graphs = subject->validation->build->graphs,
                                              .lossy = true};
    pk_rebased *rebased;
    pk_error *error = pk_rebase(subject->profile, &options, &rebased);
    if (error && pk_error_code_of(error) == PK_ERROR_INCOMPATIBLE) {
        pk_error_free(error);
        return check_flows(subject);
    }
    PK_TRY(error);
    report_moved(subject, pk_rebased_profile(rebased));
    pk_rebased_free(rebased);
    return NULL;
}

pk_error *pk_check_moved_counters(const struct pk_subject *subject) {
    const struct pk_build *build = subject->validation->build;
    const struct pk_counters *counters = &subject->profile->counters;
    enum { COUNTING = PK_GRAPH_FLAGS | PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY };
    /* The compiler follows the profile's way of counting, which the graphs then do not show. */
    if (!build || !build->graphs || (counters->flags & COUNTING) != build->graphs->flags)
        return NULL;
    struct pk_graphs trained = {0};
    pk_error *error = subject->validation->options.graphs.count ? compare_graphs(subject, &trained)
                                                                : check_flows(subject);
    pk_graphs_release(&trained);
    return error;
}
