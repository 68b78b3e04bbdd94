#include "cli/commands/commands.h"
#include "cli/commands/show_request.h"
#include "cli/options/repeat.h"
#include "cli/options/validate_options.h"

#include <stdlib.h>
#include <string.h>

struct request {
    struct show_request common;
    struct validate_request validate;
    const char *title;
};

#define AT(field) .offset = offsetof(struct request, field)

static const struct option_row rows[] = {
    {"output|o", NULL, "FILE", .set = set_string, AT(common.output),
     .help = "where to write the page; - is standard output"},
    {"title", NULL, "TEXT", .set = set_string, AT(title),
     .help = "the page's heading, in place of the profile's name"},
    {"jobs|j", NULL, "N", .set = set_unsigned, AT(common.read.threads),
     .help = "use N threads (default: one for each core)"},
};

static const struct option_group group = {"Options", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&group, 0},
                                            {&validate_options, AT(validate)},
                                            {&reading_options, AT(common)},
                                            {&debug_file_options, AT(common.read)},
                                            {&block_read_options, AT(common.blocks)},
                                            {0}};

/* An earlier page may say that all is well, so it must not outlast a failure. */
static void retract_page(const struct request *request, const char *reason) {
    struct pk_html_options html = {sizeof html, request->title};
    pk_error_free(pk_retract_html(request->common.output, reason, &html));
}

static pk_error *write_html(const struct cli *cli, const struct request *request,
                            struct pk_strings operands, const pk_validation *validation) {
    const char *pair[] = {request->validate.options.baseline, operands.items[0]};
    const char *fix = validate_fix_words(pk_validation_profile(validation));
    char lossy_fix[64];
    snprintf(lossy_fix, sizeof lossy_fix, "%s --lossy", fix);
    char *commands[PK_COMMAND_SHOW_FUNCTION + 1] = {
        [PK_COMMAND_VALIDATE] = repeat_as(cli, &validate_command, operands, ""),
        [PK_COMMAND_FIX] = repeat_as(cli, &validate_command, operands, fix),
        [PK_COMMAND_FIX_WITH_LOSS] = repeat_as(cli, &validate_command, operands, lossy_fix),
        [PK_COMMAND_LIST_FINDINGS] = repeat_as(cli, &validate_command, operands, " --format json"),
        [PK_COMMAND_LIST_RUNS] = repeat_as(cli, &runs_command, operands, " --all"),
    };
    /* These take one profile. */
    if (operands.count == 1) {
        commands[PK_COMMAND_LIST_FILES] =
            repeat_as(cli, &show_command, operands, " --by file --all");
        commands[PK_COMMAND_SHOW_FUNCTION] = repeat_as(cli, &show_command, operands, " --function");
    }
    if (operands.count == 1 && pair[0])
        commands[PK_COMMAND_LIST_CHANGES] =
            repeat_as(cli, &diff_command, (struct pk_strings){pair, COUNT_OF(pair)}, " --all");
    struct pk_html_options html = {sizeof html, request->title, request->common.heap,
                                   .commands = {(const char *const *)commands, COUNT_OF(commands)},
                                   .inputs = operands};
    pk_error *error = pk_write_html(validation, request->common.output, &html);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        free(commands[i]);
    return error;
}

static int give_verdict(const struct cli *cli, const struct request *request,
                        const pk_validation *validation) {
    const struct pk_validation_result *result = pk_validation_result(validation);
    if (result->passed)
        return 0;
    const char *output = request->common.output;
    return cli_input_error(cli, "%s: %s; the findings are in %s", result->subject, result->verdict,
                           strcmp(output, "-") == 0 ? "the page" : output);
}

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct request *request = arg;
    if (!operands.count)
        return cli_usage_error(cli, "'report' takes a profile");
    pk_limit_threads(request->common.read.threads);
    request->common.read.blocks = SIZED(&request->common.blocks);
    if (!request->common.output)
        return cli_usage_error(cli, "no output: name one with -o, or -o - for standard output");
    int status = cli_protect_inputs(cli, request->common.output, operands);
    if (status)
        return status;
    status = validate_request_attach(cli, &request->validate, &request->common.read);
    if (status) {
        retract_page(request, "The policy cannot be read.");
        return status;
    }
    pk_validation *validation = NULL;
    pk_error *error = pk_validate_files(operands, &request->validate.options, &validation);
    if (!error)
        error = write_html(cli, request, operands, validation);
    if (error)
        retract_page(request, pk_error_message(error));
    status = error ? cli_fail(cli, error) : give_verdict(cli, request, validation);
    pk_validation_free(validation);
    pk_policy_free(request->validate.policy);
    return status;
}

const struct command report_command = {
    .name = "report",
    .operands = "PROFILE... -o PAGE.html [OPTION]...",
    .summary = "Write one HTML page about a profile, to attach to a CI run",
    .details = "The page has the verdict and findings of 'validate', the hotness curve, every "
               "function, a flame\ngraph of contexts and inlinees, and the changes since "
               "--baseline. It is written whatever the\nverdict, and the exit code is that of "
               "'validate'.",
    .examples = "app.profdata -o report.html\n"
                "app.profdata --against build/ --baseline last-week.profdata -o report.html",
    .common = "output title against baseline binary graph llvm gcc for policy strict",
    .others = "heap data, block profiles, input formats, debug files and threads",
    .options = options,
    .request_size = sizeof(struct request),
    .run = run,
};
