#include "cli/commands.h"

static int run(struct cli *cli, void *request, struct pk_strings operands) {
    (void)request, (void)operands;
    return cli_usage_error(cli, "'validate' is not available");
}

const struct command validate_command = {.name = "validate", .operands = "", .summary = "", .run = run};
