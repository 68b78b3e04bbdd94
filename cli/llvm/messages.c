/* Messages that begin as llvm-profdata's do, since scripts match those, and go on with our cause.
 */
#include "cli/llvm/llvm.h"
#include "cli/llvm/wordings.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static const char *words_for(const struct cli *cli, const struct pk_error_details *fault) {
    if (fault->code == PK_ERROR_SYSTEM)
        return strerror(fault->system_errno);
    const struct wording *row = wording_for(fault);
    return cli->dialect == &llvm_sample_dialect && row->samples ? row->samples : row->counters;
}

/* Our cause may open with the same words. */
static const char *without_echo(const char *cause, const char *words) {
    size_t length = strcspn(cause, ":");
    bool echoes = length && cause[length] && strncasecmp(cause, words, length) == 0;
    return echoes ? cause + length + 1 + (cause[length + 1] == ' ') : cause;
}

/* On the same line, since scripts expect one line for each fault. */
static void put_advice(const char *advice) {
    /* These options belong to the native command line. */
    if (advice && !strstr(advice, "--lossy") && !strstr(advice, "--skip-bad")) {
        fputs("; ", stderr);
        cli_put_escaped(stderr, advice);
    }
}

/* `step` names what llvm-profdata was doing, where it says that in place of the file. */
static void put_fault(const struct cli *cli, const char *label, const char *step,
                      const struct pk_error_details *fault) {
    const struct wording *row = wording_for(fault);
    const char *words = words_for(cli, fault);
    bool file_first = !step && !row->nameless;
    bool line_after_file = file_first && fault->file && fault->line && row->line_after_file;
    cli_put_part(label);
    cli_put_part(step);
    if (line_after_file) {
        cli_put_escaped(stderr, fault->file);
        fprintf(stderr, ":%" PRIu64 ": ", fault->line);
    } else if (file_first) {
        cli_put_part(fault->file);
    }
    cli_put_part(fault->code ? NULL : fault->function);
    if (fault->code == PK_ERROR_SYSTEM) {
        fputs(words, stderr);
        if (!file_first && fault->file) {
            fputs(": ", stderr);
            cli_put_escaped(stderr, fault->file);
        }
        fputc('\n', stderr);
        return;
    }
    if (*words)
        fprintf(stderr, "%s%s ", words, words[strlen(words) - 1] == '.' ? "" : ":");
    cli_put_part(file_first ? NULL : fault->file);
    cli_put_escaped(stderr, row->number_first ? fault->cause + strcspn(fault->cause, "0123456789")
                                              : without_echo(fault->cause, words));
    if (fault->code && fault->function) {
        fputs(", in ", stderr);
        cli_put_escaped(stderr, fault->function);
    }
    if (fault->line && !line_after_file)
        fprintf(stderr, " (line %" PRIu64 ")", fault->line);
    else if (fault->offset != PK_NO_OFFSET)
        fprintf(stderr, " (offset %" PRIu64 ")", fault->offset);
    put_advice(fault->advice);
    fputc('\n', stderr);
}

void llvm_print_error(const struct cli *cli, pk_error *error) {
    llvm_print_error_of_step(cli, NULL, error);
}

void llvm_print_error_of_step(const struct cli *cli, const char *step, pk_error *error) {
    const struct pk_error_details *fault = pk_error_details(error);
    put_fault(cli, "error", step, fault);
    if (strcmp(words_for(cli, fault), UNRECOGNIZED) == 0)
        fputs(
            "note: Perhaps you forgot to use the --sample or --memory option? With profkit, leave "
            "out --instr and the content decides.\n",
            stderr);
}

/* LLVM's option parser speaks under the program's name. False if `message` is not the parser's. */
static bool put_usage(const struct cli *cli, const char *message) {
    static const struct {
        const char *ours, *theirs;
    } openings[] = {
        {"unknown option ", ": Unknown command line argument "},
        {"unknown command ", ": Unknown subcommand "},
        {"no command", ": No subcommand specified!"},
        {"Too many ", ": Too many "},
        {"Not enough ", ": Not enough "},
        {"show: ", " show: "},
    };
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        size_t length = strlen(openings[i].ours);
        if (strncmp(message, openings[i].ours, length) == 0) {
            fprintf(stderr, "%s%s", cli->program, openings[i].theirs);
            cli_put_escaped(stderr, message + length);
            fputc('\n', stderr);
            return true;
        }
    }
    if (message[0] != '-' || (!strstr(message, " takes ") && !strstr(message, " needs a value")))
        return false;
    fprintf(stderr, "%s: for the %.*s option: ", cli->program, (int)strcspn(message, " "), message);
    cli_put_escaped(stderr, message);
    fputc('\n', stderr);
    return true;
}

void llvm_print_diagnostic(const struct cli *cli, const struct pk_diagnostic *diagnostic) {
    static bool hinted;
    const char *label = diagnostic->severity == PK_ERROR ? "error" : "warning";
    if (diagnostic->severity == PK_NOTE ||
        (diagnostic->severity == PK_ERROR && put_usage(cli, diagnostic->message)))
        return;
    if (diagnostic->cause) {
        put_fault(cli, label, NULL, pk_error_details(diagnostic->cause));
        return;
    }
    struct pk_error_details fault = {.cause = diagnostic->message,
                                     .file = diagnostic->file,
                                     .function = diagnostic->function,
                                     .id = diagnostic->id,
                                     .offset = PK_NO_OFFSET};
    /* What goes wrong in adding one function has no label. */
    const char *words = words_for(cli, &fault);
    put_fault(cli, fault.function && *words ? NULL : label, NULL, &fault);
    if (!hinted && strstr(words, COUNTER_MISMATCH)) {
        hinted = true;
        fputs("Make sure that all profile data to be merged is generated from the same binary.\n",
              stderr);
    }
}
