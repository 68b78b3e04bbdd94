/* What the command line says on standard error. */
#include "cli/commands/progress.h"

#include <stdarg.h>
#include <string.h>

enum { SHOWN_REPEATS = 10 };

/* There is one standard error, so there is one table. */
static size_t times_seen[PK_FAULT_COUNT][PK_ERROR];
static const char *id_of[PK_FAULT_COUNT];

/* Each ignored option is another one that the user typed, so all of those are shown. */
static bool is_left_out(const struct pk_diagnostic *diagnostic) {
    if (diagnostic->severity == PK_ERROR || !diagnostic->fault)
        return false;
    id_of[diagnostic->fault] = diagnostic->id;
    return diagnostic->fault != PK_FAULT_OPTION_IGNORED &&
           ++times_seen[diagnostic->fault][diagnostic->severity] > SHOWN_REPEATS;
}

void cli_count_repeats(const struct cli *cli) {
    for (size_t fault = 0; fault < PK_FAULT_COUNT; fault++)
        for (enum pk_severity severity = PK_NOTE; severity < PK_ERROR; severity++) {
            size_t seen = times_seen[fault][severity];
            times_seen[fault][severity] = 0;
            if (seen <= SHOWN_REPEATS)
                continue;
            char text[160];
            snprintf(text, sizeof text, "%zu more of this kind (%s), %zu in all",
                     seen - SHOWN_REPEATS, id_of[fault], seen);
            cli->dialect->print_diagnostic(
                cli, &(struct pk_diagnostic){.severity = severity, .message = text});
        }
}

int cli_fail(const struct cli *cli, pk_error *error) {
    cli_count_repeats(cli);
    bool usage = pk_error_details(error)->code == PK_ERROR_USAGE;
    cli->dialect->print_error(cli, error);
    pk_error_free(error);
    return usage ? cli->dialect->usage_exit_code : EXIT_BAD_INPUT;
}

__attribute__((format(printf, 2, 0))) static void complain(const struct cli *cli,
                                                           const char *message, va_list args) {
    char text[4096];
    vsnprintf(text, sizeof text, message, args);
    cli->dialect->print_diagnostic(cli,
                                   &(struct pk_diagnostic){.severity = PK_ERROR, .message = text});
}

static int point_to_help(const struct cli *cli) {
    fprintf(stderr, "Try '%s%s%s --help'.\n", cli->program, cli->command ? " " : "",
            cli->command ? cli->command->name : "");
    return cli->dialect->usage_exit_code;
}

int cli_usage_error(const struct cli *cli, const char *message, ...) {
    va_list args;
    va_start(args, message);
    complain(cli, message, args);
    va_end(args);
    return point_to_help(cli);
}

int cli_syntax_error(const struct cli *cli, struct openings openings, const char *message, ...) {
    char text[4096];
    va_list args;
    va_start(args, message);
    vsnprintf(text, sizeof text, message, args);
    va_end(args);
    if (cli->dialect->id != DIALECT_LLVM || !openings.llvm)
        return cli_usage_error(cli, "%s%s", openings.native, text);
    fprintf(stderr, "%s%s", cli->program, openings.llvm);
    cli_put_escaped(stderr, text);
    fputc('\n', stderr);
    return point_to_help(cli);
}

int cli_value_error(const struct cli *cli, const char *option, const char *wanted,
                    const char *value) {
    char opening[128];
    const char *dashes = option[1] ? "--" : "-";
    snprintf(opening, sizeof opening, ": for the %s%s option: ", dashes, option);
    struct openings openings = {"", opening};
    return value ? cli_syntax_error(cli, openings, "%s%s takes %s, not '%s'", dashes, option,
                                    wanted, value)
                 : cli_syntax_error(cli, openings, "%s%s needs a value", dashes, option);
}

int cli_input_error(const struct cli *cli, const char *message, ...) {
    va_list args;
    va_start(args, message);
    complain(cli, message, args);
    va_end(args);
    return EXIT_BAD_INPUT;
}

static void receive(const struct pk_diagnostic *diagnostic, void *arg) {
    const struct cli *cli = arg;
    if (is_left_out(diagnostic))
        return;
    progress_clear();
    cli->dialect->print_diagnostic(cli, diagnostic);
}

struct pk_listener cli_listener(struct cli *cli) {
    return (struct pk_listener){receive, cli};
}

int cli_unknown(const struct cli *cli, const char *what, const char *given,
                const char *(*name_at)(const void *arg, size_t index), const void *arg) {
    const char *nearest = pk_nearest_word(given, name_at, arg);
    bool is_option = strcmp(what, "option") == 0;
    const char *dashes = !is_option ? "" : strlen(given) == 1 ? "-" : "--";
    char opening[64];
    snprintf(opening, sizeof opening, "unknown %s ", what);
    struct openings openings = {opening, is_option ? ": Unknown command line argument "
                                                   : ": Unknown subcommand "};
    if (!is_option && cli->command)
        openings.llvm = NULL;
    if (nearest)
        return cli_syntax_error(cli, openings, "'%s%s'; did you mean '%s%s'?", dashes, given,
                                is_option ? "--" : "", nearest);
    return cli_syntax_error(cli, openings, "'%s%s'", dashes, given);
}
