/* The command line of `profkit`. */
#include "cli/commands/commands.h"
#include "cli/llvm/llvm.h"

static void print_version(const struct cli *cli) {
    (void)cli;
    printf("profkit %s\n", pk_version());
}

static void put_line(const struct cli *cli, const struct pk_diagnostic *diagnostic,
                     enum pk_error_code code) {
    static const char *const labels[] = {
        [PK_NOTE] = "note", [PK_WARNING] = "warning", [PK_ERROR] = "error"};
    cli_put_part(cli->program);
    cli_put_part(labels[diagnostic->severity]);
    cli_put_part(diagnostic->file);
    cli_put_part(diagnostic->function);
    cli_put_escaped(stderr, diagnostic->message);
    cli_put_remedy(cli, diagnostic->remedy, code);
    fputc('\n', stderr);
}

static void print_diagnostic(const struct cli *cli, const struct pk_diagnostic *diagnostic) {
    put_line(cli, diagnostic, 0);
}

static void print_error(const struct cli *cli, pk_error *error) {
    const struct pk_error_details *details = pk_error_details(error);
    put_line(cli,
             &(struct pk_diagnostic){.severity = PK_ERROR,
                                     .message = pk_error_message(error),
                                     .remedy = details->remedy},
             details->code);
}

static const struct command *const commands[] = {
    &convert_command, &merge_command,   &validate_command, &explain_command, &show_command,
    &diff_command,    &runs_command,    &report_command,   &graph_command,   &rebase_command,
    &list_command,    &overlap_command, &order_command,    &formats_command, NULL};

const struct dialect native_dialect = {
    .id = DIALECT_NATIVE,
    .summary = "Converts, merges, validates and shows compiler profiles.",
    .commands = commands,
    .usage_exit_code = EXIT_USAGE,
    .print_version = print_version,
    .print_error = print_error,
    .print_diagnostic = print_diagnostic,
};
