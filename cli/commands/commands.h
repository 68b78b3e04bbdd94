#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "cli/cli.h"

extern const struct command convert_command, merge_command, validate_command, explain_command,
    show_command, diff_command, runs_command, report_command, graph_command, rebase_command,
    formats_command;

#endif
