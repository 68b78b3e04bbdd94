#include "cli/commands.h"

static int run(struct cli *cli, void *request, struct pk_strings operands) {
    (void)request, (void)operands;
    return cli_usage_error(cli, "'explain' is not available");
}

const struct command explain_command = {.name = "explain", .operands = "", .summary = "", .run = run};
