/* The checks. Each looks at one subject, and does nothing unless its premise holds. */
#ifndef PK_VALIDATE_CHECKS_CHECKS_H
#define PK_VALIDATE_CHECKS_CHECKS_H

#include "validate/validation.h"

typedef pk_error *pk_check(const struct pk_subject *subject);

/* Of a file, as it is stored. */
pk_check pk_check_stored_summary, pk_check_version, pk_check_uniq_flag, pk_check_scale;
/* Of a weighed profile that could go to a compiler. */
pk_check pk_check_training, pk_check_dominance;
/* Of the weighed sum. */
pk_check pk_check_form, pk_check_records, pk_check_names, pk_check_entry_counts, pk_check_samples,
    pk_check_flow, pk_check_fit, pk_check_map, pk_check_baseline, pk_check_required;

/* Notes what the profile suits, and runs the checks of a file. */
pk_error *pk_check_file(const struct pk_subject *subject);
/* Weighs the subject, and runs the checks of a profile or of the sum. */
pk_error *pk_check_profile(struct pk_subject *subject);

/* `details` gives the function and its counts. */
void pk_check_negative_edges(const struct pk_subject *subject,
                             const struct pk_block_function *function,
                             struct pk_finding_details details);
/* Compares the build's address maps with the subject's entry count for each name, or PK_UNKNOWN. */
pk_error *pk_check_maps_within(const struct pk_subject *subject, const uint64_t *entries);
/* Counts one function in the result's `fit`. */
void pk_fit_add(pk_validation *validation, uint64_t weight, bool applies);
/* For stale or unmatched functions that hold `lost` of the counts in `fit`. */
enum pk_severity pk_grade_loss(const struct pk_subject *subject, enum pk_rule_id rule,
                               uint64_t lost);

/* Fills in `summary`, `total` and `weights`, which the caller frees. */
pk_error *pk_subject_weigh(struct pk_subject *subject);

/* Visits the counts that the summary is made of. `record` is an index among those of its kind. */
typedef void pk_count_visit(uint32_t record, pk_name_id name, uint64_t count, void *arg);
void pk_each_count(const pk_profile *profile, pk_count_visit *visit, void *arg);

/* The sum of the counters, leaving out pseudo counts and impossible ones. */
uint64_t pk_record_weight(const struct pk_record_data *data);
/* The samples of a node's own lines. */
uint64_t pk_node_weight(const struct pk_sample_node *node);

#endif
