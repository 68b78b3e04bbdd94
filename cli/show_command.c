#include "cli/commands.h"

static int run(struct cli *cli, void *request, struct pk_strings operands) {
    (void)request, (void)operands;
    return cli_usage_error(cli, "'show' is not available");
}

const struct command show_command = {.name = "show", .operands = "", .summary = "", .run = run};
