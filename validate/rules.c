#include "validate/rules.h"

static const char files[] = "Files";
static const char compilers[] = "Compilers";
static const char merging[] = "Merging";
static const char counts[] = "Counts";
static const char flow[] = "Entry counts and flow";
static const char names[] = "Names";
static const char build[] = "Against a build";

/* Id, topic, severity for PGO and for coverage; condition, consequence, remedy and repair. */
// clang-format off
const struct pk_rule_info pk_rules[PK_RULE_COUNT] = {
    [PK_RULE_UNREADABLE_FILE] = {
        "unreadable-file", files, PK_ERROR, PK_ERROR,
        "The file cannot be opened or read.",
        "clang stops; rustc warns and builds without PGO.",
        "Check the path and the permissions."},
    [PK_RULE_NOT_A_PROFILE] = {
        "not-a-profile", files, PK_ERROR, PK_ERROR,
        "The file is something else, such as a Git LFS pointer, an HTML page, a gzip archive or "
        "zeros.",
        "clang stops; rustc warns and builds without PGO.",
        "Fetch or unpack the real file."},
    [PK_RULE_TRUNCATED_FILE] = {
        "truncated-file", files, PK_ERROR, PK_ERROR,
        "The file ends before its header says that it should.",
        "llvm-profdata fails or merges a part of it, and clang may crash.",
        "Produce the profile again, or leave the file out."},
    [PK_RULE_MALFORMED_FILE] = {
        "malformed-file", files, PK_ERROR, PK_ERROR,
        "The file breaks the rules of its format, or a stated limit.",
        "The compiler refuses it, misreads it or crashes.",
        "Produce the profile again."},
    [PK_RULE_VERSION_UNKNOWN] = {
        "version-unknown", files, PK_ERROR, PK_ERROR,
        "The file has a version or a flag that profkit does not know.",
        "Nothing in it can be checked.",
        "'profkit formats' lists the known versions."},
    [PK_RULE_COMPANION_MISSING] = {
        "companion-missing", files, PK_ERROR, PK_ERROR,
        "The file means nothing without another one, such as the .gcno of a .gcda.",
        "Nothing in it can be checked.",
        "Give the companion file with the option that the message names."},
    [PK_RULE_CORRELATION_MISSING] = {
        "correlation-missing", files, PK_ERROR, PK_ERROR,
        "A correlated raw profile is given without its program.",
        "llvm-profdata turns it into an empty profile without a word.",
        "Give the program with --binary."},
    [PK_RULE_CORRELATION_BUILD_ID] = {
        "correlation-build-id", files, PK_ERROR, PK_ERROR,
        "A correlated raw profile and the program have different build ids.",
        "The counters are assigned to the wrong functions.",
        "Give the program that wrote the profile."},
    [PK_RULE_VALUE_DATA_MISSING] = {
        "value-data-missing", files, PK_WARNING, 0,
        "A raw profile declares value sites and holds no values, as in continuous mode.",
        "llvm-profdata refuses it as truncated.",
        "Merge it with profkit, or build with -mllvm -disable-vp.",
        "Keeps the counters."},
    [PK_RULE_BAD_SAMPLE_TABLES] = {
        "bad-sample-tables", files, PK_ERROR, PK_ERROR,
        "An extbinary sample profile lacks its summary, has a wrong offset table, or has "
        "metadata without a record.",
        "llvm-profdata reads it, but clang misses functions or crashes.",
        "Write the file anew.",
        "Rebuilds the tables."},
    [PK_RULE_SUMMARY_MISMATCH] = {
        "summary-mismatch", files, PK_ERROR, PK_ERROR,
        "The stored totals or cutoffs differ from those of the records. In a sample profile this "
        "is a warning.",
        "The compiler takes wrong hot and cold thresholds, or a count is damaged.",
        "Produce the profile again if you can: a repair cannot tell whether the summary or a "
        "count changed.",
        "Recomputes the summary."},
    [PK_RULE_TEXT_BOM] = {
        "text-bom", files, PK_ERROR, PK_ERROR,
        "A text profile starts with a byte order mark.",
        "LLVM refuses it, or takes the mark for part of the first name.",
        "Save it as UTF-8 without the mark.",
        "Drops the mark."},
    [PK_RULE_TEXT_KIND_MISSING] = {
        "text-kind-missing", files, PK_WARNING, PK_WARNING,
        "A text profile has IR-level names and no ':ir' line.",
        "It is read as a front-end profile, and no hash matches.",
        "Add ':ir' as the first line.",
        "Marks it IR-level."},
    [PK_RULE_DUPLICATE_KEY] = {
        "duplicate-key", files, PK_WARNING, PK_WARNING,
        "A sample profile lists a function or context twice.",
        "Some compilers keep only one of the records.",
        "Add the records up.",
        "Adds them up."},
    [PK_RULE_INPUT_ODDITY] = {
        "input-oddity", files, PK_WARNING, PK_WARNING,
        "A reader or the merger gave a warning that no other rule covers.",
        "The message says what is affected.",
        "Check the tool that wrote the file."},

    [PK_RULE_WRONG_FORMAT_FOR_USE] = {
        "wrong-format-for-use", compilers, PK_ERROR, PK_NOTE,
        "The compiler cannot use this form for PGO: raw or text counters, YAML, function-entry "
        "coverage, or rustc's coverage counters. For raw, text and YAML this is a note, unless "
        "--llvm or --for pgo says that this very file goes to the compiler.",
        "clang stops; rustc warns and builds without PGO.",
        "Convert raw, text and YAML with 'profkit merge'. For the others, train a build made with "
        "-fprofile-generate or -Cprofile-generate.",
        "Writes the format that compilers read."},
    [PK_RULE_VERSION_TOO_NEW] = {
        "version-too-new", compilers, PK_ERROR, PK_ERROR,
        "The indexed version is newer than the release in --llvm reads.",
        "clang and llvm-cov stop; rustc warns and builds without PGO.",
        "Write the profile for that release.",
        "Writes the version of that release."},
    [PK_RULE_FRONTEND_HASH_WIDTH] = {
        "frontend-hash-width", compilers, PK_ERROR, PK_WARNING,
        "A front-end profile of version 13 or later has the 64-bit hashes of clang 21 or older. "
        "It is not reported under --for coverage.",
        "For PGO clang looks up 60-bit hashes and loses these functions, over half of them "
        "silently.",
        "Merge the raw profiles with profkit, or with the llvm-profdata of the compiler that "
        "made them.",
        "Writes version 12, or masks the hashes for LLVM 22 and later."},
    [PK_RULE_FRONTEND_HASH_DOWNGRADE] = {
        "frontend-hash-downgrade", compilers, PK_ERROR, 0,
        "A front-end profile has the 60-bit hashes of clang 22, and its version or --llvm is "
        "older.",
        "clang looks up 64-bit hashes and loses these functions.",
        "Train with the compiler that uses the profile: the lost bits cannot be restored.",
        "Writes version 13, unless --llvm is below 22."},
    [PK_RULE_STATIC_NAME_DELIMITER] = {
        "static-name-delimiter", compilers, PK_ERROR, PK_NOTE,
        "An IR profile names static functions 'file;name' for LLVM 17 or older, or has both that "
        "and 'file:name'.",
        "Static functions lose all or a part of their counts, silently.",
        "Train with the compiler that uses the profile.",
        "Respells the names and adds up the twins."},
    [PK_RULE_CS_WITHOUT_BASE] = {
        "cs-without-base", compilers, PK_ERROR, 0,
        "A profile has context-sensitive records and no others. For raw profiles this is a "
        "warning.",
        "clang's first PGO pass finds no counts, or wrong ones.",
        "Merge it with the profile that the -fcs-profile-generate build used."},

    [PK_RULE_EMPTY_INPUT] = {
        "empty-input", merging, PK_WARNING, PK_WARNING,
        "A file has no bytes.",
        "The counts of one process are missing; it was probably killed.",
        "Let the program exit normally, or use continuous mode."},
    [PK_RULE_INPUTS_DROPPED] = {
        "inputs-dropped", merging, PK_ERROR, PK_WARNING,
        "Some of several inputs are damaged or do not fit the others.",
        "A merge fails, or a thinner profile ships.",
        "Run the missing training again, or merge with --skip-bad."},
    [PK_RULE_DUPLICATE_INPUT] = {
        "duplicate-input", merging, PK_WARNING, PK_WARNING,
        "Two inputs are one file, or have the same bytes.",
        "That run counts twice.",
        "Remove one, unless the run was repeated on purpose."},
    [PK_RULE_MIXED_PROFILE_KINDS] = {
        "mixed-profile-kinds", merging, PK_ERROR, PK_ERROR,
        "The inputs are of different kinds: front-end and IR, probes and lines, counters and "
        "samples. Or the profile is of another kind than the build.",
        "One part is unusable; llvm-profdata mixes front-end and IR counters without a word.",
        "Use one kind of instrumentation throughout."},
    [PK_RULE_MIXED_COUNTER_LAYOUT] = {
        "mixed-counter-layout", merging, PK_ERROR, PK_ERROR,
        "The inputs count different things: entry-first, loop entries or byte coverage in only "
        "some, or IR counters of different releases.",
        "Unrelated counters are added up.",
        "Train with one compiler and one set of flags."},
    [PK_RULE_MIXED_HASH_GENERATIONS] = {
        "mixed-hash-generations", merging, PK_ERROR, PK_NOTE,
        "Front-end hashes come from compilers that compute them differently.",
        "clang uses the records of only one of them.",
        "Train with one compiler."},
    [PK_RULE_MIXED_NAME_ENCODING] = {
        "mixed-name-encoding", merging, PK_WARNING, PK_WARNING,
        "Some sample inputs have MD5 names and others plain ones.",
        "llvm-profdata turns names into numbers and lists call targets twice.",
        "Merge them with profkit, which joins names by their MD5.",
        "Writes MD5 names throughout."},
    [PK_RULE_INPUTS_INCOMPATIBLE] = {
        "inputs-incompatible", merging, PK_ERROR, PK_ERROR,
        "Inputs cannot be added for another reason, such as block dumps of different builds.",
        "A merge fails.",
        "Merge each group of inputs on its own."},
    [PK_RULE_COUNTER_COUNT_CONFLICT] = {
        "counter-count-conflict", merging, PK_WARNING, PK_WARNING,
        "Records have one name and hash, but different numbers of counters, value sites or "
        "bitmap bytes.",
        "llvm-profdata keeps whichever comes first.",
        "Remove the profiles of the older build, or use --fix --lossy.",
        "With --lossy, keeps the heavier record."},
    [PK_RULE_MULTIPLE_BINARIES] = {
        "multiple-binaries", merging, PK_NOTE, PK_NOTE,
        "The profile has several hashes for 'main', or several build ids.",
        "If the programs are unrelated, so are the counts that were added up.",
        "Keep a profile for each program. Shared libraries have build ids of their own, which is "
        "harmless."},

    [PK_RULE_NO_FUNCTIONS] = {
        "no-functions", counts, PK_ERROR, PK_ERROR,
        "The profile has no records.",
        "The build gets no PGO, and coverage shows nothing.",
        "Check that the program was instrumented, ran and exited normally."},
    [PK_RULE_ALL_ZERO_COUNTS] = {
        "all-zero-counts", counts, PK_ERROR, PK_ERROR,
        "Every count is zero. For one of several coverage profiles this is a warning.",
        "All code is taken for cold, which can be slower than no PGO; coverage shows nothing.",
        "Check that the training ran the instrumented build."},
    [PK_RULE_UNDERTRAINED] = {
        "undertrained", counts, PK_WARNING, 0,
        "The least hot count is tiny.",
        "Code that ran once, such as start-up, is optimised as hot.",
        "Train for longer, on real work."},
    [PK_RULE_COUNTER_IMPLAUSIBLE] = {
        "counter-implausible", counts, PK_ERROR, PK_ERROR,
        "A counter is above 2^56, which no run reaches.",
        "Everything else looks cold.",
        "Look for a write through a stray pointer and train again, or use --fix --lossy.",
        "With --lossy, drops the record."},
    [PK_RULE_COUNTER_SATURATED] = {
        "counter-saturated", counts, PK_ERROR, PK_WARNING,
        "A count is at the largest value, or reaches it in the merge. In a sample profile this "
        "is a warning.",
        "The ratios between counts are lost.",
        "Merge with smaller weights.",
        "With --lossy, drops the record."},
    [PK_RULE_DOMINANT_COUNTER] = {
        "dominant-counter", counts, PK_WARNING, 0,
        "Up to four counts stand far above all others, and raise the hot threshold as much. It "
        "is an error if most executed functions turn cold.",
        "Hot code is optimised for size.",
        "Shorten that loop in the training, or mark its function no_profile_instrument_function. "
        "For an error, --fix --lossy drops the record.",
        "With --lossy, drops the record if the finding is an error."},
    [PK_RULE_SPARSE_PROFILE] = {
        "sparse-profile", counts, PK_NOTE, 0,
        "A profile of many functions has none that never ran.",
        "If it was merged with --sparse, the compiler cannot tell that the others are cold.",
        "Merge without --sparse for PGO."},
    [PK_RULE_BASELINE_REGRESSION] = {
        "baseline-regression", counts, PK_ERROR, PK_WARNING,
        "Compared with --baseline, the total has shrunk or hot functions no longer run.",
        "A part of the workload is no longer optimised.",
        "Find out which part of the training failed."},
    [PK_RULE_REQUIRED_FUNCTION_COLD] = {
        "required-function-cold", counts, PK_ERROR, PK_ERROR,
        "No hot function matches a 'require-hot' pattern of the policy. For coverage it only has "
        "to run.",
        "A workload is missing from the training.",
        "Restore the workload, or change the policy."},

    [PK_RULE_ENTRY_COUNT_ZERO] = {
        "entry-count-zero", flow, PK_WARNING, PK_WARNING,
        "A function's entry count is zero, yet its body ran. Only clang's front-end and "
        "entry-first profiles are checked, and counts that --graph solves.",
        "The compiler may take the function for cold.",
        "Reset or dump the counters outside long-running functions."},
    [PK_RULE_ENTRY_COUNT_SUMMARY_MAX] = {
        "entry-count-summary-max", flow, PK_ERROR, PK_ERROR,
        "The maxima in the stored summary differ from those of the records. In a sample profile "
        "this is a warning.",
        "The compiler scales by a wrong maximum, or a count is damaged.",
        "Produce the profile again if you can.",
        "Recomputes the summary."},
    [PK_RULE_ENTRY_COUNT_BELOW_CALLS] = {
        "entry-count-below-calls", flow, PK_WARNING, PK_NOTE,
        "Value sites record more calls of a function than it has entries. It needs entry counts, "
        "as entry-count-zero does.",
        "Indirect-call promotion and inlining work from numbers that contradict each other.",
        "Build threaded programs with -fprofile-update=atomic, and link the instrumented build "
        "without identical code folding."},
    [PK_RULE_ENTRY_COUNT_HEAD_BELOW_CALLS] = {
        "entry-count-head-below-calls", flow, PK_NOTE, 0,
        "A statistic: sampled functions whose head count is below the calls that name them.",
        "None: healthy profiles have some.",
        "Look at the recording only if the share jumps."},
    [PK_RULE_ENTRY_COUNT_CONTEXT_DIFFERS] = {
        "entry-count-context-differs", flow, PK_NOTE, 0,
        "A statistic: contexts whose entry count is not within a factor of two of the calls in "
        "their caller.",
        "None: trimming and pre-inlining do this on purpose.",
        "Look at the recording only if the share jumps."},
    [PK_RULE_ENTRY_COUNT_WRONG_SCALE] = {
        "entry-count-wrong-scale", flow, PK_ERROR, PK_ERROR,
        "The entry row of a CSV is not 1 on the relative scale, or no count on the absolute one.",
        "The frequencies of that function are on another scale than the rest.",
        "Make the dump again, or state its scale with --scale."},
    [PK_RULE_ENTRY_COUNT_MAP_DIFFERS] = {
        "entry-count-map-differs", flow, PK_ERROR, PK_ERROR,
        "The entry row of an absolute CSV differs from the entry count in the binary's address "
        "map.",
        "The dump and the binary come from different profiles.",
        "Make both in one build."},
    [PK_RULE_ENTRY_COUNT_MAP_EXCEEDS_PROFILE] = {
        "entry-count-map-exceeds-profile", flow, PK_WARNING, PK_WARNING,
        "A binary's address map, or a CSV, enters a function more often than the profile does. "
        "Less often is normal, after inlining.",
        "The binary was not built with this profile.",
        "Check which profile the build used."},
    [PK_RULE_FLOW_BLOCK_IDS_DIFFER] = {
        "flow-block-ids-differ", flow, PK_ERROR, PK_ERROR,
        "A function has other block ids in the dump than in the binary's address map.",
        "The counts belong to other blocks.",
        "Make both in one build."},
    [PK_RULE_FLOW_NEGATIVE_EDGE] = {
        "flow-negative-edge", flow, PK_WARNING, PK_WARNING,
        "An edge solves to less than zero. IR profiles need --graph.",
        "clang takes it for zero without a word, and nearby counts are off.",
        "Build threaded programs with -fprofile-update=atomic, and use the compiler that "
        "trained. longjmp and exit do this too."},
    [PK_RULE_FLOW_IMBALANCE] = {
        "flow-imbalance", flow, PK_WARNING, PK_WARNING,
        "In a profile of measured edges, a block's inflow differs from its outflow.",
        "The counts contradict each other.",
        "Look for threads, longjmp or exit in the training, or for a graph of another build."},
    [PK_RULE_FLOW_GRAPH_MISSING] = {
        "flow-graph-missing", flow, PK_WARNING, PK_WARNING,
        "The dumps in --graph have no fitting graph for a function that ran.",
        "Its edges are not checked.",
        "Dump every source file, with the compiler, flags and paths of the instrumented build."},
    [PK_RULE_FLOW_SITE_REPEATS_VALUE] = {
        "flow-site-repeats-value", flow, PK_WARNING, PK_NOTE,
        "A value site lists one value twice.",
        "Its count is split, so the compiler underrates that value.",
        "Link the instrumented build without identical code folding."},
    [PK_RULE_FLOW_TOTAL_BELOW_PARTS] = {
        "flow-total-below-parts", flow, PK_WARNING, PK_WARNING,
        "A sample total is below one of its lines, its inlinees, or most of the sum of both.",
        "The compiler underrates the function, and ignores one whose total is zero.",
        "Check the tool that wrote or edited the profile."},

    [PK_RULE_NAME_NOT_CANONICAL] = {
        "name-not-canonical", names, PK_WARNING, 0,
        "A key, context frame, inlinee or call target of a sample profile has a suffix such as "
        ".llvm.N, .part.N or .cold.",
        "clang looks up the name without the suffix, so it silently ignores these samples.",
        "Cut the suffixes, with 'profkit convert --canonicalize'.",
        "Cuts the suffixes."},
    [PK_RULE_NAME_COLLISION] = {
        "name-collision", names, PK_WARNING, PK_WARNING,
        "Sample records meet once their suffixes are cut, or two names have one MD5.",
        "The compiler uses only one of them.",
        "Add up the clones, or rename one of the two functions.",
        "Adds up the clones."},
    [PK_RULE_NAME_HASH_MISMATCH] = {
        "name-hash-mismatch", names, PK_ERROR, PK_ERROR,
        "An indexed record is stored under a hash that is not its name's.",
        "The compiler cannot find it, or its name is damaged.",
        "Produce the profile again if you can.",
        "Stores it under the hash of its name."},
    [PK_RULE_NAME_EMPTY] = {
        "name-empty", names, PK_WARNING, PK_WARNING,
        "A record has no name, as when llvm-profdata merges a raw profile that lacks some.",
        "No function can match it.",
        "Check that the link kept the section __llvm_prf_names."},
    [PK_RULE_NAME_STRAY_PREFIX] = {
        "name-stray-prefix", names, PK_WARNING, PK_NOTE,
        "A name starts with the byte 0x01, which LLVM drops before a look-up.",
        "No function matches it.",
        "Check the tool that wrote the profile.",
        "Drops the byte."},
    [PK_RULE_NAME_UNIQ_FLAG_MISSING] = {
        "name-uniq-flag-missing", names, PK_WARNING, 0,
        "An extbinary sample profile has .__uniq. names without the flag that says so.",
        "clang cuts the suffix from its own names, so it ignores these records.",
        "Write the file anew.",
        "Sets the flag."},
    [PK_RULE_NAME_DECIMAL] = {
        "name-decimal", names, PK_WARNING, 0,
        "A sample profile without the MD5 flag has names that are numbers, as in a text dump of "
        "MD5 names.",
        "No function matches them.",
        "Use the binary profile that the text was made from."},
    [PK_RULE_CHECKSUM_MISSING] = {
        "checksum-missing", names, PK_WARNING, 0,
        "A function of a probe-based profile has no checksum.",
        "The compiler takes it for stale.",
        "Check the tool that wrote the profile."},
    [PK_RULE_CHECKSUM_CONFLICT] = {
        "checksum-conflict", names, PK_WARNING, 0,
        "A function of a probe-based profile has two checksums.",
        "The samples of one version land on the probes of the other.",
        "Merge only profiles of one build."},

    [PK_RULE_STALE_FUNCTIONS] = {
        "stale-functions", build, PK_WARNING, PK_WARNING,
        "The build has the function, with another hash or number of counters. The share of "
        "counts decides between note, warning and error.",
        "The compiler drops their counts or has to guess, and warns of only some; llvm-cov "
        "leaves them out.",
        "Train again with this source, this compiler and these flags."},
    [PK_RULE_UNMATCHED_FUNCTIONS] = {
        "unmatched-functions", build, PK_WARNING, PK_WARNING,
        "The build has no function of that name. The share of counts decides between note, "
        "warning and error.",
        "Their counts go unused, silently.",
        "Train again, or give --against the rest of the build."},
    [PK_RULE_STATIC_PATH_MISMATCH] = {
        "static-path-mismatch", build, PK_ERROR, PK_ERROR,
        "A static function is in the build under another path.",
        "It loses its counts, silently.",
        "Spell source paths as the instrumented build did.",
        "Rewrites the path where the match is unique."},
    [PK_RULE_RUST_SYMBOL_HASH_DRIFT] = {
        "rust-symbol-hash-drift", build, PK_ERROR, PK_ERROR,
        "A Rust function is in the build with another symbol hash or codegen unit.",
        "It loses its counts, silently.",
        "Train with the same crate versions, flags and rustc.",
        "Renames it where the match is unique and the function hash agrees."},
    [PK_RULE_NAME_SUFFIX_MISMATCH] = {
        "name-suffix-mismatch", build, PK_WARNING, PK_WARNING,
        "A function is in the build with another suffix, such as .llvm.N or .__uniq.N.",
        "It loses its counts, silently.",
        "Use -funique-internal-linkage-names in both builds or in neither, with the same paths.",
        "Renames it where the match is unique."},
    [PK_RULE_PROBE_MODE_MISMATCH] = {
        "probe-mode-mismatch", build, PK_ERROR, 0,
        "Only one of the sample profile and the build has pseudo probes.",
        "The samples are ignored, or land in the wrong places.",
        "Use -fpseudo-probe-for-profiling in both builds or in neither."},
    [PK_RULE_MIXED_RAW_LAYOUT] = {
        "mixed-raw-layout", build, PK_ERROR, PK_ERROR,
        "The profile records of a program do not have one layout.",
        "The raw profiles that it writes cannot be read.",
        "Build every object with one release of the compiler."},
    [PK_RULE_UNDER_INSTRUMENTED] = {
        "under-instrumented", build, PK_WARNING, 0,
        "The profile has records for only a small part of the build's functions.",
        "Most code is unprofiled.",
        "Instrument every library of the program."},
    [PK_RULE_BUILD_NOT_INSTRUMENTED] = {
        "build-not-instrumented", build, PK_NOTE, PK_NOTE,
        "An instrumentation profile is compared with a build that has symbols only.",
        "Changed control flow and changed paths cannot be seen.",
        "Give --against a build made with the instrumentation flags; it need not be run."},
};

const struct pk_threshold_info pk_thresholds[PK_THRESHOLD_COUNT] = {
    [PK_INPUTS_DROPPED_PERCENT] = {
        "inputs-dropped-percent", &pk_rules[PK_RULE_INPUTS_DROPPED], 0,
        "The percentage of inputs that may be dropped."},
    [PK_UNDERTRAINED_COUNT] = {
        "undertrained-count", &pk_rules[PK_RULE_UNDERTRAINED], 1,
        "The highest hot threshold that is reported."},
    [PK_DOMINANT_FACTOR] = {
        "dominant-factor", &pk_rules[PK_RULE_DOMINANT_COUNTER], 100,
        "How many times the outliers exceed the next count, and raise the hot threshold."},
    [PK_SPARSE_FUNCTIONS] = {
        "sparse-functions", &pk_rules[PK_RULE_SPARSE_PROFILE], 100,
        "The fewest functions that are reported."},
    [PK_BASELINE_TOTAL_PERCENT] = {
        "baseline-total-percent", &pk_rules[PK_RULE_BASELINE_REGRESSION], 50,
        "The percentage of the baseline's total that has to remain."},
    [PK_BASELINE_HOT_PERCENT] = {
        "baseline-hot-percent", &pk_rules[PK_RULE_BASELINE_REGRESSION], 10,
        "The percentage of the baseline's hot counts that is reported when it no longer runs."},
    [PK_CALLS_EXCESS_PERCENT] = {
        "calls-excess-percent", &pk_rules[PK_RULE_ENTRY_COUNT_BELOW_CALLS], 5,
        "The percentage by which calls may exceed entries."},
    [PK_MAP_EXCESS_PERCENT] = {
        "map-excess-percent", &pk_rules[PK_RULE_ENTRY_COUNT_MAP_EXCEEDS_PROFILE], 5,
        "The percentage by which the map may exceed the profile."},
    [PK_TOTAL_PARTS_PERCENT] = {
        "total-parts-percent", &pk_rules[PK_RULE_FLOW_TOTAL_BELOW_PARTS], 90,
        "The percentage of its parts that a total has to reach."},
    [PK_STALE_WARNING_PERCENT] = {
        "stale-warning-percent", &pk_rules[PK_RULE_STALE_FUNCTIONS], 1,
        "The percentage of counts that makes a warning."},
    [PK_STALE_ERROR_PERCENT] = {
        "stale-error-percent", &pk_rules[PK_RULE_STALE_FUNCTIONS], 10,
        "The percentage of counts that makes an error."},
    [PK_UNMATCHED_WARNING_PERCENT] = {
        "unmatched-warning-percent", &pk_rules[PK_RULE_UNMATCHED_FUNCTIONS], 1,
        "The percentage of counts that makes a warning."},
    [PK_UNMATCHED_ERROR_PERCENT] = {
        "unmatched-error-percent", &pk_rules[PK_RULE_UNMATCHED_FUNCTIONS], 10,
        "The percentage of counts that makes an error."},
    [PK_INSTRUMENTED_PERCENT] = {
        "instrumented-percent", &pk_rules[PK_RULE_UNDER_INSTRUMENTED], 10,
        "The percentage of the build's functions that need a record."},
};
// clang-format on

const struct pk_rule_info *pk_rule_at(size_t index) {
    return index < PK_RULE_COUNT ? &pk_rules[index] : NULL;
}

const struct pk_threshold_info *pk_threshold_at(size_t index) {
    return index < PK_THRESHOLD_COUNT ? &pk_thresholds[index] : NULL;
}

const char *pk_severity_name(enum pk_severity severity) {
    static const char *const words[] = {"off", "note", "warning", "error"};
    return (unsigned)severity <= PK_ERROR ? words[severity] : NULL;
}
