/* From regions to lines. A line ran as often as the busiest code that starts on it, or as the
 * region that reaches into it from above if that is more. */
#ifndef PK_FORMATS_COVERAGE_LINES_H
#define PK_FORMATS_COVERAGE_LINES_H

#include "formats/coverage/regions.h"
#include "support/sort.h"

/* Lines [first, end) hold code, and each has this count. */
typedef void pk_lines_visit(uint32_t first, uint32_t end, uint64_t count, void *arg);

/* It starts zeroed, and serves one file or function after another. */
struct pk_line_counter {
    PK_ARRAY(struct pk_region) regions;
    PK_ARRAY(struct pk_region) combined;
    PK_ARRAY(struct pk_keyed) order;
    PK_ARRAY(struct pk_open_region) open;
};

/* Adds the regions of a view. False when memory runs out. */
bool pk_line_counter_add(struct pk_line_counter *counter, const struct pk_source_view *view);
/* Visits the lines of all that has been added, in order, and empties the counter. Regions that
 * cover the same text, as in the instances of a template, are added up. */
pk_error *pk_line_counter_finish(struct pk_line_counter *counter, pk_lines_visit *visit, void *arg);
void pk_line_counter_release(struct pk_line_counter *counter);

#endif
