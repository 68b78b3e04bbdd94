/* Which kind of profile can become which, and what that takes. No count is made up. Where a
 * conversion is impossible, its row says why, and what to do instead. */
#include "convert/routes.h"

#include "model/graph/graphs.h"

static const struct route {
    unsigned from, to;
    bool needs_graph;
    pk_route *run;
    const char *why_not, *instead;
} routes[] = {
    {PK_COUNTERS, PK_BLOCKS, .needs_graph = true, .run = pk_route_solve_counters},
    {PK_COUNTERS, PK_BLOCKS, .run = pk_route_counter_entries},
    {PK_SAMPLES, PK_BLOCKS, .run = pk_route_sample_entries},
    {PK_BLOCKS, PK_SAMPLES, .run = pk_route_lines_to_samples},
    {PK_COUNTERS, PK_SAMPLES, .why_not = "samples belong to source lines, and counters have none",
     .instead = "build with the compiler's --coverage and convert the .gcda files, or record "
                "samples with perf"},
    {PK_SAMPLES, PK_COUNTERS,
     .why_not = "counters belong to the edges of one compiler's graph, which samples do not know",
     .instead = "write sample-text or sample-ext, or build with -fprofile-generate and run that"},
    {PK_BLOCKS, PK_COUNTERS,
     .why_not = "counters belong to another graph, and need its hash and spanning tree",
     .instead = "build with -fprofile-generate and run that; a .gcda can become a sample profile"},
    {PK_GCOV, PK_COUNTERS,
     .why_not = "clang's counters belong to another graph, and need its hash and spanning tree",
     .instead = "build with clang -fprofile-generate and run that"},
    {PK_COUNTERS | PK_SAMPLES | PK_BLOCKS, PK_GCOV,
     .why_not = "gcc's counters belong to its own graph, and need its checksums",
     .instead = "build with gcc -fprofile-generate and run that"},
    {PK_HEAP, PK_SAMPLES | PK_BLOCKS | PK_GCOV, .why_not = "it records allocations, not executions",
     .instead = "write it as YAML, JSON or an indexed profile"},
};

static const struct route *find_route(unsigned from, unsigned to, bool has_graph) {
    for (size_t i = 0; i < PK_COUNT_OF(routes); i++)
        if ((routes[i].from & from) && (routes[i].to & to) && routes[i].needs_graph == has_graph)
            return &routes[i];
    return NULL;
}

static pk_error *follow_route(pk_profile *profile, const struct route *route,
                              struct pk_route_step *step) {
    if (profile->kinds & PK_HEAP) {
        pk_error *loss = pk_error_new(PK_ERROR_LOSSY, "%s profiles cannot hold its heap data",
                                      pk_kinds_name(route->to));
        pk_error_advise(pk_error_in_file(loss, profile->meta.origin), "drop that to go on");
        PK_TRY(pk_accept_loss(loss, step->target->lossy, step->listener));
    }
    PK_TRY(pk_profile_new(route->to, &step->into));
    pk_error *error = pk_profile_note_origin(step->into, &profile->meta);
    if (!error)
        error = pk_error_in_file(route->run(step), profile->meta.origin);
    if (error)
        pk_profile_free(step->into);
    else
        pk_profile_replace(profile, step->into);
    return error;
}

static pk_error *change_kind(pk_profile *profile, const struct pk_format *format,
                             struct pk_route_step *step) {
    bool has_graph = step->options->graphs.count > 0;
    unsigned wanted = format ? format->info.kinds : PK_ALL_KINDS;
    if (has_graph) {
        PK_TRY(pk_graph_check_profile(profile));
        if (!(wanted & PK_BLOCKS))
            return pk_error_suggest(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                                 "graphs give block counts, which the %s format "
                                                 "cannot hold",
                                                 format ? format->info.name : ""),
                                    PK_REMEDY_CHOOSE_OUTPUT_FORMAT, "write csv, yaml or json");
    } else if (!format || (profile->kinds & wanted)) {
        return NULL;
    }
    const struct route *route = find_route(profile->kinds, wanted, has_graph);
    if (!route)
        return NULL;
    if (route->run)
        return follow_route(profile, route, step);
    pk_error *error =
        pk_error_new(PK_ERROR_IMPOSSIBLE, "%s profiles cannot become %s profiles: %s",
                     pk_kinds_name(profile->kinds), pk_kinds_name(wanted), route->why_not);
    if (profile->kinds & PK_COUNTERS)
        pk_error_set_fault(error, PK_FAULT_COUNTERS_NOT_CONVERTIBLE, 0);
    return pk_error_in_file(pk_error_advise(error, route->instead), profile->meta.origin);
}

pk_error *pk_step_route(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_block_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->blocks);
    struct pk_route_step step = {profile, NULL, &options, conversion->target,
                                 &conversion->options->listener};
    if (options.probe) {
        PK_TRY(pk_graph_check_profile(profile));
        pk_counters_number(profile);
    }
    return change_kind(profile, conversion->format, &step);
}
