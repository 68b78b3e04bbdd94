/* Among equals, llvm-profdata lists sample records as its hash table holds them. */
#ifndef PK_REPORT_LLVM_TIE_ORDER_H
#define PK_REPORT_LLVM_TIE_ORDER_H

#include "model/profile.h"

/* Record numbers in the order of a libstdc++ `unordered_map`, keyed by GUID and filled in the order
 * of the file. Calling contexts stay in the order of the file. The caller frees `*order`. */
pk_error *pk_tie_order(const pk_profile *profile, uint32_t **order);

#endif
