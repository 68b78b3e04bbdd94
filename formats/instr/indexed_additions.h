/* Adding an indexed file to the result of a merge, with no model of the file.
 *
 * The first step runs on any thread. It checks the whole file, looks its records up in the result,
 * and lists what has to be added. A known record that is all zero adds nothing, and most are. The
 * second step takes its turn and works through that list. Its counts come straight from the file.
 */
#ifndef PK_FORMATS_INSTR_INDEXED_ADDITIONS_H
#define PK_FORMATS_INSTR_INDEXED_ADDITIONS_H

#include "formats/instr/value_data.h"

#include <pthread.h>

/* The result of a merge. Whoever gives it new names or records holds the lock for writing. Adding
 * to the counts of a record needs no lock, since the first step reads no count. */
struct pk_shared_sum {
    pk_profile *profile;
    pthread_rwlock_t *lock;
};

/* Starts zeroed, and can be used for one file after another. */
struct pk_indexed_additions {
    PK_ARRAY(struct pk_count_addition) counts;
    PK_ARRAY(struct pk_addition) list;  /* all else, in file order */
    struct pk_value_buffer sites;       /* of the additions that have no bytes */
    PK_ARRAY(struct pk_name) new_names; /* one for each addition that has no known record */
    size_t record_count;                /* of the file */
    unsigned version;
    const char *origin; /* the start of the file */
};

/* All that is not a record goes into `outline`. */
pk_error *pk_indexed_additions_find(struct pk_indexed_additions *additions,
                                    const struct pk_reading *reading, struct pk_shared_sum sum,
                                    pk_profile *outline);
/* Takes the lock if it has to. `path` may be NULL. */
pk_error *pk_indexed_additions_apply(const struct pk_indexed_additions *additions,
                                     struct pk_shared_sum sum, const char *path, uint64_t weight);
void pk_indexed_additions_release(struct pk_indexed_additions *additions);

#endif
