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

/* Those who need other advice than the users of clang's instrumentation. */
enum pk_audience { PK_CLANG_USERS, PK_RUSTC_USERS, PK_SAMPLE_USERS, PK_HEAP_USERS, PK_GCC_USERS };
/* Either is NULL where the rule's own words hold. */
struct pk_advice {
    const char *remedy, *consequence;
};
struct pk_advice pk_rule_advice(enum pk_rule_id rule, enum pk_audience audience);

extern const struct pk_rule_info pk_rules[PK_RULE_COUNT];
extern const struct pk_threshold_info pk_thresholds[PK_THRESHOLD_COUNT];

#endif
