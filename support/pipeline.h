/* Numbered pieces of work that any thread makes, and that one thread uses in order. That thread
 * makes pieces too while it waits, so it needs no others. A piece is made in a slot, which is an
 * index into an array of the caller's, and its slot is used again when the next piece is taken. */
#ifndef PK_SUPPORT_PIPELINE_H
#define PK_SUPPORT_PIPELINE_H

#include "support/error.h"

enum { PK_PIPELINE_SLOTS = 16 };

struct pk_pipeline;

typedef void pk_piece_maker(void *arg, size_t piece, size_t slot);
/* It may return before it has taken every piece. */
typedef pk_error *pk_piece_user(void *arg, struct pk_pipeline *pipeline);

/* Gives what `use` gives. Fewer than two pieces start no thread. */
pk_error *pk_pipeline_run(unsigned threads, size_t count, pk_piece_maker *make, pk_piece_user *use,
                          void *arg);
/* Waits for the next piece, which has to exist, and gives its slot. */
size_t pk_pipeline_take(struct pk_pipeline *pipeline);

#endif
