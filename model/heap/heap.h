/* The heap part of a profile: for each function its allocation contexts and the calls that lead to
 * allocations, and apart from those how often static data was accessed.
 *
 * Call stacks form a tree that grows from their outermost frames, so equal stacks have one id and
 * memory stays in proportion to a file that shares their tails. Everything keeps the order in which
 * it was first seen. Frames and stacks may outlive their last use. */
#ifndef PK_MODEL_HEAP_HEAP_H
#define PK_MODEL_HEAP_HEAP_H

#include "model/kind.h"
#include <profkit/heap.h>

enum { PK_HEAP_MAX_DEPTH = 10000, PK_HEAP_NEWEST_VERSION = 4 };

/* Sets of fields have a bit for each id. */
#define PK_HEAP_BIT(id) (UINT32_C(1) << (id))
#define PK_HEAP_FIELDS_UP_TO(id) (PK_HEAP_BIT((id) + 1) - PK_HEAP_BIT(1))
#define PK_HEAP_HOT_COLD_FIELDS                                                                    \
    (PK_HEAP_BIT(PK_HEAP_ALLOCATIONS) | PK_HEAP_BIT(PK_HEAP_TOTAL_SIZE) |                          \
     PK_HEAP_BIT(PK_HEAP_TOTAL_LIFETIME) | PK_HEAP_BIT(PK_HEAP_TOTAL_DENSITY))
#define PK_HEAP_LLVM_15_FIELDS PK_HEAP_FIELDS_UP_TO(19)
#define PK_HEAP_LLVM_16_FIELDS PK_HEAP_FIELDS_UP_TO(25)
#define PK_HEAP_ALL_FIELDS PK_HEAP_FIELDS_UP_TO(PK_HEAP_LAST_FIELD)

#define PK_USES_HEAP (UINT64_C(1) << 56)
#define PK_USES_HEAP_DETAIL (UINT64_C(1) << 57)    /* fields besides the hot and cold ones */
#define PK_USES_HEAP_DENSITY (UINT64_C(1) << 58)   /* fields that LLVM 15 lacks */
#define PK_USES_HEAP_HISTOGRAM (UINT64_C(1) << 59) /* fields that LLVM 18 lacks */
#define PK_USES_HEAP_CALLEES (UINT64_C(1) << 60)
#define PK_USES_DATA_ACCESSES (UINT64_C(1) << 61)

/* The index of a row is the field's id; row 0 is empty. */
struct pk_heap_field {
    const char *name;
    const char *llvm_name;
    unsigned size;
    bool is_sum; /* over the allocations, so that a weight multiplies it */
};
extern const struct pk_heap_field pk_heap_fields[PK_HEAP_LAST_FIELD + 1];

/* The measurements of one context, unpacked. Absent fields are 0. */
struct pk_heap_info {
    uint32_t fields;
    uint64_t values[PK_HEAP_LAST_FIELD + 1];
};

struct pk_heap_frame {
    pk_name_id function;
    uint32_t line_offset;
    uint32_t column;
    bool inlined;
};

/* The empty stack is PK_NONE. */
struct pk_heap_stack {
    uint32_t frame;  /* the innermost */
    uint32_t caller; /* the stack without it, which has a lower id */
    uint32_t depth;
};

struct pk_heap_allocation {
    uint32_t stack;
    uint32_t fields;
    uint64_t *values; /* one for each of `fields` */
};

struct pk_heap_call {
    uint32_t stack;
    PK_ARRAY(pk_name_id) callees; /* without repeats */
};

struct pk_heap_function {
    pk_name_id name;
    PK_ARRAY(struct pk_heap_allocation) allocations;
    PK_ARRAY(struct pk_heap_call) calls;
};

/* A variable by its symbol, or a string literal by its hash. */
struct pk_data_key {
    pk_name_id symbol; /* in `strings`; PK_NONE for a literal */
    uint64_t hash;     /* 0 for a variable */
};

struct pk_data_location {
    pk_name_id file; /* in `strings` */
    uint32_t line;
};

struct pk_data_access {
    struct pk_data_key key;
    uint64_t count;
    PK_ARRAY(struct pk_data_location) locations; /* without repeats */
};

struct pk_heap {
    bool has_version; /* some input was an indexed file */
    unsigned version; /* the newest of their sections */
    uint32_t fields;  /* that some allocation has */
    PK_ARRAY(struct pk_heap_frame) frames;
    PK_ARRAY(struct pk_heap_stack) stacks;
    PK_ARRAY(struct pk_heap_function) functions;

    struct pk_names strings; /* symbols of data and files, which renaming leaves alone */
    PK_ARRAY(struct pk_data_access) accesses;
    PK_ARRAY(struct pk_data_key) cold_data; /* without repeats */

    /* One index for all lists above. It gives positions, which are checked against the list
     * searched. */
    struct pk_id_index positions;
};

static inline uint64_t pk_heap_field_limit(unsigned id) {
    return pk_heap_fields[id].size == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX;
}

static inline uint32_t pk_heap_depth(const struct pk_heap *heap, uint32_t stack) {
    return stack == PK_NONE ? 0 : heap->stacks.items[stack].depth;
}

/* For tables by stack, in which the empty stack comes first. */
static inline uint32_t pk_heap_slot(uint32_t stack) {
    return stack + 1;
}

static inline struct pk_heap_frame pk_heap_top(const struct pk_heap *heap, uint32_t stack) {
    return heap->frames.items[heap->stacks.items[stack].frame];
}

static inline bool pk_heap_has_data(const struct pk_heap *heap) {
    return heap->accesses.count || heap->cold_data.count;
}

uint64_t pk_heap_estimate_density(const struct pk_heap_allocation *allocation);

/* An absent field is 0, except the density, which LLVM 15 lacks: 0 would make busy memory cold. */
static inline uint64_t pk_heap_value(const struct pk_heap_allocation *allocation, unsigned id) {
    uint32_t bit = PK_HEAP_BIT(id);
    if (allocation->fields & bit)
        return allocation->values[__builtin_popcount(allocation->fields & (bit - 1))];
    return id == PK_HEAP_TOTAL_DENSITY ? pk_heap_estimate_density(allocation) : 0;
}

struct pk_heap_info pk_heap_info_of(const struct pk_heap_allocation *allocation);
bool pk_heap_is_cold(const struct pk_heap_allocation *allocation);

pk_error *pk_heap_add_frame(struct pk_heap *heap, struct pk_heap_frame frame, uint32_t *id);
/* Puts `frame` on top of `*stack`. */
pk_error *pk_heap_push_frame(struct pk_heap *heap, uint32_t frame, uint32_t *stack);
/* `frames` lists frame ids, the innermost first. */
pk_error *pk_heap_add_stack(struct pk_heap *heap, const uint32_t *frames, size_t count,
                            uint32_t *stack);

/* Finds or makes it. `*function` is valid until the next call. */
pk_error *pk_heap_add_function(struct pk_heap *heap, pk_name_id name,
                               struct pk_heap_function **function);
pk_error *pk_heap_add_allocation(pk_profile *profile, struct pk_heap_function *function,
                                 uint32_t stack, const struct pk_heap_info *info);
/* For an allocation that has no function yet. */
pk_error *pk_heap_pack_allocation(pk_profile *profile, uint32_t stack,
                                  const struct pk_heap_info *info, struct pk_heap_allocation *out);
/* Appends a call, unless one of the function's first `known` calls has this stack. */
pk_error *pk_heap_add_call(struct pk_heap *heap, struct pk_heap_function *function, uint32_t stack,
                           size_t known, size_t *call);
pk_error *pk_heap_add_callee(struct pk_heap *heap, struct pk_heap_function *function, size_t call,
                             pk_name_id callee);

/* Adds to the count of `data`. `*access` is valid until the next call. */
pk_error *pk_heap_add_access(struct pk_heap *heap, struct pk_data_key data, uint64_t count,
                             struct pk_data_access **access);
pk_error *pk_heap_add_location(struct pk_heap *heap, struct pk_data_access *access,
                               struct pk_data_location location);
pk_error *pk_heap_add_cold_data(struct pk_heap *heap, struct pk_data_key data);

/* See struct pk_heap_convert_options. */
pk_error *pk_heap_invent_hotness(pk_profile *profile, bool (*make_cold)(void *arg), void *arg);
pk_error *pk_heap_retain(pk_profile *profile, pk_name_test *test, void *arg);
void pk_heap_release(pk_profile *profile);

#endif
