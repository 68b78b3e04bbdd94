/* Which kind of profile can become which, and what that takes. A route invents nothing: where there
 * is no honest one, the row says why, and what would work. */
#include "convert/routes.h"

#include "formats/block/address_map.h"
#include "formats/block/csv/csv.h"
#include "formats/block/module.h"
#include "model/blocks/flow.h"
#include "model/graph/graphs.h"
#include "support/io/source.h"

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
    {PK_HEAP, PK_SAMPLES | PK_BLOCKS, .why_not = "it records allocations, not executions",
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

/* clang dumps no function whose counters are all zero. */
static pk_error *make_probe(pk_profile *profile) {
    enum { FIRST_PROBE_COUNT = 1000 };
    PK_TRY(pk_graph_check_profile(profile));
    for (size_t i = 0; i < profile->counters.records.count; i++) {
        struct pk_record_data *data = &profile->counters.records.items[i].data;
        for (size_t counter = 0; counter < data->counter_count; counter++)
            data->counts[counter] = FIRST_PROBE_COUNT + counter;
        /* clang checks the counts of call targets against those of their blocks. */
        for (size_t site = 0; site < pk_site_total(data); site++)
            data->sites[site].count = 0;
    }
    return NULL;
}

static bool is_format(const struct pk_format *format, const char *name) {
    return format && strcmp(format->info.name, name) == 0;
}

static bool all_have_scale(const struct pk_blocks *blocks, enum pk_block_scale scale) {
    for (size_t i = 0; i < blocks->records.count; i++)
        if (blocks->records.items[i].data.scale != scale)
            return false;
    return true;
}

/* Only the CSV writer converts. Elsewhere, the scale corrects the guess about the input, unless a
 * binary or module has supplied entry counts, with which the user means a conversion. */
static pk_error *apply_scale(pk_profile *profile, const struct pk_conversion *conversion,
                             bool has_module) {
    struct pk_block_write_options options;
    pk_options_load(&options, sizeof options, conversion->target->blocks);
    if (!options.scale || is_format(conversion->format, "csv"))
        return NULL;
    if (profile->blocks.scale_guessed &&
        !(pk_profile_uses(profile, PK_BLOCKS) & PK_USES_BLOCK_PLACES) && !has_module)
        return pk_error_in_file(pk_csv_set_scale(profile, options.scale), profile->meta.origin);
    if (all_have_scale(&profile->blocks, options.scale))
        return NULL;
    return pk_error_suggest(
        pk_error_new(PK_ERROR_USAGE, "values are converted to another scale only for a CSV output"),
        PK_REMEDY_CHOOSE_INPUT_SCALE, "write csv, or state the scale of CSV inputs");
}

static void warn_of_negative_edges(const pk_profile *profile, const struct pk_listener *listener) {
    size_t affected = 0;
    const char *first = NULL;
    for (size_t i = 0; i < profile->blocks.records.count; i++) {
        const struct pk_block_record *record = &profile->blocks.records.items[i];
        if (pk_flow_first_negative(&record->data) && !affected++)
            first = pk_name_text(&profile->names, record->name).data;
    }
    if (affected)
        pk_diagnose(
            listener,
            PK_WARN(PK_FAULT_FLOW_NEGATIVE_EDGE, .file = profile->meta.origin, .function = first),
            "an edge solves to less than 0 here and in %zu other functions, so their counts "
            "are off; the usual causes are threads without -fprofile-update=atomic, longjmp, "
            "exit, and a graph from another compiler",
            affected - 1);
}

/* Slots that came through YAML have not met their module yet. */
static pk_error *apply_module(pk_profile *profile, const char *module,
                              const struct pk_conversion *conversion) {
    bool has_slots = pk_blocks_have_slots(&profile->blocks);
    bool has_functions = profile->blocks.records.count > 0;
    if (has_slots == has_functions || has_functions != is_format(conversion->format, "llvmprof"))
        return NULL;
    struct pk_source source = {0};
    PK_TRY(pk_source_open_text(&source, module));
    return pk_source_finish(
        &source, has_slots ? pk_module_explain_slots(profile, source.bytes)
                           : pk_module_make_slots(profile, source.bytes, conversion->target));
}

/* The CSV reader joins at once. Rows that came through YAML have not met their binary yet. */
static pk_error *apply_binary(pk_profile *profile, const struct pk_route_step *step) {
    if (!step->options->binary || !profile->blocks.records.count ||
        (pk_profile_uses(profile, PK_BLOCKS) & PK_USES_BLOCK_PLACES))
        return NULL;
    struct pk_read_options read = {.binary = step->options->binary, .listener = *step->listener};
    return pk_error_in_file(pk_address_map_join(profile, &read), profile->meta.origin);
}

pk_error *pk_step_route(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_block_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->blocks);
    struct pk_route_step step = {profile, NULL, &options, conversion->target,
                                 &conversion->options->listener};
    if (options.probe)
        PK_TRY(make_probe(profile));
    PK_TRY(apply_binary(profile, &step));
    /* The CSV reader does this at once too; this is for rows that came through YAML. */
    if (options.module && (!profile->meta.format || strcmp(profile->meta.format, "csv") != 0))
        PK_TRY(pk_module_add_entry_counts(profile, options.module));
    warn_of_negative_edges(profile, step.listener);
    bool had_blocks = profile->kinds & PK_BLOCKS;
    PK_TRY(change_kind(profile, conversion->format, &step));
    if (!had_blocks)
        warn_of_negative_edges(profile, step.listener);
    PK_TRY(apply_scale(profile, conversion,
                       options.module && !is_format(conversion->format, "llvmprof")));
    return options.module ? apply_module(profile, options.module, conversion) : NULL;
}
