/* How much of the weight the hottest N counters, lines, blocks or allocations hold. */
#ifndef PK_REPORT_CURVE_H
#define PK_REPORT_CURVE_H

#include "report/facts.h"

/* Writes JSON: `points` of [N, share], evenly spread on a logarithmic axis, and the Ns that reach
 * the `hot` and the `cold` threshold. */
pk_error *pk_print_curve(struct pk_printer *printer, const struct pk_facts *facts);

#endif
