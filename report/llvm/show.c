/* Choosing the listing for a file. */
#include "report/llvm/show.h"

#include "formats/heap/raw.h"
#include "formats/heap/yaml.h"
#include "support/options.h"

struct job {
    pk_profile *profile;
    const struct pk_llvm_show_options *options;
    pk_show_part *part;
};

static pk_error *show_heap(pk_profile *profile, const struct pk_llvm_show_options *options,
                           struct pk_sink *out) {
    if (options->syntax == PK_LISTING_JSON)
        return pk_error_new(PK_ERROR_USAGE, "JSON output is not supported for MemProf");
    PK_TRY_ALLOC(pk_names_index_guids(&profile->names, options->read->threads));
    return pk_heap_yaml_print(profile, out);
}

static pk_error *produce(struct pk_sink *out, void *arg) {
    const struct job *job = arg;
    return job->part(job->profile, job->options, out);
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
    PK_TRY(pk_listing_read_source(&source, &read, &job.profile));
    /* pk_listing_read has refused the kinds that llvm-profdata does not know. */
    unsigned kinds = job.profile->kinds & (read.kinds ? read.kinds : PK_ALL_KINDS);
    job.part = (kinds & PK_COUNTERS)  ? pk_show_counters
               : (kinds & PK_SAMPLES) ? pk_show_samples
                                      : show_heap;
    pk_error *error = pk_listing_write(to, loaded.escape, produce, &job);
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
