#include "cli/commands.h"

static int run(struct cli *cli, void *request, struct pk_strings operands) {
    (void)request, (void)operands;
    return cli_usage_error(cli, "'diff' is not available");
}

const struct command diff_command = {.name = "diff", .operands = "", .summary = "", .run = run};
