#include "cli/options/sample_options.h"

#define AT(field) .offset = offsetof(struct sample_request, field)
#define LAYOUT .set = set_choice, AT(convert.layout), .choices = "|nest|flat"

static OPTION_SETTER(set_positive) {
    int status = set_unsigned(cli, row, name, value, field);
    return status || *(unsigned *)field ? status
                                        : cli_usage_error(cli, "--%s must be at least 1", name);
}

/* llvm-profdata's last pass keeps every bit, which is our default. */
static OPTION_SETTER(set_fs_pass) {
    int status = set_choice(cli, row, name, value, field);
    if (*(enum pk_fs_pass *)field > PK_FS_PASS_3)
        *(enum pk_fs_pass *)field = PK_FS_ALL_PASSES;
    return status;
}

static OPTION_SETTER(set_max_symbols) {
    struct pk_sample_read_options *options = field;
    uint64_t count = 0;
    int status = set_u64(cli, row, name, value, &count);
    options->limits_symbols = count < SIZE_MAX;
    options->max_symbols = (size_t)count;
    return status;
}

static OPTION_SETTER(set_contextless) {
    int status = set_bool(cli, row, name, value, field);
    *(bool *)field = !*(bool *)field;
    return status;
}

#define IN_READ(start, field) .offset = ((start) + offsetof(struct pk_sample_read_options, field))
// clang-format off
#define READ_ROWS(start)                                                                           \
    {"flow-sensitive", "profile-isfs", .set = set_bool, IN_READ(start, flow_sensitive),            \
     .help = "the inputs have flow-sensitive discriminators, which text cannot say"},              \
    {"fs-pass", NULL, "PASS", .set = set_choice, IN_READ(start, fs_pass),                          \
     .choices = "all|base|1|2|3",                                                                  \
     .help = "keep flow-sensitive discriminators up to this pass: base, 1, 2, 3 or all"},          \
    {NULL, "fs-discriminator-pass", "PASS", .set = set_fs_pass, IN_READ(start, fs_pass),           \
     .choices = "|Base|Pass1|Pass2|Pass3|PassLast",                                                \
     .help = "keep flow-sensitive discriminators up to Base, Pass1, Pass2, Pass3 or PassLast"},         \
    {NULL, "profile-symbol-list-cutoff", "N", .set = set_max_symbols, .offset = (start),           \
     .help = "read only the first N names of each input's symbol list"},                           \
    {NULL, "profile-summary-contextless", .set = set_contextless,                                  \
     IN_READ(start, summary_by_context),                                                           \
     .help = "with =false, a summary counts each calling context on its own"}
// clang-format on

static const struct option_row read_rows[] = {READ_ROWS(0)};

static const struct option_row rows[] = {
    {"nest", NULL, .implied = "nest", LAYOUT, .help = "turn calling contexts into inlinees"},
    {"flatten", NULL, .implied = "flat", LAYOUT,
     .help = "give each function one record, whatever its callers"},
    {NULL, "convert-sample-profile-layout", "LAYOUT", LAYOUT,
     .help = "nest: turn contexts into inlinees; flat: give each function one record"},
    {"merged-bases", "generate-merged-base-profiles", .set = set_bool, AT(convert.merged_bases),
     .help = "when nesting, also add each context to its function's own record"},
    {"promote", "promote", "CONTEXT", .set = add_string, AT(convert.promote),
     .help = "merge a call such as 'main:3 @ f', and all below it, into the record of f"},
    {"merge-cold", "sample-merge-cold-context", .set = set_bool, AT(convert.merge_cold),
     .help = "cut cold contexts to their last frames, and merge those that then meet"},
    {"trim-cold", "sample-trim-cold-context", .set = set_bool, AT(convert.trim_cold),
     .help = "drop contexts that are, or remain, cold"},
    {"cold-frames", "sample-frame-depth-for-cold-context", "N", .set = set_positive,
     AT(convert.cold_frames), .help = "keep N frames of a cold context (default: 1)"},
    {"cold-count", "profile-summary-cold-count", "N", .set = set_u64, AT(convert.cold_count),
     .given_offset = offsetof(struct sample_request, convert.has_cold_count),
     .help = "a context with a total below N is cold; the default comes from the summary"},
    {"cold-cutoff", "profile-summary-cutoff-cold", "N", .set = set_positive,
     AT(convert.cold_cutoff),
     .help = "take the cold count from N millionths of all (default: 999999)"},
    {NULL, "profile-summary-cutoff-hot|profile-summary-hot-count", "N", .set = set_nothing},
    {"size-limit", "output-size-limit", "BYTES", .set = set_u64, AT(convert.size_limit),
     .kinds = PK_ALL_KINDS, .help = "drop the coldest records until the output fits"},

    {"symbol-list", "prof-sym-list", "FILE", .set = set_input, AT(convert.symbol_file),
     .help = "add these functions, one a line, to the list of those in the profiled binary"},
    {"drop-symbol-list", "drop-profile-symbol-list", .set = set_bool, AT(convert.drop_symbols),
     .help = "leave out the symbol lists of the inputs"},
    {"partial", "gen-partial-profile", .set = set_bool, AT(convert.partial),
     .help = "tell the compiler that a function without samples need not be cold"},
    READ_ROWS(offsetof(struct sample_request, read)),

    {"md5", "use-md5", .set = set_bool, AT(write.md5), .format = "sample-ext",
     .help = "in extbinary, store each name as its MD5"},
    {"compress", "compress-all-sections", .set = set_bool, AT(write.compress),
     .format = "sample-ext", .help = "in extbinary, compress every section with zlib"},
    {"split-layout", "split-layout", .set = set_bool, AT(write.split), .format = "sample-ext",
     .help = "in extbinary, keep records without inlinees in a section of their own"},
    {NULL, "extbinary-write-vtable-type-prof", .set = set_bool, AT(write.vtable_flag),
     .help = "use the layout for vtable counts even if there are none"},
    {"gcc", "gcc-release", "N", .set = set_positive, AT(write.gcc), .format = "gcc-afdo",
     .help = "write gcc-afdo for GCC release N"},
};

const struct option_group sample_options = {"Sample profiles", rows, COUNT_OF(rows), PK_SAMPLES};
const struct option_group sample_read_options = {"Reading samples", read_rows, COUNT_OF(read_rows)};

void sample_request_attach(struct sample_request *request, struct pk_read_options *read,
                           struct pk_convert_options *convert, struct pk_write_options *write) {
    read->samples = SIZED(&request->read);
    convert->samples = SIZED(&request->convert);
    write->samples = SIZED(&request->write);
    if (request->write.gcc && !write->format)
        write->format = "gcc-afdo";
}
