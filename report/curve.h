/* How much of the weight the hottest N counters, lines, blocks or allocations hold. */
#ifndef PK_REPORT_CURVE_H
#define PK_REPORT_CURVE_H

#include "report/facts.h"

/* Writes JSON: `points` of [N, share], evenly spread on a logarithmic axis, and the Ns that reach
 * the `hot` and the `cold` threshold. */
pk_error *pk_put_curve(struct pk_sink *out, const struct pk_facts *facts);

#endif
