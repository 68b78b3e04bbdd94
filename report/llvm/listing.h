/* What the listings share. Every blank and misspelling in them is llvm-profdata's. */
#ifndef PK_REPORT_LLVM_LISTING_H
#define PK_REPORT_LLVM_LISTING_H

#include "model/profile.h"
#include "support/io/destination.h"
#include "support/io/source.h"
#include <profkit/llvm.h>

/* Computes no GUIDs: most listings need none, and MD5 would be much of their cost. */
pk_error *pk_listing_read(const char *path, const struct pk_read_options *options,
                          pk_profile **out);
/* The same, for an open file, which it closes. */
pk_error *pk_listing_read_source(struct pk_source *source, const struct pk_read_options *options,
                                 pk_profile **out);
pk_error *pk_listing_write(struct pk_destination to, bool escape, pk_output_writer *produce,
                           void *arg);

static inline void pk_put_figure(struct pk_sink *out, const char *before, uint64_t number,
                                 const char *after) {
    pk_put_text(out, before);
    pk_put_decimal(out, number);
    pk_put_text(out, after);
}

static inline void pk_put_name(struct pk_sink *out, const char *before, struct pk_span name,
                               const char *after) {
    pk_put_text(out, before);
    pk_put_span(out, name);
    pk_put_text(out, after);
}

/* With the per cent sign. */
void pk_put_percentage(struct pk_sink *out, double percent, int decimals);
/* Moves to a column of the line that began at `line_start`, by at least one blank. */
void pk_put_tab(struct pk_sink *out, uint64_t line_start, unsigned column);

void pk_put_summary(struct pk_sink *out, const struct pk_summary *summary);
void pk_put_cutoffs(struct pk_sink *out, const struct pk_summary *summary);

#endif
