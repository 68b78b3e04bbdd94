/* Choosing names by unanchored POSIX extended expressions. A name known only by its GUID
 * matches a pattern that spells it out. */
#ifndef PK_MODEL_NAMES_NAME_FILTER_H
#define PK_MODEL_NAMES_NAME_FILTER_H

#include "model/kind.h"

struct pk_filter;

/* The patterns are borrowed. */
pk_error *pk_filter_new(struct pk_strings include, struct pk_strings exclude,
                        struct pk_filter **out);
/* True if the name matches some `include`, or there is none, and no `exclude`. */
pk_name_test pk_filter_passes;
/* An error if memory ran out during a test, whose answer may then have been wrong. */
pk_error *pk_filter_check(const struct pk_filter *filter);
void pk_filter_free(struct pk_filter *filter);

#endif
