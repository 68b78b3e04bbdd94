/* Lists of function patterns. A pattern matches a whole name, and `*` stands for any text. A name
 * is tried as it is spelled and demangled, each with and without its file, suffix and parameters.
 */
#ifndef PK_VALIDATE_PATTERNS_H
#define PK_VALIDATE_PATTERNS_H

#include "model/names/names.h"

/* Starts zeroed. Add the patterns to `texts`, and then call pk_patterns_index. */
struct pk_patterns {
    struct pk_names texts;
    struct pk_pattern *sorted;
};

/* False when memory runs out. */
bool pk_patterns_index(struct pk_patterns *patterns);
void pk_patterns_release(struct pk_patterns *patterns);

/* Whether any pattern matches. `visit`, unless it is NULL, is called at least once for each. */
typedef void pk_pattern_visit(pk_name_id pattern, void *arg);
bool pk_patterns_match(const struct pk_patterns *patterns, const struct pk_name *name,
                       pk_pattern_visit *visit, void *arg);

#endif
