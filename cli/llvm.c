/* The command line of `profkit-profdata`, which is llvm-profdata's. */
#include "cli/commands.h"
#include "cli/merge_request.h"

static void print_version(const struct cli *cli) {
    printf("profkit %s, in place of llvm-profdata of\n  LLVM version %u.0.0\n", pk_version(),
           cli->llvm ? cli->llvm : 22);
}

static void print_diagnostic(const struct cli *cli, const struct pk_diagnostic *diagnostic) {
    native_dialect.print_diagnostic(cli, diagnostic);
}

static void print_error(const struct cli *cli, pk_error *error) {
    native_dialect.print_error(cli, error);
}

static void prepare_merge(const struct cli *cli, void *arg) {
    struct merge_request *request = arg;
    merge_request_prepare(cli, request);
    request->output = "-";
    request->extension_decides = false;
    request->quiet = true;
    request->write.lossy = true;
    request->merge.allow_no_input = true;
    request->counters.drop_unrecorded_names = true;
    request->counters.keep_hashes = true;
}

static const struct command llvm_merge_command = {
    .name = "merge",
    .operands = "[OPTION]... FILE...",
    .summary = "Merge profiles into one",
    .examples = "-sparse *.profraw -o default.profdata",
    .options = merge_options,
    .request_size = sizeof(struct merge_request),
    .prepare = prepare_merge,
    .run = run_merge,
};

static const struct command *const commands[] = {&llvm_merge_command, NULL};

const struct dialect llvm_dialect = {
    .id = DIALECT_LLVM,
    .summary = "profkit, with the command line of llvm-profdata.",
    .commands = commands,
    .usage_exit_code = 1,
    .print_version = print_version,
    .print_error = print_error,
    .print_diagnostic = print_diagnostic,
};
