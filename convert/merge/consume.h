/* A merge that removes its inputs, while programs may still be writing beside it. An input is read
 * under its own name, with the runtime's lock held, and is hidden only if it is a good profile that
 * no process has open for writing. journal.h has the steps. */
#ifndef PK_CONVERT_MERGE_CONSUME_H
#define PK_CONVERT_MERGE_CONSUME_H

#include "convert/merge/journal.h"
#include "convert/merge/merger.h"

/* Follows the queueing of all inputs. Saves the journal, and sets the merger's callbacks. */
pk_error *pk_consume_begin(pk_merger *merger);
pk_error *pk_consume_write(pk_merger *merger, const pk_profile *sum,
                           const struct pk_write_options *options, struct pk_written *written);

#endif
