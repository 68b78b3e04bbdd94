/* Messages that begin as llvm-profdata's do, since scripts match those, and go on with our cause.
 */
#include "cli/llvm.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define COUNTER_MISMATCH " change detected (counter mismatch)"
#define MALFORMED "malformed instrumentation profile data"
#define BAD_HEADER "invalid instrumentation profile data (file header is corrupt)"
#define UNRECOGNIZED "unrecognized instrumentation profile encoding format"
#define UNRECOGNIZED_SAMPLES "Unrecognized sample profile encoding format"
#define BAD_MAGIC "profile data (bad magic)"
#define UNCORRELATED "unable to correlate profile"

/* The first row whose stated fields all match gives the words. */
static const struct wording {
    const char *id;
    enum pk_error_code code;
    const char *phrase; /* in our cause */
    const char *counters;
    const char *samples; /* NULL: the same */
    bool line_after_file;
} wordings[] = {
    /* Scripts look for either spelling. */
    {"counter-saturated", .counters = "counter overflow (Counter overflow)",
     .samples = "Counter overflow (counter overflow)"},
    {"counter-count-conflict", .counters = "function basic block count" COUNTER_MISMATCH},
    {"site-count-conflict", .counters = "function value site count" COUNTER_MISMATCH},
    {"bitmap-size-conflict",
     .counters = "function bitmap size change detected (bitmap size mismatch)"},
    {"checksum-mismatch", .counters = "Function hash mismatch"},
    {"counter-implausible",
     .counters = "excessively large counter value suggests corrupted profile data"},
    {"correlation-missing", .counters = "debug info/binary for correlation is required"},
    {"correlation-build-id", .counters = UNCORRELATED},
    {"mixed-profile-kinds", .phrase = "front-end",
     .counters = "Merge IR generated profile with Clang generated profile."},
    {"mixed-counter-layout", .phrase = "function-entry",
     .counters = "cannot merge FunctionEntryOnly profiles and BB profiles together"},
    {"mixed-profile-kinds", .phrase = "probe",
     .counters = "cannot merge probe-based profile with non-probe-based profile"},
    {"mixed-profile-kinds", .phrase = "context",
     .counters = "cannot merge CS profile with non-CS profile"},
    {.phrase = "cannot hold the symbol list",
     .counters = "Profile Symbol list is not empty but the output format is not ExtBinary format. "
                 "The list will be lost in the output."},
    {.phrase = "expected 'OLD NEW'",
     .counters = "unexpected line in remapping file",
     .line_after_file = true},
    {.code = PK_ERROR_MALFORMED,
     .phrase = "expected 'OFFSET",
     .counters = "Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*'",
     .line_after_file = true},
    {.code = PK_ERROR_MALFORMED,
     .phrase = "expected NAME:TOTAL",
     .counters = "Expected 'mangled_name:NUM:NUM'",
     .line_after_file = true},
    {.phrase = "name index", .counters = "Truncated function name table"},
    {.phrase = "no record fits", .counters = "Too much profile data"},
    {.phrase = "input weight must", .counters = ""},
    {.phrase = "raw memprof", .counters = ""},
    {.phrase = "no input files", .counters = ""},
    {.phrase = "no profile can be merged", .counters = ""},
    {.phrase = "damaged magic",
     .counters = "invalid instrumentation " BAD_MAGIC,
     .samples = "Invalid sample " BAD_MAGIC},
    {.code = PK_ERROR_INCOMPATIBLE,
     .phrase = "is not instrumented",
     .counters = UNCORRELATED ": could not find section (__llvm_prf_cnts)"},
    {.code = PK_ERROR_INCOMPATIBLE,
     .phrase = "debug information",
     .counters = UNCORRELATED ": could not find any profile data metadata in correlated file"},
    {.code = PK_ERROR_INCOMPATIBLE, .phrase = "correlation records", .counters = UNCORRELATED},
    {.code = PK_ERROR_IMPOSSIBLE,
     .phrase = "instrumentation profiles cannot become",
     .counters = "unknown format is specified"},
    {.code = PK_ERROR_IMPOSSIBLE,
     .phrase = "sample-binary",
     .counters = "Profile encoding format unsupported for writing operations"},
    {.code = PK_ERROR_EMPTY, .counters = "empty raw profile file", .samples = UNRECOGNIZED_SAMPLES},
    /* To llvm-profdata, any text of several lines is an instrumentation profile. */
    {.phrase = "(as text: truncated: the file ends before the function hash",
     .counters = UNRECOGNIZED,
     .samples = UNRECOGNIZED_SAMPLES},
    {.phrase = "(as text: truncated",
     .counters = "truncated profile data",
     .samples = UNRECOGNIZED_SAMPLES},
    {.phrase = "(as text: ", .counters = MALFORMED, .samples = UNRECOGNIZED_SAMPLES},
    {.code = PK_ERROR_UNRECOGNIZED, .counters = UNRECOGNIZED, .samples = UNRECOGNIZED_SAMPLES},
    {.code = PK_ERROR_TRUNCATED,
     .phrase = "the header",
     .counters = BAD_HEADER,
     .samples = "Truncated profile data"},
    {.code = PK_ERROR_TRUNCATED,
     .counters = "truncated profile data",
     .samples = "Truncated profile data"},
    {.code = PK_ERROR_MALFORMED, .counters = MALFORMED, .samples = "Malformed sample profile data"},
    {.code = PK_ERROR_VERSION, .phrase = "raw version", .counters = "raw profile version mismatch"},
    {.code = PK_ERROR_VERSION,
     .counters = "unsupported instrumentation profile format version",
     .samples = "Unsupported sample profile format version"},
    {.code = PK_ERROR_LIMIT,
     .counters = "too much profile data",
     .samples = "Too much profile data"},
};

static const struct wording *wording_for(const struct pk_error_details *fault) {
    static const struct wording ours_alone = {.counters = ""};
    for (const struct wording *row = wordings; row < wordings + COUNT_OF(wordings); row++)
        if ((!row->id || (fault->id && strcmp(row->id, fault->id) == 0)) &&
            (!row->code || row->code == fault->code) &&
            (!row->phrase || strstr(fault->cause, row->phrase)))
            return row;
    return &ours_alone;
}

static const char *words_for(const struct cli *cli, const struct pk_error_details *fault) {
    if (fault->code == PK_ERROR_SYSTEM)
        return strerror(fault->system_errno);
    const struct wording *row = wording_for(fault);
    return cli->dialect == &llvm_sample_dialect && row->samples ? row->samples : row->counters;
}

static void put_part(const char *text) {
    if (text && *text) {
        cli_put_escaped(stderr, text);
        fputs(": ", stderr);
    }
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

static void put_fault(const struct cli *cli, const char *label,
                      const struct pk_error_details *fault) {
    const char *words = words_for(cli, fault);
    put_part(label);
    bool line_after_file = fault->file && fault->line && wording_for(fault)->line_after_file;
    if (line_after_file) {
        cli_put_escaped(stderr, fault->file);
        fprintf(stderr, ":%" PRIu64 ": ", fault->line);
    } else {
        put_part(fault->file);
    }
    put_part(fault->code ? NULL : fault->function);
    if (fault->code == PK_ERROR_SYSTEM) {
        fprintf(stderr, "%s\n", words);
        return;
    }
    if (*words)
        fprintf(stderr, "%s%s ", words, words[strlen(words) - 1] == '.' ? "" : ":");
    cli_put_escaped(stderr, without_echo(fault->cause, words));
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
    const struct pk_error_details *fault = pk_error_details(error);
    put_fault(cli, "error", fault);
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
        put_fault(cli, label, pk_error_details(diagnostic->cause));
        return;
    }
    struct pk_error_details fault = {.cause = diagnostic->message,
                                     .file = diagnostic->file,
                                     .function = diagnostic->function,
                                     .id = diagnostic->id,
                                     .offset = PK_NO_OFFSET};
    /* What goes wrong in adding one function has no label. */
    const char *words = words_for(cli, &fault);
    put_fault(cli, fault.function && *words ? NULL : label, &fault);
    if (!hinted && strstr(words, COUNTER_MISMATCH)) {
        hinted = true;
        fputs("Make sure that all profile data to be merged is generated from the same binary.\n",
              stderr);
    }
}
