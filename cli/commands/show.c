#include "cli/commands/commands.h"
#include "cli/commands/show_request.h"

struct request {
    struct show_request common;
    struct pk_show_options show;
};

#define AT(field) .offset = offsetof(struct request, field)

static const struct option_row rows[] = {
    {"function|f", NULL, "REGEX", .set = add_string, AT(show.functions),
     .help = "show everything about the functions that match, mangled or not; may be repeated"},
    {"blocks", NULL, .set = set_bool, AT(show.blocks),
     .help = "rank the hottest counters, lines, blocks or allocations instead of functions"},
    {"by", NULL, "PART", .set = set_choice, AT(show.by), .choices = "function|file|directory",
     .help = "add up by function, file or directory, and list what never ran; files come from "
             "--binary, --graph or .gcno files"},
    {"graph", NULL, "FILE", .set = add_input, AT(show.graphs),
     .help = "take the lines and callers of an IR profile from this graph file"},
};

static const struct option_group group = {"What to show", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&group, 0}, SHOW_REQUEST_OPTIONS(struct request), {0}};

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct request *request = arg;
    struct show_request *common = &request->common;
    if (operands.count != 1)
        return cli_usage_error(cli, "'show' takes one profile or directory");
    int status = cli_protect_inputs(cli, common->output, operands);
    if (status)
        return status;
    request->show.format = common->format;
    request->show.binary = common->read.binary;
    request->show.heap = common->heap;
    request->show.mangled = common->mangled;
    request->show.top = show_request_rows(common);
    request->show.width = show_request_width(common);
    request->show.remedy_words = cli_all_remedy_words(cli);
    pk_profile *profile = NULL;
    pk_error *error = show_request_read(cli, common, operands.items[0], &profile);
    if (!error)
        error = pk_show(profile, common->output, SIZED(&request->show));
    pk_profile_free(profile);
    return error ? cli_fail(cli, error) : 0;
}

const struct command show_command = {
    .name = "show",
    .operands = "PROFILE [OPTION]...",
    .summary = "Say what a profile is, and where the program spends its time",
    .examples = "app.profdata\n"
                "app.profdata --function 'Parser::parse'\n"
                "app.afdo --blocks --top 30\n"
                "app.profdata --by file --binary app\n"
                "app.profdata --format csv -o functions.csv",
    .common = "function blocks by binary graph top all format output mangled",
    .others = "heap data, block profiles, input formats and debug files",
    .options = options,
    .request_size = sizeof(struct request),
    .prepare = show_request_prepare,
    .run = run,
};
