/* A validation collects findings while its inputs are read and its checks run, and then ranks them.
 * Severities are settled last, because the purpose of a profile can depend on every input. */
#ifndef PK_VALIDATE_VALIDATION_H
#define PK_VALIDATE_VALIDATION_H

#include "model/profile.h"
#include "support/io/sink.h"
#include "validate/policy.h"

#include <inttypes.h>

struct pk_name_repair {
    pk_name_id becomes; /* PK_NONE: it stays */
    enum pk_rule_id rule;
};

/* What pk_validation_fix has to do, beyond writing the profile anew. */
struct pk_repair_plan {
    struct pk_names spellings; /* old and new ones */
    PK_ARRAY(struct pk_name_repair) by_spelling;
    PK_ARRAY(uint32_t) outliers; /* records of the sum, which only `lossy` drops */
    bool mark_ir;
    bool label_masked_hashes;
    bool loses_data; /* the sum lacks something that an input holds */
};

struct pk_recorded_finding {
    struct pk_finding finding;
    enum pk_rule_id rule;
    size_t sequence;
    bool is_minor; /* it stays a note, whatever the policy says of its rule */
};

struct pk_validation {
    struct pk_validate_options options; /* with a policy, and the policy's purpose */
    struct pk_read_options read;
    PK_ARRAY(const char *) paths; /* every file that was read, those of the build too */
    const pk_profile *profile;    /* the sum */
    pk_profile *owned;
    pk_profile *baseline;
    struct pk_build *build; /* NULL without `against` */
    bool has_profile;
    bool suits_pgo, suits_only_coverage; /* some input does */

    PK_ARRAY(struct pk_recorded_finding) found;
    struct pk_repair_plan plan;
    PK_ARRAY(const char *) repairs;
    struct pk_names functions; /* that findings name */
    struct pk_arena arena;
    bool out_of_memory;

    struct pk_build_fit fit;
    struct pk_validation_result result;
};

struct pk_weight {
    uint64_t total, max;
};

/* What a check looks at: one input, or the sum. */
struct pk_subject {
    pk_validation *validation;
    const char *file;          /* NULL for a sum of several */
    const pk_profile *profile; /* NULL while the file is being read */
    bool is_sum;
    bool all_raw, any_raw;
    bool from_directory;
    /* From pk_subject_weigh on: */
    struct pk_summary summary;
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
    bool repairable;
};

#define PK_FINDING(id, ...) ((struct pk_finding_details){.rule = PK_RULE_##id, __VA_ARGS__})

/* Records a finding. False if the policy silences it, which also rules out its repair. */
PK_PRINTF(3, 4)
bool pk_add_finding(const struct pk_subject *subject, struct pk_finding_details details,
                    const char *message, ...);
/* False if the policy turns the rule off, or ignores the function. `name` may be NULL. */
bool pk_is_wanted(const pk_validation *validation, enum pk_rule_id rule,
                  const struct pk_name *name);
/* Settles severities, and fills in the result. */
pk_error *pk_rank_findings(pk_validation *validation);

/* Turns the diagnostics of readers and merges into findings. */
struct pk_listener pk_subject_listener(struct pk_subject *subject);
/* Takes over `fault` and makes it a finding, unless it is no fault of the input. */
pk_error *pk_add_fault_finding(const struct pk_subject *subject, pk_error *fault);

/* Has the repair respell a name. A later call overrides an earlier one. */
void pk_plan_rename(pk_validation *validation, enum pk_rule_id rule, struct pk_span from,
                    struct pk_span to);

/* A formatted string that lasts as long as the validation; "" when memory runs out. */
PK_PRINTF(2, 3) const char *pk_validation_text(pk_validation *validation, const char *format, ...);

enum pk_purpose pk_purpose_of(const pk_validation *validation);

/* Reads, checks and adds up the inputs, into `owned`. Sets the first fields of `sum`. */
pk_error *pk_read_inputs(struct pk_subject *sum, struct pk_strings paths);

static inline double pk_threshold(const struct pk_subject *subject, enum pk_threshold_id id) {
    const pk_policy *policy = subject->validation->options.policy;
    return policy->has_threshold[id] ? policy->thresholds[id] : pk_thresholds[id].value;
}

static inline const struct pk_name *pk_subject_name(const struct pk_subject *subject,
                                                    pk_name_id id) {
    return &subject->profile->names.entries.items[id];
}

static inline double pk_percent(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)PK_MIN(part, whole) / (double)whole : 0;
}

static inline const char *pk_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static inline bool pk_came_as(const pk_profile *profile, const char *format) {
    return profile->meta.format && strcmp(profile->meta.format, format) == 0;
}

#endif
