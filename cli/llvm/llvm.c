/* The command line of `profkit-profdata`, which is llvm-profdata's. */
#include "cli/llvm/llvm.h"

static void print_version(const struct cli *cli) {
    printf("profkit %s, in place of llvm-profdata of\n  LLVM version %u.0.0\n", pk_version(),
           cli->llvm ? cli->llvm : 22);
}

static const struct command *const commands[] = {&llvm_merge_command, &llvm_show_command,
                                                 &overlap_command, &order_command, NULL};

static const char *const remedy_words[PK_REMEDY_COUNT] = {
    [PK_REMEDY_CHOOSE_OUTPUT_FORMAT] = "--text, --binary, --extbinary or --gcc",
    [PK_REMEDY_GIVE_BINARY] = "--debug-info or --binary-file",
    [PK_REMEDY_GIVE_PROFILED_BINARY] = "--profiled-binary",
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
