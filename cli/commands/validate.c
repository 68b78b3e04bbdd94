#include "cli/commands/commands.h"
#include "cli/options/block_options.h"
#include "cli/options/repeat.h"
#include "cli/options/validate_options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FILES_TO_REPEAT = 6 };
enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct request {
    struct validate_request validate;
    struct pk_read_options read;
    struct pk_block_read_options blocks;
    enum pk_findings_format format;
    enum color color;
    unsigned top;
    bool fix, lossy;
    const char *output;
};

#define AT(field) .offset = offsetof(struct request, field)

static const struct option_row rows[] = {
    {"fix", NULL, .set = set_bool, AT(fix),
     .help = "write the profile with every safe repair, and validate the result"},
    {"output|o", NULL, "FILE", .set = set_string, AT(output),
     .help = "the file that --fix writes, which must not be an input"},
    {"lossy", NULL, .set = set_bool, AT(lossy),
     .help = "let --fix drop implausible records, and inputs that cannot be merged"},
    {"format", NULL, "FORMAT", .set = set_choice, AT(format), .choices = "text|json|sarif",
     .help = "write text (the default), json or sarif"},
    {"top", NULL, "N", .set = set_unsigned, AT(top),
     .help = "show N findings of each rule (5 in text, 100 in SARIF, all in JSON)"},
    {"color", NULL, "WHEN", .implied = "always", .set = set_choice, AT(color),
     .choices = "auto|always|never",
     .help = "colour the text: auto (only on a terminal), always or never"},
    {"from", NULL, "FORMAT", .set = set_format, AT(read.format),
     .help = "the input format, in the rare case that the content leaves it open"},
    {"binary", NULL, "FILE", .set = set_input, AT(read.binary),
     .help = "the program behind a correlated raw profile or a GCC tree"},
    {"jobs|j", NULL, "N", .set = set_unsigned, AT(read.threads),
     .help = "use N threads (default: one for each core)"},
};

static const struct option_group group = {"Options", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&validate_options, AT(validate)},
                                            {&group, 0},
                                            {&debug_file_options, AT(read)},
                                            {&block_read_options, AT(blocks)},
                                            {0}};

static bool wants_color(enum color color) {
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (color != COLOR_AUTO)
        return color == COLOR_ALWAYS;
    return isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static int validate(struct cli *cli, const struct request *request, struct pk_strings operands) {
    pk_validation *validation, *fixed = NULL;
    pk_error *error = pk_validate_files(operands, &request->validate.options, &validation);
    if (error)
        return cli_fail(cli, error);
    pk_error *refusal = request->fix
                            ? pk_validation_fix(validation, request->output, request->lossy, &fixed)
                            : NULL;
    const char *fix = validate_fix_words(pk_validation_profile(validation));
    char *command = repeat_as(cli, &validate_command, operands, fix), brief[64];
    snprintf(brief, sizeof brief, "repeat this command with%s", fix);
    bool is_long = operands.count + request->validate.options.against.count > MOST_FILES_TO_REPEAT;
    struct pk_findings_options how = {sizeof how, request->format, request->top,
                                      wants_color(request->color),
                                      request->fix ? NULL
                                      : is_long    ? brief
                                                   : command};
    const pk_validation *shown = fixed ? fixed : validation;
    if (!refusal || pk_error_details(refusal)->code != PK_ERROR_USAGE)
        error = pk_validation_write(shown, "-", &how);
    int status = pk_validation_result(shown)->passed ? 0 : EXIT_FINDINGS;
    status = error ? cli_fail(cli, error) : status;
    status = refusal ? cli_fail(cli, refusal) : status;
    free(command);
    pk_validation_free(fixed);
    pk_validation_free(validation);
    return status;
}

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct request *request = arg;
    if (!operands.count)
        return cli_usage_error(cli, "'validate' needs a profile");
    if (request->fix && !request->output)
        return cli_usage_error(cli, "--fix needs -o FILE, since it never changes its input");
    if (!request->fix && (request->output || request->lossy))
        return cli_usage_error(cli, "%s belongs to --fix; findings go to standard output",
                               request->output ? "-o" : "--lossy");
    request->read.blocks = SIZED(&request->blocks);
    int status = validate_request_attach(cli, &request->validate, &request->read);
    if (!status)
        status = validate(cli, request, operands);
    pk_policy_free(request->validate.policy);
    return status;
}

const struct command validate_command = {
    .name = "validate",
    .operands = "PROFILE... [OPTION]...",
    .summary = "Say whether a profile will help, and repair it",
    .details = "Several files, or a directory, are also checked as the inputs of one merge.\n"
               "The exit status is 1 if there is an error, or with --strict a warning.\n"
               "'profkit explain' lists the rules and thresholds. A policy looks like this:\n\n"
               "  version: 1\n"
               "  rules: {undertrained: error, sparse-profile: off}\n"
               "  thresholds: {stale-error-percent: 5}\n"
               "  ignore: ['test_*']\n"
               "  require-hot: ['Parser::*']",
    .examples = "app.profdata\n"
                "app.profdata --against build-instrumented/ --llvm 19\n"
                "app.profdata --against app.o --fix -o fixed.profdata\n"
                "runs/ --policy profkit.yaml --format sarif",
    .common = "against llvm gcc for baseline policy strict fix output lossy format top",
    .others = "graphs, block profiles, input formats, debug files, colour and threads",
    .options = options,
    .request_size = sizeof(struct request),
    .run = run,
};
