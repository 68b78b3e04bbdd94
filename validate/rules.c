#include "validate/rules.h"

const struct pk_rule_info pk_rules[PK_RULE_COUNT] = {
#define RULE(name, id, ...) {id, TOPIC, __VA_ARGS__},
#include "validate/rules/all.def"
};

const struct pk_threshold_info pk_thresholds[PK_THRESHOLD_COUNT] = {
#define THRESHOLD(name, key, rule, ...) {key, &pk_rules[PK_RULE_##rule], __VA_ARGS__},
#include "validate/rules/all.def"
};

struct pk_advice pk_rule_advice(enum pk_rule_id rule, enum pk_audience audience) {
    static const struct {
        enum pk_rule_id rule;
        enum pk_audience audience;
        struct pk_advice advice;
    } rows[] = {
#define ADVICE(name, audience, ...) {PK_RULE_##name, audience, {__VA_ARGS__}},
#include "validate/rules/all.def"
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].rule == rule && rows[i].audience == audience)
            return rows[i].advice;
    return (struct pk_advice){0};
}

const struct pk_rule_info *pk_rule_at(size_t index) {
    return index < PK_RULE_COUNT ? &pk_rules[index] : NULL;
}

const struct pk_threshold_info *pk_threshold_at(size_t index) {
    return index < PK_THRESHOLD_COUNT ? &pk_thresholds[index] : NULL;
}

const char *pk_severity_name(enum pk_severity severity) {
    static const char *const words[] = {"off", "note", "warning", "error"};
    return (unsigned)severity <= PK_ERROR ? words[severity] : NULL;
}
