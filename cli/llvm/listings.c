/* llvm-profdata's `show` and `overlap`. The native command line has them as `list` and `overlap`.
 */
#include "cli/llvm/llvm.h"
#include "cli/options/sample_options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct listing_request {
    const char *output;
    const char *function;
    const char *debug_info;
    struct pk_hot_choice hot;
    struct pk_read_options read;
    struct pk_sample_read_options samples;
    struct pk_llvm_show_options show;
    struct pk_llvm_overlap_options overlap;
};

#define AT(field) .offset = offsetof(struct listing_request, field)
#define NOTED_IN(field) .given_offset = offsetof(struct listing_request, field)
#define BOTH(name) (name), (name)
#define SWITCH(field) .set = set_bool, AT(field)

static OPTION_SETTER(add_cutoffs) {
    struct pk_llvm_show_options *options = field;
    char *rest = memcpy(cli_allocate(cli, strlen(value) + 1), value, strlen(value));
    for (const char *word; (word = strsep(&rest, ","));) {
        uint64_t cutoff;
        int status = set_u64(cli, row, name, word, &cutoff);
        if (status)
            return status;
        if (cutoff > 1000000 || options->cutoff_count == PK_MAX_CUTOFFS)
            return cli_value_error(cli, name, "up to 32 numbers, none above 1000000", value);
        size_t place = options->cutoff_count++;
        for (; place && options->cutoffs[place - 1] > cutoff; place--)
            options->cutoffs[place] = options->cutoffs[place - 1];
        options->cutoffs[place] = cutoff;
    }
    return 0;
}

static const struct option_row common_rows[] = {
    {BOTH("output|o"), "FILE", .set = set_string, AT(output),
     .help = "where to write, in place of standard output"},
    {BOTH("function"), "NAME", .set = set_string, AT(function),
     .help = "list the functions with this in their names; for the records of a sample profile, "
             "the whole name"},
    {NULL, "instr", KIND_OPTION("instr"), AT(read.kinds),
     .help = "refuse all but instrumentation profiles; without a kind, the content decides"},
    {NULL, "sample", KIND_OPTION("sample"), AT(read.kinds),
     .help = "refuse all but sample profiles"},
    {"binary", "binary-file", "FILE", .set = set_input, AT(read.binary),
     .help = "the program behind a correlated raw profile or a raw heap profile"},
    {"hot-cutoff", "profile-summary-cutoff-hot", "N", .set = set_unsigned, AT(hot.cutoff),
     .help = "the hot counts make up N millionths of all (default: 990000)"},
    {"hot-count", "profile-summary-hot-count", "N", .set = set_u64, AT(hot.count),
     NOTED_IN(hot.has_count), .help = "counts from N on are hot"},
    {NULL, "profile-summary-cutoff-cold|profile-summary-cold-count", "N", .set = set_nothing},
    {NULL, "generate-merged-base-profiles|extbinary-write-vtable-type-prof", .set = set_nothing},
};

#define SYNTAX .set = set_choice, AT(show.syntax), .choices = "text|json|yaml"

static const struct option_row show_rows[] = {
    {BOTH("all-functions"), SWITCH(show.all_functions), .help = "list every function"},
    {BOTH("topn"), "N", .set = set_unsigned, AT(show.top), .help = "list the N hottest functions"},
    {BOTH("hot-func-list"), SWITCH(show.hot_functions), .help = "list the hot functions"},
    {BOTH("detailed-summary"), SWITCH(show.detailed_summary),
     .help = "say which counts make up each share of the total"},
    {BOTH("show-format"), "SYNTAX", SYNTAX,
     .help = "text; json for samples; yaml for heap profiles and debug information"},
    {BOTH("json"), .implied = "json", SYNTAX, .help = "the same as --show-format=json"},
    {BOTH("memory"), KIND_OPTION("memory"), AT(read.kinds), .help = "list the heap profile"},
    {BOTH("debug-info"), "FILE", .set = set_input, AT(debug_info),
     .help = "the program behind a correlated raw profile; alone, list what it describes"},
};

static const struct option_row counter_rows[] = {
    {BOTH("counts"), SWITCH(show.counts), .help = "give the counters of listed functions"},
    {BOTH("ic-targets"), SWITCH(show.call_targets), .help = "give their indirect call targets"},
    {BOTH("memop-sizes"), SWITCH(show.memop_sizes),
     .help = "give their sizes of memory operations"},
    {BOTH("show-vtables"), SWITCH(show.vtables), .help = "give their vtables"},
    {BOTH("text"), SWITCH(show.as_text), .help = "list functions in the text format"},
    {BOTH("showcs"), SWITCH(show.context_sensitive),
     .help = "list the context-sensitive records, and not the others"},
    {BOTH("covered"), SWITCH(show.covered), .help = "only name the functions that ran"},
    {BOTH("value-cutoff"), "N", .set = set_u64, AT(show.value_cutoff),
     .help = "leave out functions whose counts are all below N"},
    {BOTH("list-below-cutoff"), SWITCH(show.below_cutoff), .help = "name just those functions"},
    {BOTH("detailed-summary-cutoffs"), "N,...", .set = add_cutoffs, AT(show),
     .help = "the shares of the detailed summary, in millionths"},
    {BOTH("binary-ids"), SWITCH(show.binary_ids), .help = "list the build ids"},
    {BOTH("profile-version"), SWITCH(show.version), .help = "give the version of the format"},
    {BOTH("temporal-profile-traces"), SWITCH(show.traces), .help = "list the temporal traces"},
};

static const struct option_row sample_rows[] = {
    {BOTH("show-prof-sym-list"), SWITCH(show.symbols), .help = "also give the symbol list"},
    {BOTH("show-sec-info-only"), SWITCH(show.sections),
     .help = "only give the section table of an extbinary file"},
};

static const struct option_row overlap_rows[] = {
    {BOTH("cs"), SWITCH(overlap.context_sensitive),
     .help = "compare the context-sensitive counters, and not the others"},
    {BOTH("value-cutoff"), "N", .set = set_u64, AT(overlap.value_cutoff),
     NOTED_IN(overlap.has_value_cutoff),
     .help = "list the functions with a count of at least N in TEST"},
    {BOTH("similarity-cutoff"), "N", .set = set_u64, AT(overlap.similarity_cutoff),
     .help = "list the sampled functions whose similarity is below N millionths"},
    {NULL, "debug-info", "FILE", .set = set_input, AT(read.binary)},
};

#define GROUP(title, rows)                                                                         \
    &(const struct option_group) {                                                                 \
        (title), (rows), COUNT_OF(rows)                                                            \
    }
#define READING                                                                                    \
    {&sample_read_options, AT(samples)}, {&debug_file_options, AT(read)}, {                        \
        &llvm_common_options, 0                                                                    \
    }

static const struct option_use show_options[] = {
    {GROUP("Options", common_rows), 0},
    {GROUP("What to list", show_rows), 0},
    {GROUP("Instrumentation profiles", counter_rows), 0},
    {GROUP("Sample profiles", sample_rows), 0},
    READING,
    {0}};
static const struct option_use overlap_options[] = {
    {GROUP("Options", common_rows), 0}, {GROUP("What to list", overlap_rows), 0}, READING, {0}};

static int link_options(struct cli *cli, struct listing_request *request,
                        struct pk_strings inputs) {
    if (!request->output)
        request->output = "-";
    if (cli_would_replace(request->output, inputs))
        return cli_syntax_error(cli, (struct openings){"", " "},
                                "%s: Input file name cannot be the same as the output file "
                                "name!",
                                cli->command->name);
    request->read.samples = SIZED(&request->samples);
    request->read.listener = cli_listener(cli);
    request->show.read = request->overlap.read = SIZED(&request->read);
    request->show.function = request->overlap.function = request->function;
    request->show.hot = request->overlap.hot = request->hot;
    request->show.escape = request->overlap.escape =
        strcmp(request->output, "-") == 0 && isatty(STDOUT_FILENO);
    return 0;
}

static int run_show(struct cli *cli, void *arg, struct pk_strings operands) {
    struct listing_request *request = arg;
    const char *program = request->debug_info;
    if (operands.count > 1)
        return cli_syntax_error(cli, (struct openings){"", ": "},
                                "Too many positional arguments specified! Name one profile");
    if (!operands.count && !program)
        return cli_usage_error(cli, "the positional argument '<profdata-file>' is required unless "
                                    "'--debug-info' is provided");
    int status = link_options(cli, request, operands);
    if (status)
        return status;
    if (program)
        request->read.binary = program;
    pk_error *error = operands.count
                          ? pk_llvm_show(operands.items[0], request->output, SIZED(&request->show))
                          : pk_llvm_show_program(program, request->output, SIZED(&request->show));
    return error ? cli_fail(cli, error) : 0;
}

static int run_overlap(struct cli *cli, void *arg, struct pk_strings operands) {
    struct listing_request *request = arg;
    if (operands.count != 2)
        return cli_syntax_error(cli, (struct openings){"", ": "},
                                "%s arguments specified! Name a base and a test profile",
                                operands.count < 2 ? "Not enough positional command line"
                                                   : "Too many positional");
    int status = link_options(cli, request, operands);
    if (status)
        return status;
    pk_error *error = pk_llvm_overlap(operands.items[0], operands.items[1], request->output,
                                      SIZED(&request->overlap));
    const char *file = error ? pk_error_details(error)->file : NULL;
    if (file && cli->dialect->id == DIALECT_LLVM && !cli->reads_samples &&
        strcmp(file, request->output) != 0) {
        llvm_print_error_of_step(cli, "error in getting profile count sums", error);
        pk_error_free(error);
        return 1;
    }
    return error ? cli_fail(cli, error) : 0;
}

#define SHOW                                                                                       \
    .operands = "FILE [OPTION]...",                                                                \
    .examples = "--all-functions --counts app.profdata\n--hot-func-list app.afdo",                 \
    .options = show_options, .request_size = sizeof(struct listing_request), .run = run_show

const struct command llvm_show_command = {.name = "show", .summary = "List a profile", SHOW};
const struct command list_command = {
    .name = "list", .summary = "List a profile as 'llvm-profdata show' does", SHOW};

const struct command overlap_command = {
    .name = "overlap",
    .operands = "BASE TEST [OPTION]...",
    .summary = "Say how much two profiles overlap, in llvm-profdata's terms",
    .examples = "old.profdata new.profdata\n--value-cutoff 1000000 old.afdo new.afdo",
    .options = overlap_options,
    .request_size = sizeof(struct listing_request),
    .run = run_overlap,
};
