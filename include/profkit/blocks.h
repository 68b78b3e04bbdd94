/* Block profiles: for each function, its basic blocks and whatever the source says about them.
 *
 * What the accessors give is borrowed until the profile changes; the builders copy. */
#ifndef PROFKIT_BLOCKS_H
#define PROFKIT_BLOCKS_H

#include <profkit/profile.h>

/* A count, address or hash that is not known. Real values saturate one below it. */
#define PK_UNKNOWN UINT64_MAX
/* As an end of an edge: the caller. */
#define PK_OUTSIDE UINT32_MAX
#define PK_CERTAIN_PROBABILITY (UINT32_C(1) << 31)
#define PK_UNKNOWN_PROBABILITY UINT32_MAX

/* What block ids refer to. Ids of one space mean nothing in another, nor in another build. */
enum pk_block_ids {
    PK_IDS_MACHINE,  /* final machine blocks: an address map, and a CSV, which does not say */
    PK_IDS_IR,       /* the graph that IR-level PGO instruments */
    PK_IDS_GCOV,     /* blocks of a .gcno: 0 is the entry and 1 the exit */
    PK_IDS_MODULE,   /* positions in the textual IR behind an llvmprof.out */
    PK_IDS_FUNCTION, /* one block, 0, that stands for the whole function */
};

enum pk_block_scale {
    PK_SCALE_NONE,     /* no values; in options, the default */
    PK_SCALE_RELATIVE, /* executions for each entry of the function */
    PK_SCALE_ABSOLUTE, /* executions */
    PK_SCALE_UNSCALED, /* the compiler's integers, comparable only within the function */
};

/* The first five have the values that an address map gives them. */
enum pk_block_flag {
    PK_BLOCK_RETURNS = 1 << 0,
    PK_BLOCK_TAIL_CALLS = 1 << 1,
    PK_BLOCK_EH_PAD = 1 << 2,
    PK_BLOCK_FALLS_THROUGH = 1 << 3,
    PK_BLOCK_INDIRECT_BRANCH = 1 << 4,
    PK_BLOCK_STARTS_PART = 1 << 5, /* the first block of a split-off part, such as name.cold */
};

/* Where a machine block is. In a relocatable object, an address is an offset into a section. */
struct pk_block_place {
    uint64_t address;
    uint64_t hash;            /* or PK_UNKNOWN */
    uint64_t post_link_count; /* measured after linking, or PK_UNKNOWN */
    uint32_t size;
    uint32_t flags;
    uint32_t call_count;
    uint32_t *calls; /* offsets of call sites from the block's start */
};

enum pk_edge_flag {
    PK_EDGE_SOLVED = 1 << 0, /* its count follows from the others; it was not measured */
    PK_EDGE_FAKE = 1 << 1,   /* gcc's edge for a call that may not return; it can be negative */
    PK_EDGE_FALLS_THROUGH = 1 << 2,
};

struct pk_edge {
    uint32_t from, to;    /* positions among the function's blocks (not ids), or PK_OUTSIDE */
    uint32_t probability; /* out of PK_CERTAIN_PROBABILITY, or PK_UNKNOWN_PROBABILITY */
    uint32_t flags;
    uint64_t count;   /* executions, whatever the function's scale; or PK_UNKNOWN */
    uint64_t deficit; /* an edge that solves to -n has count 0 and deficit n */
};

struct pk_block_line {
    uint32_t block; /* a position */
    uint32_t line;
    const char *file; /* NULL: the function's own */
};

/* `ids`, `counts`, `frequencies` and `places` have `block_count` items, the entry block's first.
 * Ids are unique. Values are whole numbers in `counts` or fractions in `frequencies`, never both:
 * unscaled ones are whole, relative ones are fractions, and with PK_SCALE_NONE there are neither.
 */
struct pk_block_function {
    enum pk_block_ids id_space;
    enum pk_block_scale scale;
    uint32_t block_count; /* 0 if the source has only the entry count */
    uint32_t edge_count;
    uint32_t line_count;
    uint32_t first_line;  /* or 0 */
    const char *file;     /* of the source; may be NULL */
    uint64_t hash;        /* of the graph, or PK_UNKNOWN */
    uint64_t entry_count; /* or PK_UNKNOWN */
    uint32_t *ids;
    uint64_t *counts;              /* an item may be PK_UNKNOWN */
    double *frequencies;           /* finite and not negative */
    struct pk_block_place *places; /* may be NULL */
    struct pk_edge *edges;         /* two edges may join the same blocks */
    struct pk_block_line *lines;
};

/* The counters of an llvmprof.out, which mean nothing until a module says what they count. */
enum pk_slot_kind {
    PK_FUNCTION_SLOTS,
    PK_BLOCK_SLOTS,
    PK_EDGE_SLOTS,
    PK_OPTIMAL_EDGE_SLOTS,
    PK_SLOT_KIND_COUNT
};

struct pk_block_read_options {
    size_t size;
    enum pk_block_scale scale; /* of a CSV, in place of the guess */
    const char *module;        /* the .ll file behind an llvmprof.out or a block dump */
    const char *gcno;          /* a .gcno or a directory of them, if not beside the .gcda */
    /* The scale that the caller will write. A CSV that cannot be converted to it, but whose values
     * suit it, is taken to have it already. */
    enum pk_block_scale wanted_scale;
    bool solve_gcda; /* read a .gcda as a block profile, for which it needs its .gcno */
};

struct pk_block_convert_options {
    size_t size;
    /* Graph files, or dumps of clang's -pgo-view-raw-counts=text, with which counters become
     * blocks. */
    struct pk_strings graphs;
    const char *module; /* the .ll file that orders the slots of an llvmprof output */
    bool probe;         /* set counter i to 1000 + i, so that clang dumps every function */
    const char *binary; /* its address map is joined to blocks that have no addresses yet */
};

struct pk_block_write_options {
    size_t size;
    enum pk_block_scale scale; /* of a CSV; the default keeps counts and makes estimates relative */
    bool header; /* start a CSV with column names, of which the last states the scale */
};

/* Words such as "machine" and "relative"; NULL past the last. */
PK_API const char *pk_block_ids_name(enum pk_block_ids ids);
PK_API const char *pk_block_scale_name(enum pk_block_scale scale);

PK_API size_t pk_blocks_function_count(const pk_profile *profile);
/* NULL past the last function. `name` may be NULL. Static functions can share a name. */
PK_API const struct pk_block_function *pk_blocks_function(const pk_profile *profile, size_t index,
                                                          struct pk_name *name);
/* The value of the block at `position` on `scale`. False if it does not follow from what the
 * function holds, as when a relative value is wanted of a function that never ran. */
PK_API bool pk_block_value(const struct pk_block_function *function, size_t position,
                           enum pk_block_scale scale, double *value);
/* NULL if there are none. An uncounted slot is PK_UNKNOWN. */
PK_API const uint64_t *pk_blocks_slots(const pk_profile *profile, enum pk_slot_kind kind,
                                       size_t *count);
/* The command line of a run in an llvmprof.out; NULL past the last. `length` may be NULL. */
PK_API const char *pk_blocks_run(const pk_profile *profile, size_t index, size_t *length);

/* Checks `function` against the rules above, and appends a copy. */
PK_API PK_MUST_CHECK pk_error *pk_blocks_add(pk_profile *profile, const char *name, size_t length,
                                             const struct pk_block_function *function);
/* The same, but in place of the function at `index`, whose name stays. The old function's memory is
 * freed with the profile. */
PK_API PK_MUST_CHECK pk_error *pk_blocks_replace(pk_profile *profile, size_t index,
                                                 const struct pk_block_function *function);
/* How many runs a function's relative values are the average of. A merge weighs them by it where
 * entry counts are unknown. It is 1 in a new function, and 0 past the last. */
PK_API uint64_t pk_blocks_weight(const pk_profile *profile, size_t index);
PK_API PK_MUST_CHECK pk_error *pk_blocks_set_weight(pk_profile *profile, size_t index,
                                                    uint64_t weight);
/* Adds `counts` to the slots of that kind, of which there must be as many, or none yet. */
PK_API PK_MUST_CHECK pk_error *pk_blocks_add_slots(pk_profile *profile, enum pk_slot_kind kind,
                                                   const uint64_t *counts, size_t count);
PK_API PK_MUST_CHECK pk_error *pk_blocks_add_run(pk_profile *profile, const char *command,
                                                 size_t length);

#endif
