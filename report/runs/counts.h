/* The counts of each run, as vectors over one numbering of all the blocks that the runs have. A
 * block is whatever the profile counts: a counter, a line or a basic block.
 *
 * Counts are floats, in chunks of eight, and chunks without a count are left out. That keeps the
 * loops over them vectorised, and the memory below the size of the files. */
#ifndef PK_REPORT_RUNS_COUNTS_H
#define PK_REPORT_RUNS_COUNTS_H

#include "convert/merge/groups.h"

enum { PK_LANES = 8 };

struct pk_chunk {
    float counts[PK_LANES];
    uint32_t id;      /* its blocks start at id * PK_LANES; no run has an id twice */
    uint32_t reached; /* a bit for each block that ran, unless it has no function */
};

struct pk_run_counts {
    struct pk_chunk *chunks;
    size_t chunk_count;
    double sum;     /* of the chunks */
    uint64_t total; /* as `show` gives it, which for samples is not the sum of the lines */
    size_t files;
};

#define PK_EACH_CHUNK(chunk, run)                                                                  \
    for (const struct pk_chunk *(chunk) = (run)->chunks;                                           \
         (chunk) && (chunk) < (run)->chunks + (run)->chunk_count; (chunk)++)

#define PK_EACH_LANE(lane) for (unsigned(lane) = 0; (lane) < PK_LANES; (lane)++)

/* Adds up vectors. Starts zeroed, and is so again after each pk_vector_sum_take. */
struct pk_vector_sum {
    PK_ARRAY(double) counts; /* by block */
    PK_ARRAY(uint8_t) reached;
    PK_ARRAY(uint32_t) used; /* chunks */
};

/* Makes room for blocks below `count`. False without memory. */
bool pk_vector_sum_reserve(struct pk_vector_sum *sum, size_t count);

static inline void pk_vector_sum_add(struct pk_vector_sum *sum, uint32_t block, double count) {
    uint8_t *reached = &sum->reached.items[block / PK_LANES];
    if (!*reached)
        sum->used.items[sum->used.count++] = block / PK_LANES;
    *reached |= (uint8_t)(1U << block % PK_LANES);
    sum->counts.items[block] += count;
}

/* Replaces the chunks and the sum of `run`. */
pk_error *pk_vector_sum_take(struct pk_vector_sum *sum, struct pk_run_counts *run);
void pk_vector_sum_release(struct pk_vector_sum *sum);

/* Starts zeroed. */
struct pk_training {
    struct pk_run_counts *runs; /* each is a run or a group of them */
    size_t run_count;
    struct pk_input_groups groups; /* has their names */
    size_t chunk_count;            /* of the numbering */
    /* By block: the GUID of the function whose code it is, or for GCC pk_gcov_function_key. Where
     * the layout of the code is known, counters have 0 and give only the weights, while basic
     * blocks or regions have no count and give only what was reached. */
    PK_ARRAY(uint64_t) functions;
    const char *reached; /* "blocks" or "regions" where that is so; else NULL */
};

/* Runs the merger, and leaves its sum in it. Release `training` even after a failure. */
pk_error *pk_training_read(pk_merger *merger, const struct pk_runs_options *options,
                           struct pk_training *training);
void pk_training_release(struct pk_training *training);

/* Functions have no names in the files of a GCC tree. */
static inline uint64_t pk_gcov_function_key(const struct pk_gcov_unit *unit,
                                            const struct pk_gcov_record *record) {
    return pk_mix(pk_hash_bytes(pk_span_of(unit->object.path)), record->data.ident);
}

#endif
