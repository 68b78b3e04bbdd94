/* The summaries of a .gcda, from which gcc takes the counts that make code hot or never run. */
#ifndef PK_MODEL_GCOV_SUMMARIES_H
#define PK_MODEL_GCOV_SUMMARIES_H

#include "model/gcov/gcov.h"

/* Negative counters count as 0. */
uint64_t pk_gcov_largest_arc(const struct pk_gcov_unit *unit);
/* Over all its summaries. */
uint64_t pk_gcov_runs(const struct pk_gcov_object *object);
uint64_t pk_gcov_sum_max(const struct pk_gcov_object *object);
/* The most that `sum_max` can hold in this summary. */
uint64_t pk_gcov_sum_max_limit(const struct pk_gcov_summary *summary);

/* Gives each of `units` that has no summary that of one run, in which all of them took part. */
pk_error *pk_gcov_estimate_summaries(struct pk_arena *arena, struct pk_gcov_unit *units,
                                     size_t count);
/* Mends each sum_max that is below an arc counter. */
void pk_gcov_raise_sum_max(struct pk_gcov *gcov);
/* Adds `weight` times the summaries of `newer`. Sums saturate, where libgcov's wrap. */
pk_error *pk_gcov_add_summaries(struct pk_arena *arena, struct pk_gcov_object *older,
                                const struct pk_gcov_object *newer, uint64_t weight);

#endif
