/* What a program built with -fmemory-profile writes: one or more dumps, each with the code segments
 * of the process, a block of measurements for each allocating call stack, and those stacks as
 * addresses. Parsing needs only the file; the frames come from the program's debug information. */
#ifndef PK_FORMATS_HEAP_RAW_H
#define PK_FORMATS_HEAP_RAW_H

#include "formats/format.h"

#define PK_RAW_HEAP_MAGIC "\x81rforpm\xff"

enum { PK_RAW_HEAP_BUILD_IDS_SINCE = 3, PK_RAW_HEAP_HISTOGRAMS_SINCE = 4 };
enum { PK_HEAP_HISTOGRAM_SIZE = 26, PK_HEAP_HISTOGRAM = 27 };

struct pk_raw_segment {
    uint64_t start, end;
    uint64_t offset; /* where its module was loaded; before version 3, its offset in the file */
    struct pk_span build_id;
};

struct pk_raw_dump {
    unsigned version;
    struct pk_raw_segment *segments;
    size_t segment_count;
};

struct pk_raw_context {
    uint64_t id;
    uint32_t dump;            /* the first that has it */
    struct pk_span addresses; /* 64 bits each, the innermost first */
    struct pk_heap_info info;
    uint64_t *histogram;
};

/* Starts zeroed, and borrows the bytes of the file. */
struct pk_raw_heap {
    PK_ARRAY(struct pk_raw_dump) dumps;
    PK_ARRAY(struct pk_raw_context) contexts; /* one that several dumps have is added up */
    struct pk_id_index by_id;
    struct pk_arena arena;
    /* Set by the caller: an allocation's PK_HEAP_HISTOGRAM is the index of its context. */
    bool links_histograms;
    size_t symbolized; /* how many contexts have a frame in the program */
};

pk_error *pk_raw_heap_parse(struct pk_raw_heap *raw, struct pk_span bytes);
/* Fills an empty profile, from the program that the options name or lead to. */
pk_error *pk_raw_heap_symbolize(struct pk_raw_heap *raw, const struct pk_read_options *options,
                                pk_profile *profile);
void pk_raw_heap_release(struct pk_raw_heap *raw);

#endif
