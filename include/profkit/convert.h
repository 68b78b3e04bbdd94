/* Changing a profile in place: renaming, reshaping, filtering, and adapting it to an output. */
#ifndef PROFKIT_CONVERT_H
#define PROFKIT_CONVERT_H

#include <profkit/io.h>

/* The steps run in the order of these fields. */
struct pk_convert_options {
    size_t size;
    const struct pk_rename_options *rename;
    const struct pk_sample_convert_options *samples;
    /* POSIX extended expressions. A function stays if it matches some `include` (or there is none)
     * and no `exclude`. */
    struct pk_strings include;
    struct pk_strings exclude;
    bool sparse; /* drop instrumented functions that never ran */
    const struct pk_block_convert_options *blocks;
    const struct pk_heap_convert_options *heap;
    /* The output to adapt to: its kind, its spelling of names and its hashes. */
    const struct pk_write_options *target;
    struct pk_listener listener;
};

/* After a failure the profile may be half changed, and is only fit to be freed. */
PK_API pk_error *pk_convert(pk_profile *profile, const struct pk_convert_options *options);

#endif
