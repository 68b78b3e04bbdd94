/* Reading the binaries and decoding their functions, on every core. */
#include "formats/coverage/coverage.h"

#include "support/os/parallel.h"

enum { FUNCTIONS_PER_TASK = 2048 };

/* Binaries are read a few at a time, since most of each may repeat the others. */
struct batch {
    struct pk_coverage *coverage;
    bool wants_linked; /* of the files that were found in a directory */
    bool found_mapping;
    size_t count;
    struct reading {
        const struct batch *batch;
        const struct pk_listed_file *file;
        struct pk_covmap covmap;
    } readings[PK_MAX_THREADS];
};

static pk_error *read_object(struct pk_object *object, void *arg) {
    struct reading *reading = arg;
    const struct pk_coverage *coverage = reading->batch->coverage;
    if (!reading->file->is_named &&
        (object->type == PK_OBJECT_LINKED) != reading->batch->wants_linked)
        return NULL;
    return pk_covmap_add_object(&reading->covmap, object, coverage->options.compilation_directory,
                                coverage->threads);
}

static pk_error *read_binary(void *arg, size_t index) {
    struct reading *reading = &((struct batch *)arg)->readings[index];
    return pk_each_listed_object(reading->file, read_object, reading);
}

static pk_error *read_batch(struct batch *batch) {
    pk_error *error = pk_parallel_tasks(batch->coverage->threads, batch->count, read_binary, batch);
    for (size_t i = 0; i < batch->count; i++) {
        struct reading *reading = &batch->readings[i];
        batch->found_mapping |= !reading->file->is_named && reading->covmap.units.count;
        if (!error)
            error = pk_coverage_add(batch->coverage, &reading->covmap, reading->file->path);
        pk_covmap_clear(&reading->covmap);
    }
    batch->count = 0;
    return error;
}

static pk_error *read_files(struct batch *batch, const struct pk_listed_file *files, size_t count) {
    size_t batch_size = pk_thread_count(batch->coverage->threads);
    for (const struct pk_listed_file *file = files; file < files + count; file++) {
        if (file->passed_over || (file->is_named && !batch->wants_linked))
            continue;
        batch->readings[batch->count].batch = batch;
        batch->readings[batch->count++].file = file;
        if (batch->count == batch_size)
            PK_TRY(read_batch(batch));
    }
    return read_batch(batch);
}

pk_error *pk_coverage_read(struct pk_coverage *coverage, const struct pk_listed_file *files,
                           size_t count) {
    struct batch batch = {coverage, .wants_linked = true};
    PK_TRY(pk_coverage_start(coverage));
    pk_error *error = read_files(&batch, files, count);
    /* The objects in a build directory repeat its programs, so they count only without any. */
    batch.wants_linked = false;
    if (!error && !batch.found_mapping)
        error = read_files(&batch, files, count);
    for (size_t i = 0; i < PK_MAX_THREADS; i++)
        pk_covmap_release(&batch.readings[i].covmap);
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
