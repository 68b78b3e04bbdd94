/* Giving inputs shares of the result. The inputs are read once to learn their totals, and then get
 * whole weights, so that no count is rounded and every sum of edges still holds. */
#ifndef PK_CONVERT_MERGE_SHARES_H
#define PK_CONVERT_MERGE_SHARES_H

#include "convert/merge/merger.h"

/* Sets the weights of the queue, if the merge has shares. A file that has a share and was queued
 * without one too is left in the queue once. */
pk_error *pk_apply_shares(pk_merger *merger);

#endif
