/* The regions of one function: decoded from its coverage mapping, and given their counts.
 *
 * A function is a tree of views. The main view is the text of its definition, and each use of a
 * macro or of an #include inside it is another view, in the file where that text stands. */
#ifndef PK_FORMATS_COVERAGE_REGIONS_H
#define PK_FORMATS_COVERAGE_REGIONS_H

#include "formats/coverage/expressions.h"
#include "support/arena.h"

enum { PK_MAX_SOURCE_LINE = 1 << 24 };

/* A line in the upper half and a column in the lower, so that positions order as numbers. */
typedef uint64_t pk_position;

static inline uint32_t pk_line_of(pk_position position) {
    return (uint32_t)(position >> 32);
}

/* Of regions that cover the same text, the kind that comes first here decides the count. */
enum pk_region_kind { PK_REGION_CODE, PK_REGION_EXPANSION, PK_REGION_SKIPPED, PK_REGION_GAP };

struct pk_region {
    pk_position start, end;
    uint64_t count;
    enum pk_region_kind kind;
};

/* A condition. Its outcomes are true and false, in that order. */
struct pk_branch {
    pk_position start;
    uint64_t counts[2];
    bool is_possible[2]; /* false if the compiler knows that the outcome cannot happen */
};

struct pk_source_view {
    uint32_t file;   /* an index into the file names of the translation unit, as decoded */
    uint32_t parent; /* the view that expands this one, or PK_NONE */
    pk_position use; /* where the parent does so */
    bool is_reached; /* it is the main view, or lies below it */
    uint32_t region_count, branch_count;
    const struct pk_region *regions;
    const struct pk_branch *branches;
};

struct pk_function_regions {
    struct pk_source_view *views;
    uint32_t view_count;
    uint32_t main_view;
    /* The first region, which stands for the function; NULL if it has none. */
    const struct pk_region *entry;
    /* The mapping refers to more counters than were given, so the counts mean nothing. */
    bool lacks_counters;
    /* Counts that came out below zero. They are stored as 0. */
    uint32_t negative_count;
    uint32_t negative_view; /* the place and the size of the first */
    pk_position negative_start;
    uint64_t deficit;
};

/* Working memory that serves one function after another. It starts zeroed. */
struct pk_region_decoder {
    struct pk_expressions expressions;
    PK_ARRAY(struct pk_region) regions;
    PK_ARRAY(struct pk_branch) branches;
    PK_ARRAY(struct pk_view_state) views;
};

/* The translation unit has `file_count` file names. The arrays of `out` are in `arena`. */
pk_error *pk_regions_decode(struct pk_region_decoder *decoder, struct pk_span encoded,
                            size_t file_count, struct pk_counter_values counters,
                            struct pk_arena *arena, struct pk_function_regions *out);
void pk_region_decoder_release(struct pk_region_decoder *decoder);

/* Whether the mapping is one region that has no counter. A compiler writes that for a function
 * which it has seen and not compiled, such as an inline function that nothing calls. */
bool pk_regions_are_stub(struct pk_span encoded);

#endif
