/* Heap profiles (MemProf): how the memory from each allocation context was used. */
#ifndef PROFKIT_HEAP_H
#define PROFKIT_HEAP_H

#include <profkit/profile.h>

/* What is measured of a context. The numbers are those on disk; docs/formats/heap.md has the rest.
 */
enum pk_heap_field_id {
    PK_HEAP_ALLOCATIONS = 1,
    PK_HEAP_TOTAL_ACCESSES = 2,
    PK_HEAP_TOTAL_SIZE = 5,      /* bytes */
    PK_HEAP_TOTAL_LIFETIME = 10, /* milliseconds */
    PK_HEAP_TOTAL_DENSITY = 23,  /* hundredths of an access, per byte and second of lifetime */
    PK_HEAP_LAST_FIELD = 27,
};

/* Over distinct call stacks, by the thresholds that clang uses unless told otherwise. Those never
 * make a context hot. */
struct pk_heap_summary {
    uint64_t functions;
    uint64_t contexts;
    uint64_t cold_contexts;
    uint64_t max_cold_size;
    uint64_t max_warm_size;
    uint64_t accessed_data; /* symbols and string literals with an access count */
    uint64_t cold_symbols;
    uint64_t cold_strings;
};

struct pk_heap_frame_info {
    struct pk_name function;
    uint32_t line_offset;
    uint32_t column;
    bool inlined;
};

/* Valid only during the visit. */
struct pk_heap_context {
    struct pk_name function;
    const struct pk_heap_frame_info *frames; /* the allocating call first */
    size_t frame_count;
    uint64_t fields[PK_HEAP_LAST_FIELD + 1]; /* by id; 0 where the profile lacks one */
    bool cold;
};
typedef void pk_heap_context_visit(const struct pk_heap_context *context, void *arg);

enum pk_heap_schema {
    PK_HEAP_SCHEMA_AS_READ,  /* the fields that the profile has */
    PK_HEAP_SCHEMA_HOT_COLD, /* only the four that compilers read */
    PK_HEAP_SCHEMA_FULL,
};

struct pk_heap_write_options {
    size_t size;
    unsigned version; /* of the section, 2 to 4. 0: what the data and the target call for */
    enum pk_heap_schema schema;
};

struct pk_heap_convert_options {
    size_t size;
    /* For testing compilers. If set, it is asked once for each context, whose lifetime and density
     * are then overwritten to make it cold or not. */
    bool (*make_cold)(void *arg);
    void *arg;
};

PK_API PK_MUST_CHECK pk_error *pk_heap_summarize(const pk_profile *profile,
                                                 struct pk_heap_summary *out);
/* A context is visited once for each function that its allocating call is inlined into. */
PK_API PK_MUST_CHECK pk_error *pk_heap_each_context(const pk_profile *profile,
                                                    pk_heap_context_visit *visit, void *arg);

#endif
