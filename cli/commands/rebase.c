#include "cli/commands/commands.h"
#include "cli/commands/show_request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct request {
    struct show_request report; /* first, for show_request_prepare */
    struct pk_rebase_options rebase;
    struct pk_write_options write;
    const char *output;
    double min_matched; /* in percent */
};

static OPTION_SETTER(set_percent) {
    (void)row;
    char *end;
    double number = strtod(value, &end);
    bool has_sign = strcmp(end, "%") == 0;
    if (end == value || (*end && !has_sign) || !(number >= 0 && number <= 100))
        return cli_usage_error(cli, "--%s takes a percentage such as 90, not '%s'", name, value);
    /* A gate at 0.9% would let everything through. */
    if (!has_sign && number > 0 && number < 1)
        return cli_usage_error(cli, "--%s takes a percentage, so write %g or %s%%", name,
                               100 * number, value);
    *(double *)field = number;
    return 0;
}

#define AT(field) .offset = offsetof(struct request, field)

static const struct option_row rows[] = {
    {"from", NULL, "GRAPH", .set = set_input, AT(rebase.from),
     .help = "the graph file of the profile's build; for a GCC tree, that build itself"},
    {"onto", NULL, "GRAPH", .set = set_input, AT(rebase.onto),
     .help = "the same of the build that it is for"},
    {"output|o", NULL, "FILE", .set = set_string, AT(output), .help = "the profile to write"},
    {"to", NULL, "FORMAT", .set = set_format, AT(write.format),
     .help = "write this format; by default the extension decides, or else the format that the "
             "compiler reads is written"},
    {"min-matched", NULL, "PERCENT", .set = set_percent, AT(min_matched),
     .help = "exit with 1 if less of the weight was carried exactly or matched"},
    {"lossy", NULL, .set = set_bool, AT(rebase.lossy),
     .help = "drop the records that contradict --from, instead of refusing the profile"},
};

static const struct option_row report_rows[] = {
    {"format", NULL, "STYLE", .set = set_choice, AT(report.format), .choices = "text|json",
     .help = "write the report as text (the default) or json"},
    {"report", NULL, "FILE", .set = set_string, AT(report.output),
     .help = "write the report to FILE instead of standard output"},
    {"top|n", NULL, "N", .set = set_u64, AT(report.top),
     .help = "list N functions; the default is ten in text, and all in JSON"},
    {"all|a", NULL, .set = set_bool, AT(report.all), .help = "list every function"},
    {"mangled", NULL, .set = set_bool, AT(report.mangled), .help = "do not demangle names"},
};

static const struct option_group group = {"Options", rows, COUNT_OF(rows)};
static const struct option_group report_group = {"Report", report_rows, COUNT_OF(report_rows)};
static const struct option_use options[] = {{&group, 0}, {&report_group, 0}, {0}};

/* Estimates never replace the measured profile. */
static int check(const struct cli *cli, const struct request *request, struct pk_strings operands) {
    if (operands.count != 1)
        return cli_usage_error(cli, "'rebase' takes one profile; 'merge' makes one of several");
    if (!request->rebase.from || !request->rebase.onto || !request->output)
        return cli_usage_error(cli, "'rebase' needs --from GRAPH, --onto GRAPH and -o FILE");
    if (strcmp(request->output, request->report.output) == 0)
        return cli_usage_error(cli,
                               "the profile and the report cannot both go to '%s'; "
                               "give --report FILE",
                               request->output);
    int status = cli_protect_inputs(cli, request->output, operands);
    return status ? status : cli_protect_inputs(cli, request->report.output, operands);
}

static pk_error *write_results(struct cli *cli, struct request *request, pk_rebased *rebased) {
    const struct pk_rebase_report_options report = {.size = sizeof report,
                                                    .json = request->report.format == PK_SHOW_JSON,
                                                    .mangled = request->report.mangled,
                                                    .top = show_request_rows(&request->report),
                                                    .width = show_request_width(&request->report),
                                                    .remedy_words = cli_all_remedy_words(cli)};
    request->write.lossy = request->rebase.lossy;
    request->write.listener = cli_listener(cli);
    pk_error *error =
        pk_write_file(pk_rebased_profile(rebased), request->output, SIZED(&request->write), NULL);
    /* The report might name the new profile by another path. */
    if (!error)
        error = pk_input_guard_add(request->output);
    return error ? error : pk_rebased_write_report(rebased, request->report.output, &report);
}

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct request *request = arg;
    int status = check(cli, request, operands);
    if (status)
        return status;
    request->rebase.listener = cli_listener(cli);
    pk_profile *profile = NULL;
    pk_rebased *rebased = NULL;
    pk_error *error = show_request_read(cli, &request->report, operands.items[0], &profile);
    if (!error)
        error = pk_rebase(profile, SIZED(&request->rebase), &rebased);
    pk_profile_free(profile);
    if (!error)
        error = write_results(cli, request, rebased);
    double matched = error ? 0 : 100 * pk_rebased_totals(rebased)->matched_share;
    pk_rebased_free(rebased);
    if (error)
        return cli_fail(cli, error);
    if (matched < request->min_matched)
        return cli_input_error(cli,
                               "%g%% of the weight was matched, which is below the minimum of %g%%",
                               floor(matched * 1e4) / 1e4, request->min_matched);
    return 0;
}

const struct command rebase_command = {
    .name = "rebase",
    .operands = "PROFILE --from GRAPH --onto GRAPH -o FILE [OPTION]...",
    .summary = "Carry a profile to changed code or to another compiler",
    .details = "'graph' makes the graph files. A function with the same graph is carried exactly,\n"
               "and the counts of the others are estimates. Context-sensitive records are dropped\n"
               "unless nothing has changed. For a GCC tree, --from and --onto are builds with\n"
               ".gcno files, and only functions with the same graph are carried.",
    .examples = "app.profdata --from v1.graph --onto v2.graph -o new.profdata\n"
                "app.profdata --from v1.graph --onto v2.graph -o new.profdata --min-matched 90",
    .options = options,
    .request_size = sizeof(struct request),
    .prepare = show_request_prepare,
    .run = run,
};
