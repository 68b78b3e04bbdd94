/* Putting off small additions to large records; see struct pk_sample_backlog. */
#ifndef PK_MODEL_SAMPLES_BACKLOG_H
#define PK_MODEL_SAMPLES_BACKLOG_H

#include "model/samples/builder.h"

/* Adds a record of another profile to a context, now or in pk_samples_settle. */
pk_error *pk_sample_include_or_defer(struct pk_sample_builder *builder, uint32_t context,
                                     const struct pk_sample_record *record);

/* Waiting this long spreads the cost of a rebuild over as many added bytes, and bounds memory. */
static inline bool pk_sample_backlog_is_due(const struct pk_sample_backlog *backlog) {
    return backlog->size > backlog->records_size;
}

#endif
