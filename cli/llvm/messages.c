/* Messages that begin as llvm-profdata's do, since scripts match those, and go on with our cause.
 */
#include "cli/llvm/llvm.h"
#include "cli/llvm/wordings.h"

#include <inttypes.h>
#include <string.h>

static const char *words_for(const struct cli *cli, const struct pk_error_details *fault) {
    if (fault->code == PK_ERROR_SYSTEM)
        return strerror(fault->system_errno);
    const struct wording *row = wording_for(fault);
    return cli->reads_samples && row->samples ? row->samples : row->counters;
}

/* On the same line, since scripts expect one line for each fault. llvm-profdata accepts losses and
 * skips inputs by rules of its own, so advice on those does not apply. */
static void put_advice(const struct cli *cli, const struct pk_error_details *fault) {
    if (fault->remedy == PK_REMEDY_ACCEPT_LOSS || fault->remedy == PK_REMEDY_SKIP_BAD_INPUTS)
        return;
    if (fault->advice) {
        fputs("; ", stderr);
        cli_put_escaped(stderr, fault->advice);
    }
    cli_put_remedy(cli, fault->remedy, 0);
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
    if (row->number_first)
        fprintf(stderr, "%" PRIu64 ": ", fault->number);
    /* Scripts take the two numbers from these words. */
    if (fault->fault == PK_FAULT_RAW_VERSION_UNKNOWN)
        fprintf(stderr,
                "Profile uses raw profile format version = %" PRIu64 "; expected version = %s: ",
                fault->number, format_named("raw")->reads);
    cli_put_escaped(stderr, fault->cause);
    if (fault->code && fault->function) {
        fputs(", in ", stderr);
        cli_put_escaped(stderr, fault->function);
    }
    if (fault->line && !line_after_file)
        fprintf(stderr, " (line %" PRIu64 ")", fault->line);
    else if (fault->offset != PK_NO_OFFSET)
        fprintf(stderr, " (offset %" PRIu64 ")", fault->offset);
    put_advice(cli, fault);
    fputc('\n', stderr);
    if (row->hint == HINT_UPDATE)
        fputs("PLEASE update this tool to version in the raw profile, or regenerate raw profile "
              "with expected version.\n",
              stderr);
}

void llvm_print_error(const struct cli *cli, pk_error *error) {
    llvm_print_error_of_step(cli, NULL, error);
}

void llvm_print_error_of_step(const struct cli *cli, const char *step, pk_error *error) {
    const struct pk_error_details *fault = pk_error_details(error);
    put_fault(cli, "error", step, fault);
    if (wording_for(fault)->hint == HINT_KIND && !cli->reads_samples)
        fputs(
            "note: Perhaps you forgot to use the --sample or --memory option? With profkit, leave "
            "out --instr and the content decides.\n",
            stderr);
}

void llvm_print_diagnostic(const struct cli *cli, const struct pk_diagnostic *diagnostic) {
    static bool hinted;
    const char *label = diagnostic->severity == PK_ERROR ? "error" : "warning";
    if (diagnostic->severity == PK_NOTE)
        return;
    if (diagnostic->cause) {
        put_fault(cli, label, NULL, pk_error_details(diagnostic->cause));
        return;
    }
    struct pk_error_details fault = {.cause = diagnostic->message,
                                     .file = diagnostic->file,
                                     .function = diagnostic->function,
                                     .fault = diagnostic->fault,
                                     .remedy = diagnostic->remedy,
                                     .offset = PK_NO_OFFSET};
    /* llvm-profdata prints no "warning:" before a fault in merging one function. */
    const char *words = words_for(cli, &fault);
    put_fault(cli, fault.function && *words ? NULL : label, NULL, &fault);
    if (!hinted && wording_for(&fault)->hint == HINT_SAME_BINARY) {
        hinted = true;
        fputs("Make sure that all profile data to be merged is generated from the same binary.\n",
              stderr);
    }
}
