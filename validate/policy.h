/* What a project asks of its profiles, where that differs from the rule table. */
#ifndef PK_VALIDATE_POLICY_H
#define PK_VALIDATE_POLICY_H

#include "support/arena.h"
#include "support/array.h"
#include "validate/rules.h"

struct pk_patterns {
    PK_ARRAY(const char *) list;
};

/* A zeroed policy changes nothing. */
struct pk_policy {
    enum pk_purpose purpose;
    bool has_severity[PK_RULE_COUNT];
    enum pk_severity severities[PK_RULE_COUNT];
    bool has_threshold[PK_THRESHOLD_COUNT];
    double thresholds[PK_THRESHOLD_COUNT];
    struct pk_patterns ignored, required;
    const char *path; /* NULL if it was read from memory */
    struct pk_arena arena;
};

/* Whether any of the patterns matches: as a whole, with `*` for any text. A name is tried as it is
 * spelled and demangled, each with and without its file, suffix and parameters. */
bool pk_patterns_match(const char *const *patterns, size_t count, const struct pk_name *name);

#endif
