/* Changing a profile in place: renaming, reshaping, filtering, and adapting it to an output. */
#ifndef PROFKIT_CONVERT_H
#define PROFKIT_CONVERT_H

#include <profkit/io.h>

/* A function that is cold by its counters, and warm or hot by its samples, has its counts scaled
 * up. If too many of them are zero it gets a pseudo count, which says only "warm" or "hot". */
struct pk_supplement_options {
    size_t size;
    const pk_profile *samples;
    unsigned min_counters; /* smaller functions stay as they are; 0: 10 */
    bool has_zero_share;
    double zero_share;   /* more zeros than this are too many; 0.7 unless given */
    uint64_t cold_count; /* counts up to this are cold; 0: the summary decides */
};

/* The steps run in the order of these fields. */
struct pk_convert_options {
    size_t size;
    const struct pk_rename_options *rename;
    const struct pk_sample_convert_options *samples;
    const struct pk_supplement_options *supplement;
    /* POSIX extended expressions. A function stays if it matches some `include` (or there is none)
     * and no `exclude`. */
    struct pk_strings include;
    struct pk_strings exclude;
    bool sparse; /* drop instrumented functions that never ran */
    bool drop_traces;
    const struct pk_block_convert_options *blocks;
    const struct pk_heap_convert_options *heap;
    /* The output to adapt to: its kind, its spelling of names and its hashes. */
    const struct pk_write_options *target;
    struct pk_listener listener;
};

/* After a failure the profile may be half changed, and is only fit to be freed. */
PK_API PK_MUST_CHECK pk_error *pk_convert(pk_profile *profile,
                                          const struct pk_convert_options *options);

#endif
