/* Carrying the records of all functions, which depend on each other through their calls. */
#ifndef PK_CONVERT_REBASE_PROGRAM_H
#define PK_CONVERT_REBASE_PROGRAM_H

#include "convert/rebase/builds.h"

struct pk_new_record {
    struct pk_record_data data; /* without counters if the function gets no record */
    enum pk_carried outcome;
    double guessed_share;
};

/* Its arrays are in the arena, or are those of the old records. Call targets have their old names.
 */
struct pk_carried_program {
    struct pk_new_record *records; /* by new function */
    double *kept_shares;           /* by old function, wherever its code is now */
    bool has_changes;
};

pk_error *pk_carry_program(const struct pk_linked_builds *builds, struct pk_arena *arena,
                           struct pk_carried_program *carried);

#endif
