/* What went wrong and what the caller can do about it, as values that a program can test. Messages
 * are for people, and their words may change. The numbers may change with the soname. */
#ifndef PROFKIT_FAULTS_H
#define PROFKIT_FAULTS_H

/* Each fault with its stable id, in alphabetical order. Closely related faults share an id. */
#define PK_FAULTS(X)                                                                               \
    X(AFDO_PADDED_STRINGS, "afdo-padded-strings")                                                  \
    X(ALL_ZERO_COUNTS, "all-zero-counts")                                                          \
    X(AMBIGUOUS_STATIC, "ambiguous-static")                                                        \
    X(BAD_HEADER, "bad-header")                                                                    \
    X(BAD_MAGIC, "bad-magic")                                                                      \
    X(BAD_NAME_INDEX, "bad-name-index")                                                            \
    X(BAD_OFFSET_TABLE, "bad-offset-table")                                                        \
    X(BAD_PATTERN, "bad-pattern")                                                                  \
    X(BAD_REMAP_LINE, "bad-remap-line")                                                            \
    X(BAD_SAMPLE_HEADER, "bad-sample-header")                                                      \
    X(BAD_SAMPLE_LINE, "bad-sample-line")                                                          \
    X(BINARY_ID_CUT, "binary-id-cut")                                                              \
    X(BINARY_WITHOUT_RUN, "binary-without-run")                                                    \
    X(BITMAP_SIZE_CONFLICT, "bitmap-size-conflict")                                                \
    X(CALL_TARGETS_DROPPED, "data-dropped")                                                        \
    X(CHECKSUM_MISMATCH, "checksum-mismatch")                                                      \
    X(CLONES_MERGED, "clones-merged")                                                              \
    X(COMPILER_OUTPUT, "compiler-output")                                                          \
    X(CORRELATION_BUILD_ID, "correlation-build-id")                                                \
    X(CORRELATION_MISSING, "correlation-missing")                                                  \
    X(COUNTERS_NOT_CONVERTIBLE, "counters-not-convertible")                                        \
    X(COUNTER_COUNT_CONFLICT, "counter-count-conflict")                                            \
    X(COUNTER_IMPLAUSIBLE, "counter-implausible")                                                  \
    X(COUNTER_SATURATED, "counter-saturated")                                                      \
    X(COUNT_UNKNOWN, "count-unknown")                                                              \
    X(COVERAGE_HARMLESS_MISMATCH, "coverage-harmless-mismatch")                                    \
    X(COVERAGE_HIDDEN_BY_LLVM_COV, "coverage-hidden-by-llvm-cov")                                  \
    X(COVERAGE_LOST, "coverage-lost")                                                              \
    X(COVERAGE_MISMATCH, "coverage-mismatch")                                                      \
    X(COVERAGE_NAME_COLLISION, "coverage-name-collision")                                          \
    X(COVERAGE_NEGATIVE_COUNT, "coverage-negative-count")                                          \
    X(COVERAGE_SHARED_RECORD, "coverage-shared-record")                                            \
    X(DATA_DROPPED, "data-dropped")                                                                \
    X(DEBUG_FILE_MISSING, "debug-file-missing")                                                    \
    X(DISCRIMINATORS_CUT, "discriminators-cut")                                                    \
    X(DUPLICATE_INPUT, "duplicate-input")                                                          \
    X(DUPLICATE_KEY, "duplicate-key")                                                              \
    X(EMPTY_INPUT, "empty-input")                                                                  \
    X(FLOW_NEGATIVE_EDGE, "flow-negative-edge")                                                    \
    X(FLOW_SITE_REPEATS_VALUE, "flow-site-repeats-value")                                          \
    X(FREQUENCIES_AVERAGED, "frequencies-averaged")                                                \
    X(FRONTEND_HASH_DOWNGRADE, "frontend-hash-downgrade")                                          \
    X(FUNCTION_FILTER_IGNORED, "function-filter-ignored")                                          \
    X(FUNCTION_LEVEL, "function-level")                                                            \
    X(FUNCTION_NOT_IN_BINARY, "function-not-in-binary")                                            \
    X(FUNCTION_NOT_LISTED, "function-not-listed")                                                  \
    X(GCDA_BUILDS_DIFFER, "gcda-builds-differ")                                                    \
    X(GCDA_OBJECT_REPEATED, "gcda-object-repeated")                                                \
    X(GCNO_UNUSED, "gcno-unused")                                                                  \
    X(GCOV_VALUES_SKIPPED, "gcov-values-skipped")                                                  \
    X(GRAPH_DIFFERS, "graph-differs")                                                              \
    X(HASHES_MASKED, "hashes-masked")                                                              \
    X(HEADER_CUT, "header-cut")                                                                    \
    X(HEAP_PROGRAM_MISMATCH, "heap-program-mismatch")                                              \
    X(INPUTS_DROPPED, "inputs-dropped")                                                            \
    X(INPUT_HIDDEN, "input-hidden")                                                                \
    X(INPUT_IN_USE, "input-in-use")                                                                \
    X(LATER_HEADER_CUT, "later-header-cut")                                                        \
    X(MD5_NAMES, "md5-names")                                                                      \
    X(MISSING_SUMMARY, "missing-summary")                                                          \
    X(MIXED_CONTEXTS, "mixed-profile-kinds")                                                       \
    X(MIXED_COUNTER_LAYOUT, "mixed-counter-layout")                                                \
    X(MIXED_ENTRY_COVERAGE, "mixed-counter-layout")                                                \
    X(MIXED_HASH_GENERATIONS, "mixed-hash-generations")                                            \
    X(MIXED_IR_AND_FRONT_END, "mixed-profile-kinds")                                               \
    X(MIXED_PROBES, "mixed-profile-kinds")                                                         \
    X(MIXED_PROFILE_KINDS, "mixed-profile-kinds")                                                  \
    X(MIXED_RAW_LAYOUT, "mixed-raw-layout")                                                        \
    X(MIXED_SAMPLE_COMPILERS, "mixed-profile-kinds")                                               \
    X(NAME_HASH_MISMATCH, "name-hash-mismatch")                                                    \
    X(NAME_TABLES_JOINED, "name-tables-joined")                                                    \
    X(NOT_A_PROFILE, "not-a-profile")                                                              \
    X(NOT_EXPRESSIBLE_IN_BINARY, "not-expressible-in-binary")                                      \
    X(NOT_INSTRUMENTED, "not-instrumented")                                                        \
    X(NO_CONTEXTS, "no-contexts")                                                                  \
    X(NO_CORRELATION_RECORDS, "no-correlation-records")                                            \
    X(NO_COUNTERS_IN_DEBUG_INFO, "no-counters-in-debug-info")                                      \
    X(NO_FUNCTIONS, "no-functions")                                                                \
    X(NO_INPUTS, "no-inputs")                                                                      \
    X(NO_SECTIONS_TO_LIST, "no-sections-to-list")                                                  \
    X(OPTION_IGNORED, "option-ignored")                                                            \
    X(OUTPUT_IS_INPUT, "output-is-input")                                                          \
    X(PADDED_RECORDS, "malformed-file")                                                            \
    X(PREFIX_UNUSED, "prefix-unused")                                                              \
    X(PRODUCER_GUESSED, "producer-guessed")                                                        \
    X(PROVENANCE_DROPPED, "provenance-dropped")                                                    \
    X(RAW_MEMPROF, "raw-memprof")                                                                  \
    X(RAW_VERSION_UNKNOWN, "raw-version-unknown")                                                  \
    X(RUN_WITHOUT_BINARY, "run-without-binary")                                                    \
    X(SAMPLE_FLAGS_DIFFER, "sample-flags-differ")                                                  \
    X(SCALE_GUESSED, "scale-guessed")                                                              \
    X(SECTIONS_CUT, "sections-cut")                                                                \
    X(SITE_COUNT_CONFLICT, "site-count-conflict")                                                  \
    X(SITE_FULL, "site-full")                                                                      \
    X(SIZE_LIMIT, "size-limit")                                                                    \
    X(SIZE_LIMIT_TOO_LOW, "size-limit-too-low")                                                    \
    X(STRAY_METADATA, "stray-metadata")                                                            \
    X(SYMBOLS_MISSING, "symbols-missing")                                                          \
    X(SYMBOL_LIST_DROPPED, "data-dropped")                                                         \
    X(SYNTHETIC_SAMPLES, "synthetic-samples")                                                      \
    X(TEXT_BOM, "text-bom")                                                                        \
    X(TEXT_CUT, "not-a-profile")                                                                   \
    X(TEXT_DAMAGED, "not-a-profile")                                                               \
    X(TEXT_WITHOUT_HASH, "text-without-hash")                                                      \
    X(TEXT_KIND_MISSING, "text-kind-missing")                                                      \
    X(TOO_MANY_TEST_TRACES, "too-many-test-traces")                                                \
    X(UNKNOWN_SECTION, "unknown-section")                                                          \
    X(UNKNOWN_TEXT_HEADER, "unknown-text-header")                                                  \
    X(VALUE_DATA_CUT, "value-data-cut")                                                            \
    X(VALUE_DATA_MISSING, "value-data-missing")                                                    \
    X(WRITERS_UNKNOWN, "writers-unknown")                                                          \
    X(ZERO_FILLED, "truncated-file")

#define PK_FAULT_ENUMERATOR(name, id) PK_FAULT_##name,
enum pk_fault { PK_FAULT_NONE, PK_FAULTS(PK_FAULT_ENUMERATOR) PK_FAULT_COUNT };
#undef PK_FAULT_ENUMERATOR

/* The setting or the listing that a piece of advice refers to. The library names no option of any
 * command line; a program says in its own words how its user follows the advice. Where the
 * library writes a report, it takes those words as `remedy_words`: a list in the order of this
 * enum, which may be short and may hold NULL. */
enum pk_remedy {
    PK_REMEDY_NONE,
    PK_REMEDY_ACCEPT_LOSS,
    PK_REMEDY_CANONICALIZE,
    PK_REMEDY_CHOOSE_BUILD,
    PK_REMEDY_CHOOSE_GCC,
    PK_REMEDY_CHOOSE_HEAP,
    PK_REMEDY_CHOOSE_HEAP_VERSION,
    PK_REMEDY_CHOOSE_INPUT_FORMAT,
    PK_REMEDY_CHOOSE_INPUT_SCALE,
    PK_REMEDY_CHOOSE_LLVM,
    PK_REMEDY_CHOOSE_LLVM_22,
    PK_REMEDY_CHOOSE_OUTPUT_FORMAT,
    PK_REMEDY_CHOOSE_PGO,
    PK_REMEDY_CHOOSE_SCALE,
    PK_REMEDY_COMPARE,
    PK_REMEDY_CONVERT,
    PK_REMEDY_EXCLUDE_FUNCTION,
    PK_REMEDY_FIX_WITH_LOSS,
    PK_REMEDY_GIVE_BINARY,
    PK_REMEDY_GIVE_GCNO,
    PK_REMEDY_GIVE_GRAPH,
    PK_REMEDY_GIVE_MODULE,
    PK_REMEDY_GIVE_PROFILED_BINARY,
    PK_REMEDY_KEEP_HASHES,
    PK_REMEDY_KEEP_ZERO_RECORDS,
    PK_REMEDY_LIST_ALL_ROWS,
    PK_REMEDY_LIST_FORMATS,
    PK_REMEDY_LIST_FUNCTIONS,
    PK_REMEDY_LIST_RULES,
    PK_REMEDY_MERGE,
    PK_REMEDY_NEST,
    PK_REMEDY_REBASE,
    PK_REMEDY_RENAME,
    PK_REMEDY_SEE_POLICY_EXAMPLE,
    PK_REMEDY_SHOW,
    PK_REMEDY_SKIP_BAD_INPUTS,
    PK_REMEDY_COUNT
};

#endif
