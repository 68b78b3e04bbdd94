/* What a project asks of its profiles, where that differs from the rule table. */
#ifndef PK_VALIDATE_POLICY_H
#define PK_VALIDATE_POLICY_H

#include "validate/patterns.h"
#include "validate/rules.h"

/* A zeroed policy changes nothing. */
struct pk_policy {
    enum pk_purpose purpose;
    bool has_severity[PK_RULE_COUNT];
    enum pk_severity severities[PK_RULE_COUNT];
    bool has_threshold[PK_THRESHOLD_COUNT];
    double thresholds[PK_THRESHOLD_COUNT];
    struct pk_patterns ignored, required;
    char *path; /* NULL if it was read from memory */
};

#endif
