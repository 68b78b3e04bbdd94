/* The command line of `profkit-profdata`, which is llvm-profdata's. */
#include "cli/llvm/llvm.h"

static void print_version(const struct cli *cli) {
    printf("profkit %s, in place of llvm-profdata of\n  LLVM version %u.0.0\n", pk_version(),
           cli->llvm ? cli->llvm : 22);
}

static int refuse_order(struct cli *cli, void *request, struct pk_strings operands) {
    (void)request, (void)operands;
    return cli_input_error(cli, "the order subcommand is not supported; LLVM's own llvm-profdata "
                                "can order the traces of a profile merged here");
}

static const struct option_row order_rows[] = {
    {NULL, "output|o|num-test-traces", "VALUE", .set = set_nothing}};
static const struct option_group order_group = {"", order_rows, COUNT_OF(order_rows)};
static const struct option_use order_options[] = {{&order_group, 0}, {0}};

static const struct command order_command = {.name = "order",
                                             .operands = "FILE",
                                             .summary = "Not supported",
                                             .options = order_options,
                                             .run = refuse_order};

static const struct command *const commands[] = {&llvm_merge_command, &llvm_show_command,
                                                 &overlap_command, &order_command, NULL};

static const char *const remedy_words[PK_REMEDY_COUNT] = {
    [PK_REMEDY_CHOOSE_OUTPUT_FORMAT] = "--text, --binary, --extbinary or --gcc",
    [PK_REMEDY_GIVE_BINARY] = "--debug-info or --binary-file",
    [PK_REMEDY_SKIP_BAD_INPUTS] = "--failure-mode=all",
};

const struct dialect llvm_dialect = {
    .id = DIALECT_LLVM,
    .summary = "LLVM profile data, by profkit in place of llvm-profdata.",
    .commands = commands,
    .usage_exit_code = 1,
    .remedy_words = remedy_words,
    .print_version = print_version,
    .print_error = llvm_print_error,
    .print_diagnostic = llvm_print_diagnostic,
};
