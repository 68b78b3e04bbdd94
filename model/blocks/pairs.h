/* Finding the functions and blocks of one block profile in another. */
#ifndef PK_MODEL_BLOCKS_PAIRS_H
#define PK_MODEL_BLOCKS_PAIRS_H

#include "model/profile.h"
#include "support/sort.h"

struct pk_block_partner {
    uint32_t record; /* in the other profile, with the same name and hash; or PK_NONE */
    bool same_ids;
    bool rebuilt; /* it has no partner, but a namesake of the same file and line is left over */
};

/* Gives each function of `a` its own partner in `b`; the caller frees the array. Namesakes pair in
 * order, those with equal id sets first. `names` gives each name of `a` its id in `b`; if it is
 * NULL, a name that `b` lacks is looked up as its symbol. */
pk_error *pk_blocks_pair(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                         struct pk_block_partner **partners);

/* Speeds up pairing with `blocks`. Its functions must keep their keys until the index is dropped.
 */
pk_error *pk_blocks_extend_index(struct pk_blocks *blocks);
void pk_blocks_drop_index(struct pk_blocks *blocks);

/* Finds the blocks of one function by id. Starts zeroed, and can be filled again and again. */
struct pk_block_finder {
    PK_ARRAY(struct pk_keyed) by_id; /* sorted; the values are positions */
};

/* False without memory. */
bool pk_block_finder_fill(struct pk_block_finder *finder, const struct pk_block_function *function);
/* The position of the block, or PK_NONE. */
uint32_t pk_block_finder_find(const struct pk_block_finder *finder, uint32_t id);
/* Refuses a function that has an id twice. */
pk_error *pk_block_finder_check(const struct pk_block_finder *finder);

static inline void pk_block_finder_release(struct pk_block_finder *finder) {
    PK_ARRAY_FREE(&finder->by_id);
}

#endif
