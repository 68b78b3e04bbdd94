/* What the checks and the repair of a GCC tree share. */
#ifndef PK_VALIDATE_GCOV_CHECKS_H
#define PK_VALIDATE_GCOV_CHECKS_H

#include "convert/gcov/match.h"
#include "validate/checks/checks.h"

/* The subject, with the unit's file in place of its own. */
static inline struct pk_subject pk_about_unit(const struct pk_subject *subject,
                                              const struct pk_gcov_unit *unit) {
    struct pk_subject about = *subject;
    about.file = unit->origin ? unit->origin : unit->object.path;
    return about;
}

static inline struct pk_finding_details pk_gcda_finding(const struct pk_subject *subject,
                                                        enum pk_rule_id rule,
                                                        const struct pk_gcov_record *record) {
    return (struct pk_finding_details){rule, pk_subject_name(subject, record->name),
                                       pk_gcov_weight(subject->profile, record)};
}

/* Reads the files of `against`. */
pk_error *pk_gcda_build_read(pk_validation *validation);
/* Refuses an existing directory that holds one of the inputs. */
pk_error *pk_check_gcda_output(const pk_validation *validation, const char *path);
/* Replaces `*profile`, a copy of the validation's, with its repaired form. `log` receives
 * NUL-terminated sentences. */
pk_error *pk_repair_gcda(const pk_validation *validation, pk_profile **profile,
                         struct pk_sink *log);

#endif
