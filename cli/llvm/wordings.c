#include "cli/llvm/wordings.h"

#include "cli/options/options.h"

#include <regex.h>

#define COUNTER_MISMATCH " change detected (counter mismatch)"
#define UNRECOGNIZED "unrecognized instrumentation profile encoding format"
#define MALFORMED "malformed instrumentation profile data"
#define BAD_HEADER "invalid instrumentation profile data (file header is corrupt)"
#define UNRECOGNIZED_SAMPLES "Unrecognized sample profile encoding format"
#define BAD_MAGIC "profile data (bad magic)"
#define UNCORRELATED "unable to correlate profile"

/* The first row whose stated fields all match gives the words. */
static const struct wording wordings[] = {
    /* Scripts look for either spelling. */
    {PK_FAULT_COUNTER_SATURATED, .counters = "counter overflow (Counter overflow)",
     .samples = "Counter overflow (counter overflow)"},
    {PK_FAULT_COUNTER_COUNT_CONFLICT, .counters = "function basic block count" COUNTER_MISMATCH,
     .hint = HINT_SAME_BINARY},
    {PK_FAULT_SITE_COUNT_CONFLICT, .counters = "function value site count" COUNTER_MISMATCH,
     .hint = HINT_SAME_BINARY},
    {PK_FAULT_BITMAP_SIZE_CONFLICT,
     .counters = "function bitmap size change detected (bitmap size mismatch)"},
    {PK_FAULT_CHECKSUM_MISMATCH, .counters = "Function hash mismatch"},
    {PK_FAULT_COUNTER_IMPLAUSIBLE,
     .counters = "excessively large counter value suggests corrupted profile data",
     .number_first = true},
    {PK_FAULT_FLOW_SITE_REPEATS_VALUE, .counters = "invalid profile created", .nameless = true},
    {PK_FAULT_BAD_HEADER, .counters = BAD_HEADER},
    {PK_FAULT_LATER_HEADER_CUT, .counters = MALFORMED ": not enough space for another header"},
    {PK_FAULT_BINARY_ID_CUT, .counters = MALFORMED ": not enough data to read binary id data"},
    {PK_FAULT_BAD_MAGIC, .counters = "invalid instrumentation " BAD_MAGIC,
     .samples = "Invalid sample " BAD_MAGIC},
    {PK_FAULT_CORRELATION_MISSING, .counters = "debug info/binary for correlation is required"},
    {PK_FAULT_CORRELATION_BUILD_ID, .counters = UNCORRELATED},
    {PK_FAULT_MIXED_IR_AND_FRONT_END,
     .counters = "Merge IR generated profile with Clang generated profile."},
    {PK_FAULT_MIXED_ENTRY_COVERAGE,
     .counters = "cannot merge FunctionEntryOnly profiles and BB profiles together"},
    {PK_FAULT_MIXED_PROBES,
     .counters = "cannot merge probe-based profile with non-probe-based profile"},
    {PK_FAULT_MIXED_CONTEXTS, .counters = "cannot merge CS profile with non-CS profile"},
    {PK_FAULT_SYMBOL_LIST_DROPPED,
     .counters = "Profile Symbol list is not empty but the output format is not ExtBinary format. "
                 "The list will be lost in the output."},
    {PK_FAULT_BAD_REMAP_LINE, .counters = "unexpected line in remapping file",
     .line_after_file = true},
    {PK_FAULT_BAD_SAMPLE_LINE, .counters = "Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*'",
     .line_after_file = true},
    {PK_FAULT_BAD_SAMPLE_HEADER, .counters = "Expected 'mangled_name:NUM:NUM'",
     .line_after_file = true},
    {PK_FAULT_BAD_NAME_INDEX, .counters = "Truncated function name table"},
    {PK_FAULT_SIZE_LIMIT_TOO_LOW, .counters = "Too much profile data"},
    {PK_FAULT_FUNCTION_FILTER_IGNORED, .counters = "-function argument ignored"},
    {PK_FAULT_NO_SECTIONS_TO_LIST,
     .counters =
         "-show-sec-info-only is only supported for sample profile in extbinary format and is "
         "ignored for other formats."},
    {PK_FAULT_RAW_MEMPROF, .counters = "Path to profiled binary is empty"},
    {PK_FAULT_HEAP_PROGRAM_MISMATCH, .counters = "No matching executable segments found in binary"},
    {PK_FAULT_DEBUG_FILE_MISSING, .counters = UNCORRELATED},
    {PK_FAULT_TOO_MANY_TEST_TRACES,
     .counters = "--num-test-traces must be smaller than the total number of traces",
     .nameless = true},
    {PK_FAULT_NO_INPUTS, .counters = ""},
    {PK_FAULT_UNKNOWN_TEXT_HEADER, .counters = BAD_HEADER, .samples = UNRECOGNIZED_SAMPLES},
    {PK_FAULT_BAD_PATTERN, .number = REG_EPAREN, .counters = "parentheses not balanced"},
    {PK_FAULT_BAD_PATTERN, .number = REG_EBRACK, .counters = "brackets ([ ]) not balanced"},
    {PK_FAULT_BAD_PATTERN, .number = REG_EBRACE, .counters = "braces not balanced"},
    {PK_FAULT_BAD_PATTERN, .number = REG_BADRPT, .counters = "repetition-operator operand invalid"},
    {PK_FAULT_BAD_PATTERN, .number = REG_EESCAPE, .counters = "trailing backslash (\\)"},
    {PK_FAULT_NOT_INSTRUMENTED,
     .counters = UNCORRELATED ": could not find section (__llvm_prf_cnts)"},
    {PK_FAULT_NO_COUNTERS_IN_DEBUG_INFO,
     .counters = UNCORRELATED ": could not find any profile data metadata in correlated file"},
    {PK_FAULT_NO_CORRELATION_RECORDS, .counters = UNCORRELATED},
    {PK_FAULT_COUNTERS_NOT_CONVERTIBLE, .counters = "unknown format is specified"},
    {PK_FAULT_NOT_EXPRESSIBLE_IN_BINARY,
     .counters = "Profile encoding format unsupported for writing operations"},
    {.code = PK_ERROR_EMPTY, .counters = "empty raw profile file", .samples = UNRECOGNIZED_SAMPLES},
    /* To llvm-profdata, any text of several lines is an instrumentation profile. */
    {PK_FAULT_TEXT_CUT, .counters = "truncated profile data", .samples = UNRECOGNIZED_SAMPLES},
    {PK_FAULT_TEXT_DAMAGED, .counters = MALFORMED, .samples = UNRECOGNIZED_SAMPLES},
    {.code = PK_ERROR_UNRECOGNIZED,
     .counters = UNRECOGNIZED,
     .samples = UNRECOGNIZED_SAMPLES,
     .hint = HINT_KIND},
    {PK_FAULT_HEADER_CUT, PK_ERROR_TRUNCATED, PK_SAMPLES, .counters = UNRECOGNIZED,
     .samples = "Truncated profile data", .hint = HINT_KIND},
    {PK_FAULT_HEADER_CUT, PK_ERROR_TRUNCATED, .counters = BAD_HEADER,
     .samples = "Truncated profile data"},
    {PK_FAULT_VALUE_DATA_CUT, PK_ERROR_TRUNCATED, .counters = "too much profile data"},
    {PK_FAULT_SECTIONS_CUT, PK_ERROR_TRUNCATED, .counters = "truncated profile data",
     .samples = "Malformed sample profile data"},
    {.code = PK_ERROR_TRUNCATED,
     .counters = "truncated profile data",
     .samples = "Truncated profile data"},
    {.code = PK_ERROR_MALFORMED, .counters = MALFORMED, .samples = "Malformed sample profile data"},
    {PK_FAULT_RAW_VERSION_UNKNOWN, .counters = "raw profile version mismatch", .hint = HINT_UPDATE},
    {.code = PK_ERROR_VERSION,
     .counters = "unsupported instrumentation profile format version",
     .samples = "Unsupported sample profile format version"},
    {.code = PK_ERROR_LIMIT,
     .counters = "too much profile data",
     .samples = "Too much profile data"},
};

const struct wording *wording_for(const struct pk_error_details *fault) {
    static const struct wording no_words = {.counters = ""};
    for (const struct wording *row = wordings; row < wordings + COUNT_OF(wordings); row++)
        if ((!row->fault || row->fault == fault->fault) &&
            (!row->code || row->code == fault->code) &&
            (!row->number || row->number == fault->number))
            return row;
    return &no_words;
}
