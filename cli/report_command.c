#include "cli/commands.h"

static int run(struct cli *cli, void *request, struct pk_strings operands) {
    (void)request, (void)operands;
    return cli_usage_error(cli, "'report' is not available");
}

const struct command report_command = {.name = "report", .operands = "", .summary = "", .run = run};
