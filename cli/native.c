/* The command line of `profkit`. */
#include "cli/commands/commands.h"
#include "cli/llvm/llvm.h"

static void print_version(const struct cli *cli) {
    (void)cli;
    printf("profkit %s\n", pk_version());
}

static void print_diagnostic(const struct cli *cli, const struct pk_diagnostic *diagnostic) {
    static const char *const labels[] = {
        [PK_NOTE] = "note", [PK_WARNING] = "warning", [PK_ERROR] = "error"};
    cli_put_part(cli->program);
    cli_put_part(labels[diagnostic->severity]);
    cli_put_part(diagnostic->file);
    cli_put_part(diagnostic->function);
    cli_put_escaped(stderr, diagnostic->message);
    fputc('\n', stderr);
}

static void print_error(const struct cli *cli, pk_error *error) {
    print_diagnostic(
        cli, &(struct pk_diagnostic){.severity = PK_ERROR, .message = pk_error_message(error)});
}

static const struct command *const commands[] = {&convert_command,
                                                 &merge_command,
                                                 &validate_command,
                                                 &explain_command,
                                                 &show_command,
                                                 &diff_command,
                                                 &report_command,
                                                 &list_command,
                                                 &overlap_command,
                                                 &formats_command,
                                                 NULL};

const struct dialect native_dialect = {
    .id = DIALECT_NATIVE,
    .summary = "Converts, merges, validates and shows compiler profiles.",
    .commands = commands,
    .usage_exit_code = EXIT_USAGE,
    .print_version = print_version,
    .print_error = print_error,
    .print_diagnostic = print_diagnostic,
};
