/* Choosing the listing for a file. */
#include "report/llvm/show.h"

#include "formats/heap/raw.h"
#include "formats/heap/yaml.h"
#include "report/llvm/counter_tally.h"
#include "support/options.h"

struct job {
    pk_profile *profile;
    const struct pk_llvm_show_options *options;
    /* For counters: */
    struct pk_counter_listing listing;
    struct pk_counter_tally tally;
    const struct pk_source *source; /* NULL if the records are in the model */
};

static pk_error *produce_heap(struct pk_sink *out, void *arg) {
    const struct job *job = arg;
    if (job->options->syntax == PK_LISTING_JSON)
        return pk_error_new(PK_ERROR_USAGE, "JSON output is not supported for MemProf");
    PK_TRY_ALLOC(pk_names_index_guids(&job->profile->names, job->options->read->threads));
    return pk_heap_yaml_print(job->profile, out);
}

static pk_error *produce_samples(struct pk_sink *out, void *arg) {
    const struct job *job = arg;
    return pk_show_samples(job->profile, job->options, out);
}

static pk_error *produce_counters(struct pk_sink *out, void *arg) {
    struct job *job = arg;
    pk_error *error = pk_list_counters(&job->listing, &job->tally, out);
    pk_error *change = job->source ? pk_source_verdict(job->source, NULL) : NULL;
    if (change)
        pk_error_free(error);
    return change ? change : error;
}

static bool finds_names_by_guid(const struct pk_llvm_show_options *options) {
    return options->call_targets || options->vtables || options->as_text || options->traces;
}

static pk_error *show_counters(pk_profile *profile, struct pk_destination to,
                               const struct pk_llvm_show_options *options) {
    if (options->syntax != PK_LISTING_TEXT)
        return pk_error_new(PK_ERROR_USAGE, "%s output is not supported for instr profiles",
                            options->syntax == PK_LISTING_JSON ? "JSON" : "YAML");
    if (finds_names_by_guid(options))
        PK_TRY_ALLOC(pk_names_index_guids(&profile->names, options->read->threads));
    struct job job = {.listing = pk_counter_listing_of(profile, NULL, options)};
    pk_error *error = pk_tally_counters(&job.listing, &job.tally);
    if (!error)
        error = pk_listing_write(to, options->escape, produce_counters, &job);
    pk_counter_tally_release(&job.tally);
    return error;
}

/* Lists an indexed file without a model of its records, and sets `*done`. It leaves a damaged file
 * to the reader, so that every command gives the same error for it. */
static pk_error *stream_counters(const struct pk_source *source, struct pk_destination to,
                                 const struct pk_llvm_show_options *options, bool *done) {
    const struct pk_read_options *read = options->read;
    struct pk_reading reading = pk_reading_of(source, read);
    if (options->syntax != PK_LISTING_TEXT || finds_names_by_guid(options) || read->audit ||
        (read->kinds && !(read->kinds & PK_COUNTERS)))
        return NULL;
    const struct pk_format *format = NULL;
    pk_error *error = pk_format_detect(&reading, &format, NULL);
    if (error || !pk_format_is(format, PK_FORMAT_INDEXED))
        return pk_error_in_file(error, source->path);
    pk_profile *outline;
    PK_TRY(pk_profile_new(0, &outline));
    outline->meta.row = format;
    struct pk_indexed_pass file;
    struct job job = {.source = source};
    if (!(error = pk_indexed_open(&reading, outline, &file))) {
        job.listing = pk_counter_listing_of(outline, &file, options);
        error = pk_source_verdict(source, pk_tally_counters(&job.listing, &job.tally));
    }
    *done = !error;
    pk_error_free(error);
    error = *done ? pk_listing_write(to, options->escape, produce_counters, &job) : NULL;
    pk_counter_tally_release(&job.tally);
    pk_profile_free(outline);
    return error;
}

static pk_error *show(const char *input, struct pk_destination to,
                      const struct pk_llvm_show_options *options) {
    struct pk_llvm_show_options loaded;
    struct pk_read_options read;
    PK_TRY(PK_TAKE_OPTIONS(&loaded, options));
    PK_TRY(pk_take_read_options(&read, loaded.read));
    loaded.read = &read;
    if (loaded.function && !*loaded.function)
        loaded.function = NULL;
    if (loaded.function && loaded.all_functions)
        pk_diagnose(&read.listener, PK_WARN(PK_FAULT_FUNCTION_FILTER_IGNORED, .file = NULL),
                    "showing all functions, and not only the one that is named");
    read.keep_repeats = true;
    struct job job = {.options = &loaded};
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, input));
    if (read.kinds == PK_HEAP && loaded.syntax != PK_LISTING_JSON &&
        pk_span_starts_with(source.bytes, PK_RAW_HEAP_MAGIC))
        return pk_source_finish(&source, pk_show_raw_heap(source.bytes, to, &loaded));
    bool done = false;
    pk_error *error = stream_counters(&source, to, &loaded, &done);
    if (error || done) {
        pk_source_release(&source);
        return error;
    }
    PK_TRY(pk_listing_read_source(&source, &read, &job.profile));
    /* pk_listing_read has refused the kinds that llvm-profdata does not know. */
    unsigned kinds = job.profile->kinds & (read.kinds ? read.kinds : PK_ALL_KINDS);
    pk_output_writer *produce = (kinds & PK_SAMPLES) ? produce_samples : produce_heap;
    error = (kinds & PK_COUNTERS) ? show_counters(job.profile, to, &loaded)
                                  : pk_listing_write(to, loaded.escape, produce, &job);
    pk_profile_free(job.profile);
    return error;
}

pk_error *pk_llvm_show(const char *input, const char *output,
                       const struct pk_llvm_show_options *options) {
    return show(input, pk_to_file(output), options);
}

pk_error *pk_llvm_show_memory(const char *input, const struct pk_llvm_show_options *options,
                              char **text, size_t *size) {
    return show(input, pk_to_memory(text, size), options);
}
