/* llvm-profdata's `merge`: its defaults, and the requests that it refuses or ignores. */
#include "cli/commands/merge_request.h"
#include "cli/llvm/llvm.h"

#include <stdlib.h>

static void prepare(const struct cli *cli, void *arg) {
    struct merge_request *request = arg;
    merge_request_prepare(cli, request);
    request->output = "-";
    request->extension_decides = request->warn_of_ignored_options = false;
    request->quiet = true;
    request->merge.add_found_output = true;
    request->write.lossy = true;
    request->counters.keep_edge_order = true;
    request->counters.drop_unrecorded_names = true;
    request->counters.keep_hashes = true;
}

static void warn_of_extbinary_options(const struct cli *cli, const struct merge_request *request) {
    const struct sample_request *samples = &request->samples;
#define IGNORED(option) option " is ignored. Specify -extbinary to enable it"
    const char *const warnings[] = {
        samples->write.split ? IGNORED("-split-layout") : NULL,
        samples->write.compress ? IGNORED("-compress-all-section") : NULL,
        samples->write.md5 ? IGNORED("-use-md5") : NULL,
        samples->convert.partial ? IGNORED("-gen-partial-profile") : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (warnings[i])
            llvm_print_diagnostic(cli, &(struct pk_diagnostic){.fault = PK_FAULT_OPTION_IGNORED,
                                                               .severity = PK_WARNING,
                                                               .message = warnings[i]});
}

static const char *supplement_refusal(const struct merge_request *request, size_t operands) {
    if (request->read.kinds == PK_SAMPLES)
        return "-supplement-instr-with-sample can only work with -instr. ";
    if (operands + request->inputs.weighted.count > 1)
        return "expect one input to be an instr profile; merge the inputs first";
    if (request->inputs.weighted.count && strtoull(request->inputs.weighted.items[0], NULL, 10) > 1)
        return "expect instr profile doesn't have weight";
    return NULL;
}

static const char *lookup_refusal(const struct merge_request *request) {
    const struct pk_read_options *read = &request->read;
    if (!read->debuginfod && !read->debug_directories.count)
        return request->correlate
                   ? "Expected --debuginfod or --debug-file-directory when --correlate is provided"
                   : NULL;
    if (read->binary)
        return "Expected only one of -debug-info, -binary-file, -debuginfod or "
               "-debug-file-directory";
    if (request->correlate)
        return NULL;
    return read->debuginfod ? "Expected --correlate when --debuginfod is provided"
                            : "Expected --correlate when --debug-file-directory is provided";
}

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct merge_request *request = arg;
    if (!input_request_has_any(&request->inputs, operands))
        return cli_input_error(cli, "no input files specified. See %s merge -help", cli->program);
    const char *refusal = request->supplement_path && !request->list_inputs
                              ? supplement_refusal(request, operands.count)
                              : NULL;
    if (!refusal && request->read.kinds != PK_SAMPLES)
        refusal = lookup_refusal(request);
    if (refusal)
        return cli_input_error(cli, "%s", refusal);
    bool samples = request->read.kinds == PK_SAMPLES;
    if (samples && request->encoding != ENCODING_DEFAULT && request->encoding != ENCODING_EXT)
        warn_of_extbinary_options(cli, request);
    /* Scripts retry without the inputs that a failed merge of counters has named. */
    request->name_every_fault = !samples;
    request->merge.allow_no_input = !samples || request->failure_mode != FAIL_ON_ANY;
    return run_merge(cli, request, operands);
}

const struct command llvm_merge_command = {
    .name = "merge",
    .operands = "[OPTION]... FILE...",
    .summary = "Merge profiles into one",
    .examples = "*.profraw -o default.profdata\n"
                "-sparse -f runs.txt -o coverage.profdata",
    .common = "output sparse input-files weighted-input failure-mode text sample num-threads llvm",
    .options = merge_options,
    .request_size = sizeof(struct merge_request),
    .prepare = prepare,
    .run = run,
};
