/* The checks, which validate/rules/ lists. None depends on what another has found. */
#ifndef PK_VALIDATE_CHECKS_CHECKS_H
#define PK_VALIDATE_CHECKS_CHECKS_H

#include "validate/validation.h"

/* The stages, in the order in which they run. */
enum pk_stage {
    PK_EACH_FILE,    /* every input as it is stored; a raw one among several is not weighed */
    PK_EACH_PROFILE, /* every input that is not raw, and the sum if any is */
    PK_SUM           /* the sum, with the build and the baseline */
};
enum { PK_ANY_KIND = 0 };

#define CHECK(function, ...) pk_error *function(const struct pk_subject *subject);
#include "validate/rules/all.def"

/* Runs the checks of PK_EACH_FILE. */
pk_error *pk_check_file(struct pk_subject *subject);
/* Weighs the subject, and runs every stage that applies to it. */
pk_error *pk_check_profile(struct pk_subject *subject);

/* The details of a finding that puts all counts of a name at stake, without and with a repair. */
struct pk_finding_details pk_name_finding(const struct pk_subject *subject, enum pk_rule_id rule,
                                          pk_name_id name);
struct pk_finding_details pk_renaming(const struct pk_subject *subject, enum pk_rule_id rule,
                                      pk_name_id name, struct pk_span new_name);
/* The same for one record. */
struct pk_finding_details pk_record_finding(const struct pk_subject *subject, enum pk_rule_id rule,
                                            const struct pk_record *record);
struct pk_finding_details pk_block_finding(const struct pk_subject *subject, enum pk_rule_id rule,
                                           const struct pk_block_record *record);
bool pk_frequency_is_near(double value, double expected);
/* `details` gives the function and its counts. */
void pk_check_negative_edges(const struct pk_subject *subject,
                             const struct pk_block_function *function,
                             struct pk_finding_details details);
/* Compares the build's address maps with the subject's entry count for each name, or PK_UNKNOWN. */
pk_error *pk_check_maps_within(const struct pk_subject *subject, const uint64_t *entries);
/* The target or the build's compiler, if it would put the counts on the wrong edges; else NULL. */
const struct pk_target *pk_misreading_compiler(const struct pk_subject *subject);
struct pk_matching;
/* Reports the functions whose counts a build will not use, each with its cause. */
void pk_report_losses(const struct pk_matching *matching, const struct pk_build_fit *fit);
/* Counts one function of the profile. */
void pk_fit_add(struct pk_build_fit *fit, uint64_t weight, bool applies);
/* The severity of stale or unmatched functions that hold this share of the counts. */
enum pk_severity pk_grade_loss(const struct pk_subject *subject, enum pk_rule_id rule,
                               double percent);

#endif
