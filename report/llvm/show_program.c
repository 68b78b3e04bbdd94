/* `show --debug-info`: the functions that a correlated program describes. */
#include "formats/instr/correlate.h"
#include "report/llvm/show.h"
#include "support/options.h"
#include "support/text/yaml_text.h"

#include <inttypes.h>

struct job {
    struct pk_correlation correlation;
    struct pk_llvm_show_options options;
    struct pk_read_options read;
};

static void put_optional(struct pk_sink *out, const char *key, const char *text) {
    if (text) {
        pk_put_text(out, key);
        pk_yaml_put_scalar(out, pk_span_of(text));
        pk_put_char(out, '\n');
    }
}

static pk_error *put_yaml(struct pk_sink *out, void *arg) {
    const struct pk_correlation *correlation = &((const struct job *)arg)->correlation;
    pk_put_text(out, "---\nProbes:\n");
    for (size_t i = 0; i < correlation->functions.count; i++) {
        const struct pk_correlated_function *function = &correlation->functions.items[i];
        put_optional(out, "  - Function Name:   ", function->name.data);
        put_optional(out, "    Linkage Name:    ", function->declaration.symbol);
        pk_put_format(out,
                      "    CFG Hash:        0x%" PRIX64 "\n    Counter Offset:  0x%" PRIX64 "\n",
                      function->hash, function->counter_offset);
        pk_put_figure(out, "    Num Counters:    ", function->counter_count, "\n");
        put_optional(out, "    File:            ", function->declaration.file);
        if (function->declaration.line > 0)
            pk_put_figure(out, "    Line:            ", (uint64_t)function->declaration.line, "\n");
    }
    pk_put_text(out, "...\n");
    return NULL;
}

static pk_error *put_names(const struct job *job, struct pk_sink *out) {
    const struct pk_correlation *correlation = &job->correlation;
    struct pk_names names = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < correlation->functions.count; i++)
        sound = pk_names_add(&names, correlation->functions.items[i].name) != PK_NONE;
    pk_error *error = sound ? pk_show_names(&names, job->read.threads, out) : pk_error_no_memory();
    pk_names_release(&names);
    return error;
}

static pk_error *put_text(struct pk_sink *out, void *arg) {
    const struct job *job = arg;
    if (job->options.symbols)
        PK_TRY(put_names(job, out));
    if (job->options.detailed_summary)
        pk_put_format(out, "Counters section size: 0x%" PRIx64 " bytes\n",
                      job->correlation.counter_section_size);
    pk_put_figure(out, "Found ", job->correlation.functions.count, " functions\n");
    return NULL;
}

static pk_error *show_program(const char *program, struct pk_destination to,
                              const struct pk_llvm_show_options *options) {
    struct job job = {.correlation.wants_declarations = true};
    PK_TRY(PK_TAKE_OPTIONS(&job.options, options));
    PK_TRY(pk_take_read_options(&job.read, job.options.read));
    if (job.options.syntax == PK_LISTING_JSON)
        return pk_error_new(PK_ERROR_USAGE,
                            "JSON output is not supported for debug info correlation");
    pk_error *error = pk_correlation_read(program, true, 0, &job.correlation);
    if (!error)
        error = pk_listing_write(to, job.options.escape,
                                 job.options.syntax == PK_LISTING_YAML ? put_yaml : put_text, &job);
    pk_correlation_release(&job.correlation);
    return error;
}

pk_error *pk_llvm_show_program(const char *program, const char *output,
                               const struct pk_llvm_show_options *options) {
    return show_program(program, pk_to_file(output), options);
}

pk_error *pk_llvm_show_program_memory(const char *program,
                                      const struct pk_llvm_show_options *options, char **text,
                                      size_t *size) {
    return show_program(program, pk_to_memory(text, size), options);
}
