/* The options of `convert` and `merge`, and the two native commands. */
#include "cli/commands/commands.h"
#include "cli/commands/merge_request.h"
#include "cli/llvm/llvm.h"

#define AT(field) .offset = offsetof(struct merge_request, field)

/* The library would take a limit of 0 for its default. */
static OPTION_SETTER(set_max_traces) {
    struct merge_request *request = field;
    int status = set_u64(cli, row, name, value, &request->merge.max_traces);
    request->convert.drop_traces |= !request->merge.max_traces;
    return status;
}

static OPTION_SETTER(set_trace_length) {
    struct merge_request *request = field;
    int status = set_u64(cli, row, name, value, &request->merge.trace_length);
    request->convert.drop_traces |= !request->merge.trace_length;
    return status;
}

static OPTION_SETTER(add_program) {
    struct merge_request *request = field;
    if (request->read.binary && cli->dialect->id == DIALECT_LLVM)
        return cli_usage_error(cli, "Expected only one of -debug-info, -binary-file, "
                                    "-debuginfod or -debug-file-directory");
    cli_append(cli, &request->coverage.binaries, value);
    return request->read.binary ? add_input(cli, row, name, value, &request->read.more_binaries)
                                : set_input(cli, row, name, value, &request->read.binary);
}

static OPTION_SETTER(set_min_counters) {
    int status = set_unsigned(cli, row, name, value, field);
    *(unsigned *)field += !*(unsigned *)field;
    return status;
}

static const struct option_row merging_rows[] = {
    {"consume", NULL, .set = set_bool, AT(merge.consume),
     .help = "add to the output if it exists, and delete the inputs that were added; safe beside "
             "running programs"},
    {NULL, "failure-mode", "MODE", .set = set_choice, AT(failure_mode), .choices = "any|all|warn",
     .help = "fail if any input is bad (the default), only if all are, or never (warn)"},
    {"max-traces", "temporal-profile-trace-reservoir-size", "N", .set = set_max_traces,
     .help = "keep a sample of N temporal traces (default: 100)"},
    {"trace-length", "temporal-profile-max-trace-length", "N", .set = set_trace_length,
     .help = "cut each temporal trace to N functions (default: 10000)"},
    {"list-inputs", "dump-input-file-list", .set = set_bool, AT(list_inputs),
     .help = "print WEIGHT,PATH for each input, and merge nothing"},
    {"no-plan-cache", NULL, .set = set_bool, AT(merge.no_plan_cache)},
};

static const struct option_row output_rows[] = {
    {"output|o", "output|o", "FILE", .set = set_string, AT(output),
     .help = "write to FILE; - is standard output, and *.zst is compressed"},
    {"to", NULL, "FORMAT", .set = set_format, AT(write.format),
     .help = "write this format; by default the extension decides, or else the format that "
             "compilers read is written"},
    {"from", NULL, "FORMAT", .set = set_format, AT(read.format),
     .help = "the input format, in the rare case that the content leaves it open"},
    {"llvm", "llvm", "N", .set = set_unsigned, AT(write.llvm),
     .help = "write for LLVM release N (or set PROFKIT_LLVM); the default suits the compiler that "
             "made the input"},
    {"format-version", NULL, "N", .set = set_unsigned, AT(write.version),
     .help = "write this version of the format, in place of --llvm"},
    {"lossy", NULL, .set = set_bool, AT(write.lossy),
     .help = "drop, with a warning, data that cannot be merged or that the output cannot hold"},
    {"function", "function", "REGEX", .set = add_string, AT(convert.include),
     .help = "keep only the functions that match"},
    {"no-function", "no-function", "REGEX", .set = add_string, AT(convert.exclude),
     .help = "drop the functions that match"},
    {"binary", "binary-file|debug-info", "FILE", .set = add_program,
     .help = "the program behind a correlated raw profile, a raw heap profile, a block dump or a "
             "GCC tree; for lcov, each program and library"},
    {"jobs|j", "num-threads|j", "N", .set = set_unsigned, AT(merge.threads),
     .help = "use N threads (default: one for each core)"},
    {"quiet|q", NULL, .set = set_bool, AT(quiet), .help = "show neither progress nor a summary"},
#define ENCODING(name, text)                                                                       \
    {                                                                                              \
        NULL, name, .implied = (name), .set = set_choice, AT(encoding),                            \
                    .choices = "|text|binary|extbinary|gcc", .help = (text)                        \
    }
    ENCODING("text", "write text"),
    ENCODING("binary", "write the indexed format, or for samples the plain binary one"),
    ENCODING("extbinary", "write the indexed format, or for samples extbinary (the default)"),
    ENCODING("gcc", "write samples for GCC"),
    {"sample", "sample", KIND_OPTION("sample"), AT(read.kinds),
     .help = "refuse all but sample profiles; without this, the content decides"},
    {"instr", "instr", KIND_OPTION("instr"), AT(read.kinds),
     .help = "refuse all but instrumentation and heap profiles"},
};

static const struct option_row counter_rows[] = {
    {"sparse", "sparse", .set = set_bool, AT(convert.sparse),
     .help = "drop functions that never ran; good for coverage, but PGO then cannot tell that "
             "they are cold"},
    {NULL, "correlate", "KIND", .set = set_choice, AT(correlate), .choices = "|debug-info|binary",
     .help = "needed with --debuginfod or --debug-file-directory; either kind will do, since the "
             "profile shows which it is"},
    {NULL, "write-prev-version", .implied = "11", .set = set_unsigned, AT(write.version),
     .help = "write indexed version 11"},
    {"keep-vtable-symbols", "keep-vtable-symbols", .set = set_bool, AT(counters.keep_vtable_names),
     .help = "keep the names of vtables even in output for a stated release"},
    {"keep-hashes", NULL, .set = set_bool, AT(counters.keep_hashes),
     .help = "for --llvm 22 and later, leave older front-end hashes unmasked, as llvm-cov needs "
             "them"},
    {"supplement", "supplement-instr-with-sample", "SAMPLES", .set = set_input, AT(supplement_path),
     .help = "raise the counts of cold functions that are warm or hot in this sample profile"},
    {"supplement-min-counters", "suppl-min-size-threshold", "N", .set = set_min_counters,
     AT(supplement.min_counters),
     .help = "leave functions with fewer counters as they are (default: 10)"},
    {"supplement-zero-share", "zero-counter-threshold", "SHARE", .set = set_double,
     AT(supplement.zero_share),
     .given_offset = offsetof(struct merge_request, supplement.has_zero_share),
     .help = "if a larger share of its counters is zero, only mark a function as warm or hot "
             "(default: 0.7)"},
    {"supplement-cold-count", "instr-prof-cold-threshold", "N", .set = set_u64,
     AT(supplement.cold_count),
     .help = "counts up to N are cold; the default comes from the summary"},
    {"raw-32-bit", NULL, .set = set_bool, AT(counters.raw_32_bit), .format = "raw",
     .help = "write a raw profile with 32-bit pointers"},
    {"raw-big-endian", NULL, .set = set_bool, AT(counters.raw_big_endian), .format = "raw",
     .help = "write a big-endian raw profile"},
};

static const struct option_group merging_group = {"Merging", merging_rows, COUNT_OF(merging_rows)};
static const struct option_group output_group = {"Reading and writing", output_rows,
                                                 COUNT_OF(output_rows)};
static const struct option_group counter_group = {"Instrumentation profiles", counter_rows,
                                                  COUNT_OF(counter_rows), PK_COUNTERS};

#define SHARED_GROUPS                                                                              \
    {&output_group, 0}, {&counter_group, 0}, {&debug_file_options, AT(read)},                      \
        {&rename_options, AT(rename)}, {&sample_options, AT(samples)},                             \
        {&block_options, AT(blocks)}, {&heap_options, AT(heap)},                                   \
        {&coverage_options, AT(coverage)}, {                                                       \
        0                                                                                          \
    }

const struct option_use convert_options[] = {SHARED_GROUPS};
const struct option_use merge_options[] = {
    {&input_options, AT(inputs)}, {&merging_group, 0}, {&llvm_common_options, 0}, SHARED_GROUPS};

void merge_request_prepare(const struct cli *cli, void *arg) {
    struct merge_request *request = arg;
    request->extension_decides = request->warn_of_ignored_options = true;
    request->write.llvm = cli->llvm;
}

static int run_convert(struct cli *cli, void *arg, struct pk_strings operands) {
    struct merge_request *request = arg;
    if (operands.count != 1)
        return cli_usage_error(cli, "'convert' takes one input; 'merge' takes several");
    request->quiet = true;
    request->merge.max_traces = request->merge.trace_length = UINT64_MAX;
    return run_merge(cli, request, operands);
}

const struct command convert_command = {
    .name = "convert",
    .operands = "IN -o OUT [OPTION]...",
    .summary = "Write a profile in another format, or for another compiler",
    .details = "The format of the input is detected. 'profkit formats' lists the formats.",
    .examples = "default.profraw -o app.profdata\n"
                "app.profdata --llvm 19 -o for-clang-19.profdata\n"
                "app.profdata -o app.yaml\n"
                "app.afdo --gcc 12 -o app.gcov",
    .common = "output to llvm gcc lossy function no-function sparse binary graph",
    .others = "names, samples, blocks, heap data, coverage, raw files and debug files",
    .options = convert_options,
    .request_size = sizeof(struct merge_request),
    .prepare = merge_request_prepare,
    .run = run_convert,
};

const struct command merge_command = {
    .name = "merge",
    .operands = "IN... -o OUT [OPTION]...",
    .summary = "Add profiles together",
    .details = "An input is a file, a directory (searched in sorted order) or - for standard "
               "input.\nThe output is replaced atomically, and may also be an input.",
    .examples = "runs/ -o app.profdata\n"
                "-w 3,server.profdata tests.profdata -o app.profdata\n"
                "--share 40%,server/ tests/ -o app.profdata\n"
                "--consume runs/ -o app.profdata\n"
                "--sparse --skip-bad -f runs.txt -o coverage.profdata\n"
                "runs/ --binary app -o coverage.info",
    .common = "output list weighted-input share normalize skip-bad consume sparse llvm to binary "
              "lossy jobs quiet",
    .others =
        "filters, names, traces, samples, blocks, heap data, coverage, raw files and debug files",
    .options = merge_options,
    .request_size = sizeof(struct merge_request),
    .prepare = merge_request_prepare,
    .run = run_merge,
};
