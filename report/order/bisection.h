/* Recursive graph bisection (Dhulipala et al., 2016): orders items so that those which share
 * features end up close together. Every tie, random draw and rounding is settled as in
 * llvm-profdata 22, since the order has to be the same. */
#ifndef PK_REPORT_ORDER_BISECTION_H
#define PK_REPORT_ORDER_BISECTION_H

#include "support/error.h"

struct pk_order_item {
    uint32_t id;
    uint32_t feature_count;
    uint32_t *features; /* without repeats; they are overwritten */
};

/* A feature is an index into `totals`, which says how many items have it. The given order is the
 * start, and settles ties. */
pk_error *pk_order_by_bisection(struct pk_order_item *items, size_t count, const uint32_t *totals,
                                size_t feature_count, unsigned threads);

#endif
