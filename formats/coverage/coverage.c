/* Reading the binaries and decoding their functions, on every core. */
#include "formats/coverage/coverage.h"

#include "support/os/parallel.h"
#include "support/pipeline.h"

enum { FUNCTIONS_PER_TASK = 2048 };

/* Most of each binary may repeat the others, so each is joined while the next ones are read. */
struct binaries {
    struct pk_coverage *coverage;
    const struct pk_listed_file *files;
    size_t count;
    bool wants_linked; /* of the files that were found in a directory */
    bool found_mapping;
    struct reading {
        const struct binaries *binaries;
        const struct pk_listed_file *file;
        struct pk_covmap covmap;
        pk_error *error;
    } readings[PK_PIPELINE_SLOTS];
};

static pk_error *read_object(struct pk_object *object, void *arg) {
    struct reading *reading = arg;
    const struct pk_coverage *coverage = reading->binaries->coverage;
    if (!reading->file->is_named &&
        (object->type == PK_OBJECT_LINKED) != reading->binaries->wants_linked)
        return NULL;
    return pk_covmap_add_object(&reading->covmap, object, coverage->options.compilation_directory,
                                coverage->threads);
}

static void read_binary(void *arg, size_t index, size_t slot) {
    struct binaries *binaries = arg;
    struct reading *reading = &binaries->readings[slot];
    const struct pk_listed_file *file = &binaries->files[index];
    reading->binaries = binaries;
    reading->file = file;
    pk_covmap_clear(&reading->covmap);
    if (!file->passed_over && (!file->is_named || binaries->wants_linked))
        reading->error = pk_each_listed_object(file, read_object, reading);
}

static pk_error *join_binaries(void *arg, struct pk_pipeline *pipeline) {
    struct binaries *binaries = arg;
    for (size_t i = 0; i < binaries->count; i++) {
        struct reading *reading = &binaries->readings[pk_pipeline_take(pipeline)];
        pk_error *error = reading->error;
        reading->error = NULL;
        PK_TRY(error);
        binaries->found_mapping |= !reading->file->is_named && reading->covmap.units.count;
        PK_TRY(pk_coverage_add(binaries->coverage, &reading->covmap, reading->file->path));
    }
    return NULL;
}

pk_error *pk_coverage_read(struct pk_coverage *coverage, const struct pk_listed_file *files,
                           size_t count) {
    struct binaries binaries = {coverage, files, count, .wants_linked = true};
    PK_TRY(pk_coverage_start(coverage));
    pk_error *error =
        pk_pipeline_run(coverage->threads, count, read_binary, join_binaries, &binaries);
    /* The objects in a build directory repeat its programs, so they count only without any. */
    binaries.wants_linked = false;
    if (!error && !binaries.found_mapping)
        error = pk_pipeline_run(coverage->threads, count, read_binary, join_binaries, &binaries);
    for (size_t i = 0; i < PK_PIPELINE_SLOTS; i++) {
        pk_covmap_release(&binaries.readings[i].covmap);
        pk_error_free(binaries.readings[i].error);
    }
    return error ? error : pk_coverage_finish(coverage);
}

struct decoding {
    struct pk_coverage *coverage;
    struct pk_arena *arenas; /* by task */
};

static pk_error *decode_function(const struct pk_coverage *coverage,
                                 struct pk_region_decoder *decoder, struct pk_arena *arena,
                                 struct pk_covered_function *function) {
    struct pk_counter_values counters = {0};
    if (function->record != PK_NONE) {
        const struct pk_record_data *data =
            &coverage->profile->counters.records.items[function->record].data;
        counters = (struct pk_counter_values){data->counts, data->counter_count};
    }
    struct pk_function_regions *regions = &function->regions;
    pk_error *error = pk_regions_decode(decoder, function->encoded, function->unit_file_count,
                                        counters, arena, regions);
    for (uint32_t i = 0; !error && i < regions->view_count; i++)
        regions->views[i].file = function->unit_files[regions->views[i].file];
    pk_error_in_function(error, (struct pk_span){function->name.text, function->name.length});
    return pk_error_in_file(error, coverage->binaries.items[function->binary].path);
}

static pk_error *decode_some(void *arg, size_t task) {
    const struct decoding *decoding = arg;
    struct pk_coverage *coverage = decoding->coverage;
    struct pk_region_decoder decoder = {0};
    size_t end = PK_MIN((task + 1) * FUNCTIONS_PER_TASK, coverage->functions.count);
    pk_error *error = NULL;
    for (size_t id = task * FUNCTIONS_PER_TASK; !error && id < end; id++)
        error = decode_function(coverage, &decoder, &decoding->arenas[task],
                                &coverage->functions.items[id]);
    pk_region_decoder_release(&decoder);
    return error;
}

pk_error *pk_coverage_finish(struct pk_coverage *coverage) {
    PK_TRY(pk_coverage_attribute_runs(coverage));
    size_t tasks = (coverage->functions.count + FUNCTIONS_PER_TASK - 1) / FUNCTIONS_PER_TASK;
    struct decoding decoding = {coverage,
                                pk_arena_zeroed(&coverage->arena, tasks, sizeof(struct pk_arena))};
    PK_TRY_ALLOC(decoding.arenas);
    pk_error *error = pk_parallel_tasks(coverage->threads, tasks, decode_some, &decoding);
    for (size_t task = 0; task < tasks; task++)
        pk_arena_adopt(&coverage->arena, &decoding.arenas[task]);
    return error;
}

void pk_coverage_release(struct pk_coverage *coverage) {
    pk_names_release(&coverage->files);
    PK_ARRAY_FREE(&coverage->binaries);
    PK_ARRAY_FREE(&coverage->functions);
    PK_ARRAY_FREE(&coverage->mismatches);
    pk_index_release(&coverage->function_index);
    pk_arena_release(&coverage->arena);
}
