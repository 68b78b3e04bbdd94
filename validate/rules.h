/* The rules, and the numbers that a policy can set. Help, the manual and SARIF come from these. */
#ifndef PK_VALIDATE_RULES_H
#define PK_VALIDATE_RULES_H

#include <profkit/validate.h>

enum pk_rule_id {
#define RULE(name, ...) PK_RULE_##name,
#include "validate/rules/all.def"
    PK_RULE_COUNT
};

enum pk_threshold_id {
#define THRESHOLD(name, ...) name,
#include "validate/rules/all.def"
    PK_THRESHOLD_COUNT
};

extern const struct pk_rule_info pk_rules[PK_RULE_COUNT];
extern const struct pk_threshold_info pk_thresholds[PK_THRESHOLD_COUNT];

#endif
