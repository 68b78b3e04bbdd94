/* Values at two sites pair off in sorted order. Unknown call targets all have the value 0, so their
 * order among themselves decides which meet, and shows in the overlap. */
#ifndef PK_REPORT_OVERLAP_VALUE_ORDER_H
#define PK_REPORT_OVERLAP_VALUE_ORDER_H

#include "model/counters/counters.h"

/* Copies out the values that a file would hold, ascending. Equal ones fall as they do in
 * llvm-profdata, which sorts with libstdc++'s quicksort. Gives their number. */
size_t pk_site_by_value(const struct pk_site *site, struct pk_value values[PK_MAX_SITE_VALUES]);

#endif
