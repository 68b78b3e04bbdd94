/* The block part of a profile. <profkit/blocks.h> states what a function holds.
 *
 * Functions keep their order, and several may have one name, since most sources give static
 * functions no file prefix. Every name has a text. Their arrays are in the profile's arena.
 * An llvmprof.out is held as slots, or as functions once a module has explained them. */
#ifndef PK_MODEL_BLOCKS_BLOCKS_H
#define PK_MODEL_BLOCKS_BLOCKS_H

#include "model/kind.h"
#include "support/map.h"
#include "support/sort.h"
#include <profkit/blocks.h>

#define PK_BLOCK_COUNT_CAP (PK_UNKNOWN - 1)
#define PK_FREQUENCY_CAP 1e300
/* LLVM 17 divides in single precision, so a relative entry row is 1 only to within this. */
#define PK_FREQUENCY_TOLERANCE 1e-6

struct pk_block_record {
    struct pk_block_function data;
    pk_name_id name;
    uint64_t weight; /* of the inputs that relative values are the average of */
};

struct pk_slots {
    uint64_t *counts; /* NULL if the kind is absent */
    size_t count;
};

/* Chains of the functions that share a key, so that merging a small file need not scan a large
 * sum. It covers the first functions, as many as it has links, and exists only during a merge. */
struct pk_block_chains {
    PK_MAP(struct pk_keyed) heads; /* a key and its latest function */
    PK_ARRAY(uint32_t) links;      /* for each function, the one before it; or PK_NONE */
};

struct pk_blocks {
    PK_ARRAY(struct pk_block_record) records;
    struct pk_slots slots[PK_SLOT_KIND_COUNT];
    PK_ARRAY(struct pk_span) runs; /* their command lines */
    struct pk_block_chains by_hash, by_source;
    bool scale_guessed; /* it was read from a CSV, and nobody stated the scale */
    bool bare_integers; /* were all that this CSV held */
};

#define PK_USES_BLOCK_EDGES (UINT64_C(1) << 0)
#define PK_USES_BLOCK_PLACES (UINT64_C(1) << 1)
#define PK_USES_BLOCK_LINES (UINT64_C(1) << 2)
#define PK_USES_BLOCK_ENTRY_COUNTS (UINT64_C(1) << 3)
#define PK_USES_BLOCK_RUNS (UINT64_C(1) << 4)
#define PK_USES_BLOCK_SLOTS (UINT64_C(1) << 5)

/* A bit for each kind of slot that is present. */
static inline unsigned pk_blocks_slot_kinds(const struct pk_blocks *blocks) {
    unsigned kinds = 0;
    for (unsigned kind = 0; kind < PK_SLOT_KIND_COUNT; kind++)
        kinds |= blocks->slots[kind].counts ? 1U << kind : 0;
    return kinds;
}

static inline bool pk_blocks_have_slots(const struct pk_blocks *blocks) {
    return pk_blocks_slot_kinds(blocks) != 0;
}

/* An empty function. Its hash and entry count are unknown, which a zeroed struct would not say. */
static inline struct pk_block_function pk_block_function_in(enum pk_block_ids id_space) {
    return (struct pk_block_function){
        .id_space = id_space, .hash = PK_UNKNOWN, .entry_count = PK_UNKNOWN};
}

static inline struct pk_edge pk_edge_between(uint32_t from, uint32_t to) {
    return (struct pk_edge){from, to, PK_UNKNOWN_PROBABILITY, .count = PK_UNKNOWN};
}

static inline uint64_t pk_known_count(uint64_t count) {
    return PK_MIN(count, PK_BLOCK_COUNT_CAP);
}

/* The whole number nearest to a frequency. */
static inline uint64_t pk_nearest_count(double value) {
    return value >= 0x1p64 ? PK_BLOCK_COUNT_CAP : (uint64_t)(value < 0x1p52 ? value + 0.5 : value);
}

/* Appends a valid function whose arrays are already in the profile's arena. */
pk_error *pk_blocks_adopt(pk_profile *profile, pk_name_id name,
                          const struct pk_block_function *function);
/* Appends a function of the id space PK_IDS_FUNCTION. */
pk_error *pk_blocks_add_entry_count(pk_profile *profile, pk_name_id name, uint64_t hash,
                                    uint64_t count);
/* A block profile names a function by its symbol. A static function keeps the file in its name
 * only where another has the same symbol. */
pk_error *pk_blocks_drop_file_prefixes(pk_profile *profile);
/* Replaces the function's arrays and strings with copies in `arena`. False without memory. */
bool pk_block_function_copy(struct pk_arena *arena, struct pk_block_function *function);
/* Gives it `block_count` blocks with the ids 0, 1, 2... False without memory. */
bool pk_block_function_number(struct pk_arena *arena, struct pk_block_function *function,
                              uint32_t block_count);
/* Moves whole values to `frequencies`, all of which must be known. False without memory. */
bool pk_block_function_to_fractions(struct pk_arena *arena, struct pk_block_function *function);

/* Multiplies whatever counts executions. */
void pk_block_function_scale(struct pk_block_function *function, struct pk_ratio ratio);

/* A value as it is stored, of a function that has values. */
static inline double pk_block_own_value(const struct pk_block_function *function, size_t position) {
    return function->counts ? (double)function->counts[position] : function->frequencies[position];
}

/* What the function's own values are multiplied by to put them on `scale`; false if nothing is. */
bool pk_block_factor(const struct pk_block_function *function, enum pk_block_scale scale,
                     double *factor);
/* The executions of a block, measured or estimated, or PK_UNKNOWN. */
uint64_t pk_block_executions(const struct pk_block_function *function, size_t position);
/* The sum of those that are known. */
uint64_t pk_block_function_weight(const struct pk_block_function *function);

/* Whether it holds bare integers from a CSV, which can be counts or a compiler's frequencies. */
bool pk_blocks_may_be_counts(const struct pk_blocks *blocks);
PK_MAKES_ERROR pk_error *pk_blocks_ask_for_scale(const pk_profile *profile);
/* Refuses such a profile if the ranking of its functions depends on the answer. */
pk_error *pk_blocks_require_scale(const pk_profile *profile);

/* The kinds of slot describe the same runs, so runs with other kinds cannot be added. */
pk_error *pk_blocks_check_slot_kinds(unsigned earlier, unsigned added);
pk_error *pk_blocks_check_slots(const struct pk_blocks *blocks, enum pk_slot_kind kind,
                                size_t count);
pk_error *pk_blocks_add_weighted_slots(pk_profile *profile, enum pk_slot_kind kind,
                                       struct pk_slots from, uint64_t weight);

pk_error *pk_blocks_append_run(pk_profile *profile, struct pk_span command);

/* The operations of the kind's row that lie in other files. */
pk_error *pk_blocks_check_merge(const pk_profile *into, const pk_profile *from,
                                const struct pk_merge_step *step);
pk_error *pk_blocks_merge(pk_profile *into, const pk_profile *from,
                          const struct pk_merge_step *step);

#endif
