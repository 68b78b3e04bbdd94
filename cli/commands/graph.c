#include "cli/commands/commands.h"
#include "cli/commands/progress.h"
#include "cli/options/options.h"

#include <string.h>
#include <unistd.h>

struct request {
    const char *build, *output;
    unsigned threads;
};

#define AT(field) .offset = offsetof(struct request, field)

static const struct option_row rows[] = {
    {"compile-commands|p", NULL, "PATH", .set = set_input, AT(build),
     .help = "run the commands in this compile_commands.json, or in the one in this directory"},
    {"output|o", NULL, "FILE", .set = set_string, AT(output), .help = "the graph file to write"},
    {"threads|j", NULL, "N", .set = set_unsigned, AT(threads),
     .help = "run N compilers at once; the default is one for each core"},
};

static const struct option_group group = {"Options", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&group, 0}, {0}};

static void show_progress(size_t done, size_t total, void *cli) {
    (void)cli;
    progress_show_count("compiling", done, total, "files");
}

static void print_compiler_output(const struct pk_diagnostic *diagnostic, void *cli) {
    (void)cli;
    progress_clear();
    cli_put_escaped(stderr, diagnostic->message);
    fputc('\n', stderr);
}

static int check(struct cli *cli, const struct request *request, struct pk_strings dumps) {
    if (!request->build == !dumps.count)
        return cli_usage_error(cli, "'graph' takes either -p BUILD or IR dumps");
    if (!request->output)
        return cli_usage_error(cli, "'graph' needs -o FILE");
    if (strcmp(request->output, "-") == 0 && isatty(STDOUT_FILENO))
        return cli_usage_error(cli, "a graph file is binary, so it is not written to a terminal");
    if (request->build) {
        size_t size = strlen(request->build) + sizeof "/compile_commands.json";
        char *inside = cli_allocate(cli, size);
        snprintf(inside, size, "%s/compile_commands.json", request->build);
        pk_error_free(pk_input_guard_add(inside));
    }
    return cli_protect_inputs(cli, request->output, dumps);
}

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    const struct request *request = arg;
    int status = check(cli, request, operands);
    if (status)
        return status;
    const struct pk_graphs_options compiling = {.size = sizeof compiling,
                                                .threads = request->threads,
                                                .progress = show_progress,
                                                .listener = {print_compiler_output, cli}};
    pk_graphs *graphs = NULL;
    pk_error *error = request->build ? pk_graphs_from_build(request->build, &compiling, &graphs)
                                     : pk_graphs_read_files(operands, &graphs);
    progress_clear();
    if (!error)
        error = pk_graphs_write_file(graphs, request->output);
    if (!error && isatty(STDERR_FILENO)) {
        size_t count = pk_graphs_function_count(graphs);
        fprintf(stderr, "%s: %zu function%s in ", cli->program, count, count == 1 ? "" : "s");
        cli_put_escaped(stderr, request->output);
        fputc('\n', stderr);
    }
    pk_graphs_free(graphs);
    return error ? cli_fail(cli, error) : 0;
}

const struct command graph_command = {
    .name = "graph",
    .operands = "-p BUILD | DUMP... -o FILE [OPTION]...",
    .summary = "Record the control-flow graphs of a build",
    .details = "A graph file serves 'rebase', --graph and --against. Keep it beside the profile.\n"
               "With -p, this runs the commands in compile_commands.json, whatever programs they "
               "name, so\n"
               "use it only on a build that you trust. Their PGO flags are replaced, and they "
               "write nothing.\n"
               "A DUMP is a graph file, a directory of dumps, or what a compiler prints with\n"
               "-fprofile-generate -mllvm -print-after=pgo-instr-gen,ctx-instr-gen.",
    .examples = "-p build/ -o v1.graph\n"
                "dumps/ -o v1.graph",
    .options = options,
    .request_size = sizeof(struct request),
    .run = run,
};
