/* The program's name picks the dialect; the first word picks the command. */
#include "cli/options/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static int choose_release(struct cli *cli) {
    const char *dash = strrchr(cli->program, '-');
    if (cli->dialect == &llvm_dialect && dash && dash[1] >= '0' && dash[1] <= '9') {
        cli->llvm = (unsigned)strtoul(dash + 1, NULL, 10);
        return 0;
    }
    const char *setting = getenv("PROFKIT_LLVM");
    if (!setting || !*setting)
        return 0;
    char *end;
    cli->llvm = (unsigned)strtoul(setting, &end, 10);
    if (end == setting || (*end && *end != '.'))
        return cli_usage_error(cli, "PROFKIT_LLVM takes a release such as 19, not '%s'", setting);
    return 0;
}

static const char *command_name_at(const void *arg, size_t index) {
    const struct dialect *dialect = arg;
    return dialect->commands[index] ? dialect->commands[index]->name : NULL;
}

static int choose_command(struct cli *cli, const char *name) {
    for (const struct command *const *command = cli->dialect->commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            cli->command = *command;
    return cli->command ? 0 : cli_unknown(cli, "command", name, command_name_at, cli->dialect);
}

static int run_command(struct cli *cli, int argc, char **argv) {
    void *request = cli_allocate(cli, cli->command->request_size);
    if (cli->command->prepare)
        cli->command->prepare(cli, request);
    struct pk_strings operands = {0};
    int status = options_parse(cli, argc, argv, request, &operands);
    if (status)
        return status == OPTIONS_DONE ? 0 : status;
    return cli->command->run(cli, request, operands);
}

static int give_help(struct cli *cli, const char *topic) {
    int status = topic ? choose_command(cli, topic) : 0;
    if (cli->command)
        print_command_help(cli, false);
    else if (!status)
        print_program_help(cli, stdout);
    return status;
}

static int dispatch(struct cli *cli, int argc, char **argv) {
    if (argc < 2) {
        if (cli->dialect->id == DIALECT_LLVM)
            fprintf(stderr, "%s: No subcommand specified!\n", cli->program);
        else
            cli_input_error(cli, "no command");
        print_program_help(cli, stderr);
        return cli->dialect->usage_exit_code;
    }
    const char *word = argv[1] + strspn(argv[1], "-");
    if (strcmp(word, "version") == 0) {
        cli->dialect->print_version(cli);
        return 0;
    }
    if (starts_with(word, "help") || strcmp(word, "h") == 0)
        return give_help(cli, argv[2]);
    int status = choose_command(cli, argv[1]);
    return status ? status : run_command(cli, argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    if (argc < 1)
        return EXIT_USAGE;
    const char *slash = strrchr(argv[0], '/');
    struct cli cli = {.program = slash ? slash + 1 : argv[0], .dialect = &native_dialect};
    if (starts_with(cli.program, "profkit-profdata") || starts_with(cli.program, "llvm-profdata"))
        cli.dialect = &llvm_dialect;
    /* Line buffering keeps each message whole when parallel jobs share the terminal. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    pk_map_large_inputs(true);
    pk_input_guard *guard;
    pk_error *error = pk_input_guard_new(&guard);
    int status = error ? cli_fail(&cli, error) : choose_release(&cli);
    if (!status)
        status = expand_response_files(&cli, &argc, &argv);
    if (!status)
        status = dispatch(&cli, argc, argv);
    cli_count_repeats(&cli);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = cli_input_error(&cli, "<stdout>: cannot write: %s", strerror(errno));
    pk_input_guard_free(guard);
    cli_release(&cli);
    return status;
}
