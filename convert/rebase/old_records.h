/* Giving each function of the old build its record, and refusing the profile of another build. */
#ifndef PK_CONVERT_REBASE_OLD_RECORDS_H
#define PK_CONVERT_REBASE_OLD_RECORDS_H

#include "model/graph/graphs.h"

enum pk_record_role {
    PK_RECORD_DESCRIBED,
    PK_RECORD_UNDESCRIBED,   /* it comes from code that the graphs leave out */
    PK_RECORD_CONTRADICTING, /* its function has another graph; only under `lossy` */
    PK_RECORD_CONTEXT_SENSITIVE,
};

struct pk_old_records {
    const struct pk_record_data **of_function; /* NULL where there is none */
    pk_name_id *names;                         /* of those records, in the profile */
    uint8_t *roles;                            /* by record */
};

pk_error *pk_find_old_records(const pk_profile *profile, const struct pk_graphs *from,
                              const struct pk_rebase_options *options, struct pk_arena *arena,
                              struct pk_old_records *found);

#endif
