/* A validation reads its inputs, runs the checks and ranks their findings. A check sees it as a
 * constant, and can only add findings. Severities are settled last, because the purpose of a
 * profile can depend on every input. */
#ifndef PK_VALIDATE_VALIDATION_H
#define PK_VALIDATE_VALIDATION_H

#include "formats/format.h"
#include "support/io/sink.h"
#include "validate/policy.h"

#include <inttypes.h>

/* What pk_validation_fix does about a finding. */
enum pk_repair {
    PK_NO_REPAIR,
    PK_REWRITE, /* writing the profile again is enough */
    PK_RENAME,
    PK_MARK_IR,
    PK_MASK_HASHES,
    PK_DROP_RECORD /* only with `lossy` */
};

struct pk_recorded_finding {
    struct pk_finding finding; /* a severity of 0 hides it */
    enum pk_rule_id rule;
    enum pk_repair repair;
    pk_name_id name, new_name; /* in the findings' `names` */
    uint32_t record;
    size_t sequence;
    bool is_minor; /* it stays a note, whatever the policy says of its rule */
};

struct pk_findings {
    PK_ARRAY(const char *) unchecked;
    PK_ARRAY(struct pk_recorded_finding) list;
    struct pk_build_fit fit;
    bool has_fit;
    bool is_beyond_repair; /* a repaired file would only hide that the counts are misread */
    bool lost_data;        /* the sum lacks something that an input holds */
    struct pk_names names;
    struct pk_arena arena;
    bool out_of_memory;
};

/* The compiler that will read the profile. Both releases are 0 if it is not known. */
struct pk_target {
    unsigned llvm, gcc;
    unsigned raw_version; /* that it writes; 0 if that is not known */
    const char *name;     /* such as "LLVM 19" or "the build's clang 14"; NULL if it is not known */
    enum pk_edge_order edge_order;
    bool is_stated; /* by the options, and not taken from the build */
    bool is_exact;  /* or else `llvm` is the newest release that it can be */
    bool is_rustc;
};

struct pk_validation {
    struct pk_validate_options options; /* with a policy, and the policy's purpose */
    struct pk_read_options read;
    PK_ARRAY(const char *) paths; /* every file that was read, those of the build too */
    const pk_profile *profile;    /* the sum */
    pk_profile *owned;
    pk_profile *baseline;
    struct pk_build *build; /* NULL without `against` */
    pk_profile *gcda_build; /* in its place, for a GCC tree */
    struct pk_target target, build_compiler;
    unsigned purposes; /* the pk_purposes_of every input, together */
    struct pk_findings *findings;
    PK_ARRAY(const char *) repairs;
    struct pk_validation_result result;
};

/* What a check looks at: one input, or the sum. */
struct pk_subject {
    const pk_validation *validation;
    const char *file;          /* NULL for a sum of several */
    const pk_profile *profile; /* NULL while the file is being read */
    enum pk_purpose purpose;   /* for one input of several, as if it were alone */
    bool is_sum;
    bool all_raw, any_raw;
    bool from_directory;
    bool from_memory;         /* one profile that the caller handed over, so it has no file */
    struct pk_arena *scratch; /* released when the check that is running ends */
    /* From pk_subject_weigh on: */
    struct pk_summary summary;
    struct pk_weights whole;   /* its totals are those that `show` gives */
    uint64_t total;            /* saturating, unlike the summary's; without impossible counts */
    struct pk_weight *weights; /* by name; a function's inlined copies count as its own */
};

/* All of a finding but its message. */
struct pk_finding_details {
    enum pk_rule_id rule;
    const struct pk_name *name; /* may be NULL */
    uint64_t counts;
    double percent; /* where `counts` are not the subject's */
    uint64_t line;
    enum pk_severity severity; /* in place of the rule's */
    enum pk_repair repair;
    struct pk_span new_name; /* for PK_RENAME; of two renames of one name, the later one is made */
    uint32_t record;         /* for PK_DROP_RECORD: a counter record of the sum */
    bool is_hidden;          /* it is repaired, but not worth reporting */
    enum pk_remedy remedy;   /* what the end of the message refers to */
};

#define PK_FINDING(id, ...) ((struct pk_finding_details){.rule = PK_RULE_##id, __VA_ARGS__})

/* Records a finding, unless the policy silences it, which also rules out its repair. */
PK_PRINTF(3, 4)
void pk_add_finding(const struct pk_subject *subject, struct pk_finding_details details,
                    const char *message, ...);
/* For the steps after the checks. */
bool pk_has_finding(const pk_validation *validation, enum pk_rule_id rule);
/* Records something that the verdict does not cover. The text has to outlive the validation. */
void pk_note_unchecked(const struct pk_subject *subject, const char *text);
/* Records how much of the profile the build will use. */
void pk_set_fit(const struct pk_subject *subject, struct pk_build_fit fit);
/* False if the policy turns the rule off, or ignores the function. `name` may be NULL. */
bool pk_is_wanted(const pk_validation *validation, enum pk_rule_id rule,
                  const struct pk_name *name);
/* Settles severities, and fills in the result. */
pk_error *pk_rank_findings(pk_validation *validation);

enum pk_rule_id pk_rule_of_fault(enum pk_fault fault, enum pk_rule_id otherwise);
/* The subject, with a copy of `file` in place of its own unless that is NULL. */
struct pk_subject pk_about_file(const struct pk_subject *subject, const char *file);
/* Turns the diagnostics of readers and merges into findings. */
struct pk_listener pk_subject_listener(struct pk_subject *subject);
/* Takes over `fault` and makes it a finding, unless it is no fault of the input. */
pk_error *pk_add_fault_finding(const struct pk_subject *subject, pk_error *fault);
/* The same, under this rule and not the one that the fault implies. */
pk_error *pk_add_fault_finding_as(const struct pk_subject *subject, enum pk_rule_id rule,
                                  pk_error *fault);

/* A formatted string that lasts as long as the validation; "" when memory runs out. */
PK_PRINTF(2, 3)
const char *pk_validation_text(const pk_validation *validation, const char *format, ...);

/* Adds a sentence to the log of a repair, which is a memory sink. */
#define PK_LOG(log, ...) (pk_put_format(log, __VA_ARGS__), pk_put_char(log, 0))

/* What a profile could be meant for. Plain front-end counters serve both purposes. */
enum { PK_SUITS_BOTH = 1, PK_SUITS_PGO = 2, PK_SUITS_COVERAGE = 4 };
unsigned pk_purposes_of(const pk_profile *profile);
/* The purpose that the options state, or else the likeliest of `purposes`. */
enum pk_purpose pk_choose_purpose(const pk_validation *validation, unsigned purposes);

/* Sets `target` from the options, and once the build is read, `build_compiler` too. */
void pk_choose_target(pk_validation *validation);

/* Reads, checks and adds up the inputs, into `owned`. Sets the first fields of `sum`. */
pk_error *pk_read_inputs(pk_validation *validation, struct pk_subject *sum,
                         struct pk_strings paths);

/* Fills in `summary`, `total` and `weights`, which the caller frees. */
pk_error *pk_subject_weigh(struct pk_subject *subject);

static inline double pk_threshold(const struct pk_subject *subject, enum pk_threshold_id id) {
    const pk_policy *policy = subject->validation->options.policy;
    return policy->has_threshold[id] ? policy->thresholds[id] : pk_thresholds[id].value;
}

static inline const struct pk_name *pk_subject_name(const struct pk_subject *subject,
                                                    pk_name_id id) {
    return &subject->profile->names.entries.items[id];
}

/* A zeroed array that lasts until the check ends. NULL without memory. */
static inline void *pk_scratch(const struct pk_subject *subject, size_t count, size_t size) {
    return pk_arena_zeroed(subject->scratch, count, size);
}

/* The same, with an item for each name of the profile. */
static inline void *pk_scratch_by_name(const struct pk_subject *subject, size_t size) {
    return pk_scratch(subject, subject->profile->names.entries.count, size);
}

/* The least count that is hot. */
static inline uint64_t pk_hot_count(const struct pk_subject *subject) {
    return PK_MAX(pk_summary_threshold(&subject->summary, PK_HOT_CUTOFF), 1);
}

static inline double pk_percent(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)PK_MIN(part, whole) / (double)whole : 0;
}

static inline const char *pk_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
