/* llvm-profdata writes the records of one name in the slot order of its hash map. The order means
 * nothing, but following it makes our files identical to its own. */
#ifndef PK_FORMATS_INSTR_HASH_ORDER_H
#define PK_FORMATS_INSTR_HASH_ORDER_H

#include "model/counters/counters.h"

/* Reorders a list of records, given in first-seen order. PK_NONE ends it. */
void pk_order_like_llvm(const struct pk_record *records, uint32_t *first, uint32_t *next,
                        unsigned indexed_version);

#endif
