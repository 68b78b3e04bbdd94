#include "cli/commands/commands.h"
#include "cli/commands/input_request.h"
#include "cli/commands/show_request.h"

struct request {
    struct show_request common;
    struct input_request inputs;
    struct pk_runs_options runs;
    struct pk_merge_options merge;
};

#define AT(field) .offset = offsetof(struct request, field)

static const struct option_row rows[] = {
    {"by", NULL, "GROUP", .set = set_choice, AT(runs.by), .choices = "|run|input|directory",
     .help = "give a row to each run, input or directory; the default is input, or run if one "
             "directory is named"},
    {"graph", NULL, "FILE", .set = add_input, AT(runs.graphs),
     .help = "use this graph file to judge an IR profile by its blocks instead of its counters"},
    {"jobs|j", NULL, "N", .set = set_unsigned, AT(merge.threads),
     .help = "use N threads (default: one for each core)"},
};

static const struct option_group group = {"What to show", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&group, 0},
                                            {&input_options, offsetof(struct request, inputs)},
                                            {&listing_options, offsetof(struct request, common)},
                                            {&profile_options, offsetof(struct request, common)},
                                            {&block_read_options, AT(common.blocks)},
                                            {0}};

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct request *request = arg;
    struct show_request *common = &request->common;
    if (!input_request_has_any(&request->inputs, operands))
        return cli_usage_error(cli, "'runs' takes profiles, or directories of them");
    int status = cli_protect_inputs(cli, common->output, operands);
    if (status)
        return status;
    request->runs.format = common->format;
    request->runs.mangled = common->mangled;
    request->runs.top = show_request_rows(common);
    request->runs.width = show_request_width(common);
    request->runs.remedy_words = cli_all_remedy_words(cli);
    common->read.blocks = SIZED(&common->blocks);
    request->merge.read = SIZED(&common->read);
    request->merge.listener = cli_listener(cli);
    request->merge.normalize = request->inputs.normalize;
    request->merge.skip = request->inputs.skip_bad ? PK_SKIP_DAMAGED : PK_SKIP_NOTHING;
    pk_limit_threads(request->merge.threads);
    pk_merger *merger;
    pk_error *error = pk_merger_new(SIZED(&request->merge), &merger);
    if (error)
        return cli_fail(cli, error);
    status = input_request_queue(cli, &request->inputs, operands, merger);
    if (!status && (error = pk_show_runs(merger, common->output, SIZED(&request->runs))))
        status = cli_fail(cli, error);
    pk_merger_free(merger);
    return status;
}

const struct command runs_command = {
    .name = "runs",
    .operands = "IN... [OPTION]...",
    .summary = "Say which runs of a training matter",
    .details =
        "Lists each run, or group of runs, with its share of the merge, the code that only it "
        "reaches and\nits nearest twin. Then names a small set that keeps 99% similarity and "
        "all reached code.",
    .examples = "runs/\n"
                "server/ batch/ tests/\n"
                "runs/ --by directory --format csv -o runs.csv",
    .common = "by graph binary list weighted-input share normalize skip-bad top all format output",
    .others = "block profiles, input formats, mangled names and threads",
    .options = options,
    .request_size = sizeof(struct request),
    .prepare = show_request_prepare,
    .run = run,
};
