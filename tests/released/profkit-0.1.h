/* The declarations of release 0.1, which later headers have to keep. Never edit them. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
typedef struct pk_error pk_error;
typedef struct pk_profile pk_profile;
struct pk_strings {
    const char *const *items;
    size_t count;
};
const char *pk_version(void);
enum pk_error_code {
    PK_ERROR_SYSTEM = 1,
    PK_ERROR_NO_MEMORY,
    PK_ERROR_USAGE,
    PK_ERROR_EMPTY,
    PK_ERROR_UNRECOGNIZED,
    PK_ERROR_TRUNCATED,
    PK_ERROR_MALFORMED,
    PK_ERROR_VERSION,
    PK_ERROR_LIMIT,
    PK_ERROR_NEEDS_INPUT,
    PK_ERROR_INCOMPATIBLE,
    PK_ERROR_LOSSY,
    PK_ERROR_IMPOSSIBLE,
};
#define PK_NO_OFFSET UINT64_MAX
struct pk_error_details {
    enum pk_error_code code;
    const char *cause;
    const char *advice;
    const char *file;
    const char *function;
    const char *id;
    uint64_t offset;
    uint64_t line;
    int system_errno;
};
const struct pk_error_details *pk_error_details(const pk_error *error);
const char *pk_error_message(pk_error *error);
void pk_error_free(pk_error *error);
enum pk_severity { PK_NOTE = 1, PK_WARNING, PK_ERROR };
struct pk_diagnostic {
    const char *id;
    enum pk_severity severity;
    const char *message;
    const char *file;
    const char *function;
    const pk_error *cause;
};
struct pk_listener {
    void (*receive)(const struct pk_diagnostic *diagnostic, void *arg);
    void *arg;
};
enum pk_kind_bit {
    PK_COUNTERS = 1 << 0,
    PK_SAMPLES = 1 << 1,
    PK_BLOCKS = 1 << 2,
    PK_HEAP = 1 << 3,
    PK_ALL_KINDS = PK_COUNTERS | PK_SAMPLES | PK_BLOCKS | PK_HEAP,
};
struct pk_name {
    const char *text;
    size_t length;
    uint64_t guid;
};
struct pk_function {
    struct pk_name name;
    size_t index;
    uint64_t hash;
    uint64_t entry_count;
    uint64_t total;
    uint64_t max;
    bool has_hash;
    bool has_entry_count;
    bool has_counts;
};
typedef void pk_function_visit(const struct pk_function *function, void *arg);
struct pk_cutoff {
    uint64_t per_million;
    uint64_t min_count;
    uint64_t count;
};
enum { PK_MAX_CUTOFFS = 32, PK_HOT_CUTOFF = 990000, PK_COLD_CUTOFF = 999999 };
struct pk_summary {
    uint64_t functions;
    uint64_t counts;
    uint64_t max_function_count;
    uint64_t max_count;
    uint64_t max_internal_count;
    uint64_t total;
    size_t cutoff_count;
    struct pk_cutoff cutoffs[PK_MAX_CUTOFFS];
};
pk_error *pk_profile_new(unsigned kinds, pk_profile **out);
pk_error *pk_profile_copy(const pk_profile *profile, pk_profile **out);
void pk_profile_free(pk_profile *profile);
unsigned pk_profile_kinds(const pk_profile *profile);
const char *pk_profile_format(const pk_profile *profile);
unsigned pk_profile_format_version(const pk_profile *profile);
pk_error *pk_profile_each_function(const pk_profile *profile, pk_function_visit *visit, void *arg);
pk_error *pk_profile_summary(const pk_profile *profile, struct pk_summary *out);
uint64_t pk_summary_threshold(const struct pk_summary *summary, uint64_t per_million);
pk_error *pk_profile_equal(const pk_profile *a, const pk_profile *b, bool *equal);
uint64_t pk_guid(const char *name, size_t length);
#define PK_UNKNOWN UINT64_MAX
#define PK_OUTSIDE UINT32_MAX
#define PK_CERTAIN_PROBABILITY (UINT32_C(1) << 31)
#define PK_UNKNOWN_PROBABILITY UINT32_MAX
enum pk_block_ids {
    PK_IDS_MACHINE,
    PK_IDS_IR,
    PK_IDS_GCOV,
    PK_IDS_MODULE,
    PK_IDS_FUNCTION,
};
enum pk_block_scale {
    PK_SCALE_NONE,
    PK_SCALE_RELATIVE,
    PK_SCALE_ABSOLUTE,
    PK_SCALE_UNSCALED,
};
enum pk_block_flag {
    PK_BLOCK_RETURNS = 1 << 0,
    PK_BLOCK_TAIL_CALLS = 1 << 1,
    PK_BLOCK_EH_PAD = 1 << 2,
    PK_BLOCK_FALLS_THROUGH = 1 << 3,
    PK_BLOCK_INDIRECT_BRANCH = 1 << 4,
    PK_BLOCK_STARTS_PART = 1 << 5,
};
struct pk_block_place {
    uint64_t address;
    uint64_t hash;
    uint64_t post_link_count;
    uint32_t size;
    uint32_t flags;
    uint32_t call_count;
    uint32_t *calls;
};
enum pk_edge_flag {
    PK_EDGE_SOLVED = 1 << 0,
    PK_EDGE_FAKE = 1 << 1,
    PK_EDGE_FALLS_THROUGH = 1 << 2,
};
struct pk_edge {
    uint32_t from, to;
    uint32_t probability;
    uint32_t flags;
    uint64_t count;
    uint64_t deficit;
};
struct pk_block_line {
    uint32_t block;
    uint32_t line;
    const char *file;
};
struct pk_block_function {
    enum pk_block_ids id_space;
    enum pk_block_scale scale;
    uint32_t block_count;
    uint32_t edge_count;
    uint32_t line_count;
    uint32_t first_line;
    const char *file;
    uint64_t hash;
    uint64_t entry_count;
    uint32_t *ids;
    uint64_t *counts;
    double *frequencies;
    struct pk_block_place *places;
    struct pk_edge *edges;
    struct pk_block_line *lines;
};
enum pk_slot_kind {
    PK_FUNCTION_SLOTS,
    PK_BLOCK_SLOTS,
    PK_EDGE_SLOTS,
    PK_OPTIMAL_EDGE_SLOTS,
    PK_SLOT_KIND_COUNT
};
struct pk_block_read_options {
    size_t size;
    enum pk_block_scale scale;
    const char *module;
    const char *gcno;
    enum pk_block_scale wanted_scale;
};
struct pk_block_convert_options {
    size_t size;
    struct pk_strings graphs;
    const char *module;
    bool probe;
    const char *binary;
};
struct pk_block_write_options {
    size_t size;
    enum pk_block_scale scale;
};
const char *pk_block_ids_name(enum pk_block_ids ids);
const char *pk_block_scale_name(enum pk_block_scale scale);
size_t pk_blocks_function_count(const pk_profile *profile);
const struct pk_block_function *pk_blocks_function(const pk_profile *profile, size_t index,
                                                   struct pk_name *name);
bool pk_block_value(const struct pk_block_function *function, size_t position,
                    enum pk_block_scale scale, double *value);
const uint64_t *pk_blocks_slots(const pk_profile *profile, enum pk_slot_kind kind, size_t *count);
const char *pk_blocks_run(const pk_profile *profile, size_t index, size_t *length);
pk_error *pk_blocks_add(pk_profile *profile, const char *name, size_t length,
                        const struct pk_block_function *function);
pk_error *pk_blocks_add_slots(pk_profile *profile, enum pk_slot_kind kind, const uint64_t *counts,
                              size_t count);
pk_error *pk_blocks_add_run(pk_profile *profile, const char *command, size_t length);
struct pk_format_info {
    const char *name;
    const char *summary;
    const char *extensions;
    const char *reads;
    const char *writes;
    unsigned kinds;
    bool binary;
};
const struct pk_format_info *pk_format_at(size_t index);
struct pk_read_options {
    size_t size;
    const char *format;
    const char *binary;
    unsigned threads;
    bool audit;
    bool keep_repeats;
    unsigned kinds;
    const struct pk_sample_read_options *samples;
    const struct pk_block_read_options *blocks;
    struct pk_listener listener;
};
pk_error *pk_read_file(const char *path, const struct pk_read_options *options, pk_profile **out);
pk_error *pk_read_memory(const void *data, size_t size, const struct pk_read_options *options,
                         pk_profile **out);
struct pk_write_options {
    size_t size;
    const char *format;
    unsigned llvm;
    unsigned version;
    unsigned threads;
    bool lossy;
    const struct pk_counter_write_options *counters;
    const struct pk_sample_write_options *samples;
    const struct pk_block_write_options *blocks;
    const struct pk_heap_write_options *heap;
    struct pk_listener listener;
};
struct pk_written {
    const char *format;
    unsigned version;
    uint64_t bytes;
};
pk_error *pk_write_file(const pk_profile *profile, const char *path,
                        const struct pk_write_options *options, struct pk_written *written);
pk_error *pk_write_memory(const pk_profile *profile, const struct pk_write_options *options,
                          void **data, size_t *size);
pk_error *pk_output_format(const pk_profile *profile, const char *path,
                           const struct pk_write_options *options, const char **name);
struct pk_supplement_options {
    size_t size;
    const pk_profile *samples;
    unsigned min_counters;
    bool has_zero_share;
    double zero_share;
    uint64_t cold_count;
};
struct pk_convert_options {
    size_t size;
    const struct pk_rename_options *rename;
    const struct pk_sample_convert_options *samples;
    const struct pk_supplement_options *supplement;
    struct pk_strings include;
    struct pk_strings exclude;
    bool sparse;
    bool drop_traces;
    const struct pk_block_convert_options *blocks;
    const struct pk_heap_convert_options *heap;
    const struct pk_write_options *target;
    struct pk_listener listener;
};
pk_error *pk_convert(pk_profile *profile, const struct pk_convert_options *options);
enum pk_counter_flag {
    PK_LOOP_ENTRIES = 1 << 0,
    PK_IR_LEVEL = 1 << 1,
    PK_CONTEXT_SENSITIVE = 1 << 2,
    PK_ENTRY_FIRST = 1 << 3,
    PK_BYTE_COVERAGE = 1 << 5,
    PK_FUNCTION_ENTRY_ONLY = 1 << 6,
    PK_TEMPORAL = 1 << 8,
};
enum pk_value_kind_id { PK_INDIRECT_CALL, PK_MEMOP_SIZE, PK_VTABLE, PK_VALUE_KIND_COUNT };
struct pk_value {
    uint64_t value;
    uint64_t count;
};
struct pk_site {
    struct pk_value *values;
    uint32_t count;
    uint32_t capacity;
};
struct pk_record_data {
    uint64_t hash;
    uint64_t *counts;
    uint8_t *bitmap;
    uint8_t *uniformity;
    struct pk_site *sites;
    uint32_t counter_count;
    uint32_t bitmap_size;
    uint32_t uniformity_size;
    uint32_t site_counts[8];
};
struct pk_counter_write_options {
    size_t size;
    bool keep_vtable_names;
    bool drop_unrecorded_names;
    bool keep_hashes;
    bool raw_32_bit;
    bool raw_big_endian;
};
unsigned pk_counters_flags(const pk_profile *profile);
size_t pk_counters_record_count(const pk_profile *profile);
const struct pk_record_data *pk_counters_record(const pk_profile *profile, size_t index,
                                                struct pk_name *name);
struct pk_name pk_counters_target(const pk_profile *profile, uint64_t guid);
void pk_counters_set_flags(pk_profile *profile, unsigned flags);
pk_error *pk_counters_add(pk_profile *profile, const char *name, size_t length,
                          const struct pk_record_data *data);
enum pk_heap_field_id {
    PK_HEAP_ALLOCATIONS = 1,
    PK_HEAP_TOTAL_ACCESSES = 2,
    PK_HEAP_TOTAL_SIZE = 5,
    PK_HEAP_TOTAL_LIFETIME = 10,
    PK_HEAP_TOTAL_DENSITY = 23,
    PK_HEAP_LAST_FIELD = 27,
};
struct pk_heap_summary {
    uint64_t functions;
    uint64_t contexts;
    uint64_t cold_contexts;
    uint64_t max_cold_size;
    uint64_t max_warm_size;
    uint64_t accessed_data;
    uint64_t cold_symbols;
    uint64_t cold_strings;
};
struct pk_heap_frame_info {
    struct pk_name function;
    uint32_t line_offset;
    uint32_t column;
    bool inlined;
};
struct pk_heap_context {
    struct pk_name function;
    const struct pk_heap_frame_info *frames;
    size_t frame_count;
    uint64_t fields[PK_HEAP_LAST_FIELD + 1];
    bool cold;
};
typedef void pk_heap_context_visit(const struct pk_heap_context *context, void *arg);
enum pk_heap_schema {
    PK_HEAP_SCHEMA_AS_READ,
    PK_HEAP_SCHEMA_HOT_COLD,
    PK_HEAP_SCHEMA_FULL,
};
struct pk_heap_write_options {
    size_t size;
    unsigned version;
    enum pk_heap_schema schema;
};
struct pk_heap_convert_options {
    size_t size;
    bool (*make_cold)(void *arg);
    void *arg;
};
pk_error *pk_heap_summarize(const pk_profile *profile, struct pk_heap_summary *out);
pk_error *pk_heap_each_context(const pk_profile *profile, pk_heap_context_visit *visit, void *arg);
struct pk_count_shares {
    double base_sum;
    double test_sum;
    double common;
    double mismatched;
    double test_only;
};
struct pk_counter_shares {
    struct pk_count_shares edges;
    struct pk_count_shares values[PK_VALUE_KIND_COUNT];
};
struct pk_counter_overlap {
    size_t matched;
    size_t mismatched;
    size_t test_only;
    struct pk_counter_shares shares;
};
struct pk_counter_pair {
    size_t base_record;
    size_t test_record;
    uint64_t test_max;
    struct pk_counter_shares shares;
};
struct pk_tally {
    uint64_t base;
    uint64_t test;
    uint64_t both;
    uint64_t either;
    uint64_t base_only;
    uint64_t test_only;
};
struct pk_sample_overlap {
    double similarity;
    struct pk_tally samples;
    struct pk_tally functions;
    struct pk_tally hot_functions;
    struct pk_tally hot_blocks;
};
struct pk_sample_pair {
    size_t test_record;
    bool matched;
    uint64_t test_max;
    double similarity;
    struct pk_tally samples;
};
struct pk_hot_choice {
    unsigned cutoff;
    bool has_count;
    uint64_t count;
};
struct pk_overlap_options {
    size_t size;
    bool context_sensitive;
    struct pk_hot_choice hot;
    void (*visit_counters)(const struct pk_counter_pair *pair, void *arg);
    void (*visit_samples)(const struct pk_sample_pair *pair, void *arg);
    void *arg;
};
pk_error *pk_overlap_counters(const pk_profile *base, const pk_profile *test,
                              const struct pk_overlap_options *options,
                              struct pk_counter_overlap *out);
pk_error *pk_overlap_samples(const pk_profile *base, const pk_profile *test,
                             const struct pk_overlap_options *options,
                             struct pk_sample_overlap *out);
enum pk_listing_syntax { PK_LISTING_TEXT, PK_LISTING_JSON, PK_LISTING_YAML };
struct pk_llvm_show_options {
    size_t size;
    const struct pk_read_options *read;
    bool escape;
    enum pk_listing_syntax syntax;
    bool all_functions;
    const char *function;
    unsigned top;
    bool hot_functions;
    struct pk_hot_choice hot;
    bool detailed_summary;
    bool counts;
    bool call_targets;
    bool memop_sizes;
    bool vtables;
    bool context_sensitive;
    bool as_text;
    bool covered;
    uint64_t value_cutoff;
    bool below_cutoff;
    bool binary_ids;
    bool version;
    bool traces;
    size_t cutoff_count;
    uint64_t cutoffs[PK_MAX_CUTOFFS];
    bool symbols;
    bool sections;
};
struct pk_llvm_overlap_options {
    size_t size;
    const struct pk_read_options *read;
    bool escape;
    bool context_sensitive;
    struct pk_hot_choice hot;
    const char *function;
    bool has_value_cutoff;
    uint64_t value_cutoff;
    uint64_t similarity_cutoff;
};
pk_error *pk_llvm_show(const char *input, const char *output,
                       const struct pk_llvm_show_options *options);
pk_error *pk_llvm_show_program(const char *program, const char *output,
                               const struct pk_llvm_show_options *options);
pk_error *pk_llvm_overlap(const char *base, const char *test, const char *output,
                          const struct pk_llvm_overlap_options *options);
typedef struct pk_merger pk_merger;
enum pk_skip_policy {
    PK_SKIP_NOTHING,
    PK_SKIP_DAMAGED,
    PK_SKIP_INCOMPATIBLE,
};
struct pk_merge_counts {
    size_t queued;
    size_t merged;
    size_t skipped;
    size_t empty;
    size_t ignored;
};
struct pk_merge_options {
    size_t size;
    const struct pk_read_options *read;
    enum pk_skip_policy skip;
    unsigned threads;
    bool lossy;
    bool allow_no_input;
    bool no_plan_cache;
    const char *output;
    uint64_t max_traces;
    uint64_t trace_length;
    void (*progress)(const struct pk_merge_counts *counts, void *arg);
    struct pk_listener listener;
};
pk_error *pk_merger_new(const struct pk_merge_options *options, pk_merger **out);
pk_error *pk_merger_add_file(pk_merger *merger, const char *path, uint64_t weight);
pk_error *pk_merger_add_list(pk_merger *merger, const char *path);
const char *pk_merger_input(const pk_merger *merger, size_t index, uint64_t *weight);
pk_error *pk_merger_finish(pk_merger *merger, pk_profile **out);
const struct pk_merge_counts *pk_merger_counts(const pk_merger *merger);
void pk_merger_free(pk_merger *merger);
enum pk_suffix_policy {
    PK_CUT_NONE,
    PK_CUT_SELECTED,
    PK_CUT_ALL,
    PK_CUT_GCC_CLONES,
    PK_CUT_KNOWN,
};
struct pk_rename_options {
    size_t size;
    const char *remap_file;
    struct pk_strings path_prefixes;
    enum pk_suffix_policy suffixes;
};
size_t pk_canonical_length(const char *name, size_t length, enum pk_suffix_policy policy);
typedef struct pk_validation pk_validation;
typedef struct pk_policy pk_policy;
struct pk_rule_info {
    const char *id;
    const char *topic;
    enum pk_severity severity;
    enum pk_severity coverage_severity;
    const char *condition;
    const char *consequence;
    const char *remedy;
    const char *repair;
};
struct pk_threshold_info {
    const char *key;
    const struct pk_rule_info *rule;
    double value;
    const char *meaning;
};
const struct pk_rule_info *pk_rule_at(size_t index);
const struct pk_threshold_info *pk_threshold_at(size_t index);
const char *pk_severity_name(enum pk_severity severity);
pk_error *pk_policy_read_file(const char *path, pk_policy **out);
pk_error *pk_policy_read_memory(const void *data, size_t size, pk_policy **out);
void pk_policy_free(pk_policy *policy);
enum pk_purpose { PK_FOR_WHAT_IT_SUITS, PK_FOR_PGO, PK_FOR_COVERAGE };
struct pk_validate_options {
    size_t size;
    enum pk_purpose purpose;
    unsigned llvm;
    bool strict;
    struct pk_strings against;
    struct pk_strings graphs;
    const char *baseline;
    const pk_policy *policy;
    const struct pk_read_options *read;
};
struct pk_finding {
    enum pk_severity severity;
    const char *message;
    const char *file;
    const char *function;
    uint64_t line;
    uint64_t counts;
    double percent;
    bool repairable;
};
struct pk_finding_group {
    const struct pk_rule_info *rule;
    enum pk_severity severity;
    double percent;
    const struct pk_finding *findings;
    size_t count;
    size_t repairable;
};
struct pk_build_fit {
    double percent;
    uint64_t counts, applying_counts;
    size_t functions, applying_functions;
    size_t mismatched_functions;
    bool by_names_only;
    bool is_blocked;
};
struct pk_validation_result {
    bool passed;
    enum pk_severity worst;
    const char *verdict;
    enum pk_purpose purpose;
    bool purpose_guessed;
    size_t errors, warnings, notes;
    const char *subject;
    size_t inputs;
    size_t functions;
    uint64_t counts;
    const struct pk_build_fit *fit;
    const struct pk_finding_group *groups;
    size_t group_count;
    struct pk_strings repairs;
};
pk_error *pk_validate_files(struct pk_strings paths, const struct pk_validate_options *options,
                            pk_validation **out);
pk_error *pk_validate(const pk_profile *profile, const struct pk_validate_options *options,
                      pk_validation **out);
const struct pk_validation_result *pk_validation_result(const pk_validation *validation);
const pk_profile *pk_validation_profile(const pk_validation *validation);
const pk_profile *pk_validation_baseline(const pk_validation *validation);
void pk_validation_free(pk_validation *validation);
pk_error *pk_validation_fix(const pk_validation *validation, const char *path, bool lossy,
                            pk_validation **fixed);
enum pk_findings_format { PK_FINDINGS_TEXT, PK_FINDINGS_JSON, PK_FINDINGS_SARIF };
struct pk_findings_options {
    size_t size;
    enum pk_findings_format format;
    size_t top;
    bool color;
    const char *fix_command;
};
pk_error *pk_validation_write(const pk_validation *validation, const char *path,
                              const struct pk_findings_options *options);
enum pk_show_format { PK_SHOW_TEXT, PK_SHOW_JSON, PK_SHOW_CSV };
#define PK_ALL_ROWS UINT64_MAX
struct pk_show_options {
    size_t size;
    enum pk_show_format format;
    struct pk_strings functions;
    bool blocks;
    bool heap;
    bool mangled;
    uint64_t top;
    unsigned width;
};
pk_error *pk_show(const pk_profile *profile, const char *path,
                  const struct pk_show_options *options);
struct pk_diff_options {
    size_t size;
    enum pk_show_format format;
    bool heap;
    bool mangled;
    uint64_t top;
    unsigned width;
};
pk_error *pk_diff(const pk_profile *before, const pk_profile *after, const char *path,
                  const struct pk_diff_options *options, double *similarity);
struct pk_html_options {
    size_t size;
    const char *title;
    bool heap;
};
pk_error *pk_write_html(const pk_validation *validation, const char *path,
                        const struct pk_html_options *options);
enum pk_sample_flag {
    PK_SAMPLE_CONTEXTS = 1 << 0,
    PK_SAMPLE_PROBES = 1 << 1,
    PK_SAMPLE_PREINLINED = 1 << 2,
    PK_SAMPLE_FLOW_SENSITIVE = 1 << 3,
    PK_SAMPLE_PARTIAL = 1 << 4,
    PK_SAMPLE_MD5 = 1 << 5,
    PK_SAMPLE_UNIQ = 1 << 6,
    PK_SAMPLE_SOURCE_FILES = 1 << 7,
};
enum pk_sample_attribute {
    PK_WAS_INLINED = 1 << 0,
    PK_SHOULD_BE_INLINED = 1 << 1,
    PK_ALSO_IN_BASE = 1 << 2,
};
enum { PK_SAMPLE_MAX_DEPTH = 4096, PK_SAMPLE_MAX_OFFSET = 0xffff };
#define PK_SAMPLE_PLACE(offset, discriminator)                                                     \
    ((uint64_t)(offset) << 32 | (uint32_t)(discriminator))
#define PK_SAMPLE_OFFSET(place) ((uint32_t)((place) >> 32))
#define PK_SAMPLE_DISCRIMINATOR(place) ((uint32_t)(place))
enum pk_sample_cell_kind { PK_CELL_BODY, PK_CELL_TARGET, PK_CELL_VTABLE };
struct pk_sample_cell {
    uint64_t place;
    uint64_t count;
    uint32_t name;
    uint32_t kind;
};
struct pk_sample_node {
    uint64_t place;
    uint64_t total;
    uint64_t checksum;
    uint64_t estimate;
    const struct pk_sample_cell *cells;
    uint32_t cell_count;
    uint32_t name;
    uint32_t attributes;
    uint32_t depth;
    uint32_t size;
    uint32_t inlinee_count;
};
struct pk_sample_record {
    struct pk_sample_node *nodes;
    uint64_t head;
    uint32_t context;
    uint32_t footprint;
};
#define PK_SAMPLE_NONE UINT32_MAX
struct pk_sample_context {
    uint64_t place;
    uint32_t caller;
    uint32_t name;
    uint32_t depth;
    uint32_t record;
};
enum pk_fs_pass { PK_FS_ALL_PASSES, PK_FS_BASE, PK_FS_PASS_1, PK_FS_PASS_2, PK_FS_PASS_3 };
struct pk_sample_read_options {
    size_t size;
    bool flow_sensitive;
    enum pk_fs_pass fs_pass;
};
enum pk_sample_layout { PK_LAYOUT_AS_IS, PK_LAYOUT_NESTED, PK_LAYOUT_FLAT };
struct pk_sample_convert_options {
    size_t size;
    struct pk_strings promote;
    bool merge_cold;
    bool trim_cold;
    unsigned cold_frames;
    unsigned cold_cutoff;
    bool has_cold_count;
    uint64_t cold_count;
    enum pk_sample_layout layout;
    bool merged_bases;
    bool partial;
    bool drop_symbols;
    const char *symbol_file;
    uint64_t size_limit;
};
struct pk_sample_write_options {
    size_t size;
    bool md5;
    bool compress;
    bool split;
    bool vtable_flag;
    unsigned gcc;
};
unsigned pk_samples_flags(const pk_profile *profile);
size_t pk_samples_record_count(const pk_profile *profile);
const struct pk_sample_record *pk_samples_record(const pk_profile *profile, size_t index);
const struct pk_sample_context *pk_samples_context(const pk_profile *profile, uint32_t id);
struct pk_name pk_samples_name(const pk_profile *profile, uint32_t id);
const char *pk_samples_symbol(const pk_profile *profile, size_t index);
pk_error *pk_samples_set_flags(pk_profile *profile, unsigned flags);
pk_error *pk_samples_add_name(pk_profile *profile, struct pk_name name, uint32_t *id);
pk_error *pk_samples_add_context(pk_profile *profile, uint32_t caller, uint64_t place,
                                 uint32_t name, uint32_t *id);
pk_error *pk_samples_add(pk_profile *profile, uint32_t context, uint64_t head,
                         const struct pk_sample_node *nodes, size_t count);
pk_error *pk_samples_add_symbol(pk_profile *profile, const char *name);
#define PK_ESCAPED_SIZE(length) (4 * (length) + 1)
size_t pk_escape(const char *text, size_t length, char *out);
const char *pk_nearest_word(const char *given,
                            const char *(*word_at)(const void *arg, size_t index), const void *arg);
