/* The inputs of a merge as runs, or groups of runs, and how much each of them counts. */
#ifndef PK_CONVERT_MERGE_GROUPS_H
#define PK_CONVERT_MERGE_GROUPS_H

#include "convert/merge/merger.h"
#include <profkit/runs.h>

/* Starts zeroed. */
struct pk_input_groups {
    uint32_t *of_input;
    struct pk_names names; /* a group's id is that of its name, a path */
};

/* Groups the inputs that `left_out`, which may be NULL, does not mark; the others get PK_NONE.
 * The merger has run, since the kind of its result can decide what a run is. */
pk_error *pk_group_inputs(const pk_merger *merger, enum pk_run_grouping by, const bool *left_out,
                          struct pk_input_groups *groups);
void pk_input_groups_release(struct pk_input_groups *groups);

/* As pk_merge_open, but leaves the counts where they can be read: the form is raw, or a profile. */
void pk_open_for_counts(struct pk_load *load, pk_merger *merger, bool as_profile);

static inline const pk_profile *pk_load_profile(const struct pk_load *load) {
    return load->input->profile ? load->input->profile : load->profile;
}

static inline uint64_t pk_raw_count(const struct pk_raw_frame *frame, size_t index) {
    return frame->flags & PK_BYTE_COVERAGE
               ? frame->counters.data[index] == 0
               : pk_load_u64(frame->counters.data + index * sizeof(uint64_t), frame->layout.order);
}

/* The total of an input that opened without a fault, before its weight. Refuses one whose values
 * do not say how long it ran. */
pk_error *pk_load_total(const struct pk_load *load, uint64_t *total);

/* Turns `factors` into the smallest whole numbers that are in nearly the same proportion. Those
 * that are 0 become 1. */
void pk_round_factors(double *factors, size_t count);

#endif
