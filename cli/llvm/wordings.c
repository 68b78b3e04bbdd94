#include "cli/llvm/wordings.h"

#include "cli/options/options.h"

#include <string.h>

#define MALFORMED "malformed instrumentation profile data"
#define BAD_HEADER "invalid instrumentation profile data (file header is corrupt)"
#define UNRECOGNIZED_SAMPLES "Unrecognized sample profile encoding format"
#define BAD_MAGIC "profile data (bad magic)"
#define UNCORRELATED "unable to correlate profile"

/* The first row whose stated fields all match gives the words. */
static const struct wording wordings[] = {
    /* Scripts look for either spelling. */
    {"counter-saturated", .counters = "counter overflow (Counter overflow)",
     .samples = "Counter overflow (counter overflow)"},
    {"counter-count-conflict", .counters = "function basic block count" COUNTER_MISMATCH},
    {"site-count-conflict", .counters = "function value site count" COUNTER_MISMATCH},
    {"bitmap-size-conflict",
     .counters = "function bitmap size change detected (bitmap size mismatch)"},
    {"checksum-mismatch", .counters = "Function hash mismatch"},
    {"counter-implausible",
     .counters = "excessively large counter value suggests corrupted profile data",
     .number_first = true},
    {"flow-site-repeats-value", .counters = "invalid profile created", .nameless = true},
    {"bad-header", .counters = BAD_HEADER},
    {"later-header-cut", .counters = MALFORMED ": not enough space for another header"},
    {"binary-id-cut", .counters = MALFORMED ": not enough data to read binary id data"},
    {"bad-magic", .counters = "invalid instrumentation " BAD_MAGIC,
     .samples = "Invalid sample " BAD_MAGIC},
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
    {.phrase = "header is not known", .counters = BAD_HEADER, .samples = UNRECOGNIZED_SAMPLES},
    /* The phrases are those of the C library's regerror. */
    {.code = PK_ERROR_USAGE, .phrase = "Unmatched (", .counters = "parentheses not balanced"},
    {.code = PK_ERROR_USAGE, .phrase = "Unmatched [", .counters = "brackets ([ ]) not balanced"},
    {.code = PK_ERROR_USAGE, .phrase = "Unmatched \\{", .counters = "braces not balanced"},
    {.code = PK_ERROR_USAGE,
     .phrase = "Invalid preceding",
     .counters = "repetition-operator operand invalid"},
    {.code = PK_ERROR_USAGE, .phrase = "Trailing backslash", .counters = "trailing backslash (\\)"},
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
    {.code = PK_ERROR_TRUNCATED, .phrase = "in value data", .counters = "too much profile data"},
    {.code = PK_ERROR_TRUNCATED,
     .phrase = "in the sections",
     .counters = "truncated profile data",
     .samples = "Malformed sample profile data"},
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

const struct wording *wording_for(const struct pk_error_details *fault) {
    static const struct wording ours_alone = {.counters = ""};
    for (const struct wording *row = wordings; row < wordings + COUNT_OF(wordings); row++)
        if ((!row->id || (fault->id && strcmp(row->id, fault->id) == 0)) &&
            (!row->code || row->code == fault->code) &&
            (!row->phrase || strstr(fault->cause, row->phrase)))
            return row;
    return &ours_alone;
}
