/* Output that several threads render, range by range, and that reaches the sink in order. */
#ifndef PK_SUPPORT_IO_ORDERED_OUTPUT_H
#define PK_SUPPORT_IO_ORDERED_OUTPUT_H

#include "support/io/sink.h"

/* `out` holds only this range, so its offset means nothing. Failures go to pk_sink_fail. */
typedef void pk_range_renderer(struct pk_sink *out, size_t begin, size_t end, void *arg);

/* Renders items [0, count) in ranges of `grain`, which should come to some 100 KB each. */
void pk_put_in_parallel(struct pk_sink *out, unsigned threads, size_t count, size_t grain,
                        pk_range_renderer *render, void *arg);

#endif
