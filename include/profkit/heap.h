/* Heap profiles (MemProf): how the memory from each allocation context was used.
 *
 * What a visitor gets is valid only during its call, except for the texts, which are borrowed until
 * the profile changes. A visitor must not change the profile. The builders copy. */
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

struct pk_heap_context {
    struct pk_name function;
    const struct pk_heap_frame_info *frames; /* the allocating call first */
    size_t frame_count;
    uint64_t fields[PK_HEAP_LAST_FIELD + 1]; /* by id; 0 where the profile lacks one */
    bool cold;                               /* follows from the fields; builders do not read it */
    uint32_t present;                        /* a bit for the id of each field that was measured */
};
typedef void pk_heap_context_visit(const struct pk_heap_context *context, void *arg);

/* A call that leads to an allocation. */
struct pk_heap_call_site {
    struct pk_name function;
    const struct pk_heap_frame_info *frames; /* the call first, then what it is inlined into */
    size_t frame_count;
    const struct pk_name *callees;
    size_t callee_count;
};
typedef void pk_heap_call_site_visit(const struct pk_heap_call_site *site, void *arg);

struct pk_heap_location {
    const char *file;
    uint32_t line;
};

/* Static data: a variable or a string literal. */
struct pk_heap_data {
    const char *symbol;    /* NULL for a literal */
    uint64_t literal_hash; /* 0 for a variable */
    bool cold;             /* it is listed as never accessed, and has no count or locations */
    uint64_t accesses;
    const struct pk_heap_location *locations;
    size_t location_count;
};
typedef void pk_heap_data_visit(const struct pk_heap_data *data, void *arg);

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
PK_API PK_MUST_CHECK pk_error *pk_heap_each_call_site(const pk_profile *profile,
                                                      pk_heap_call_site_visit *visit, void *arg);
PK_API PK_MUST_CHECK pk_error *pk_heap_each_data(const pk_profile *profile,
                                                 pk_heap_data_visit *visit, void *arg);
PK_API size_t pk_heap_function_count(const pk_profile *profile);
/* NULL past the last. */
PK_API const struct pk_name *pk_heap_function_name(const pk_profile *profile, size_t index);

/* These take a name by its text or, without one, by its GUID. To replace a function's data, remove
 * it with pk_remove_records and add the new. */

/* Adds a function that has no contexts or calls yet. The next two do so where they need to. */
PK_API PK_MUST_CHECK pk_error *pk_heap_add_function_name(pk_profile *profile,
                                                         struct pk_name function);
/* Appends a context to its function. Add it for each function that its allocating call is inlined
 * into. If `present` is 0, it has the fields that are not 0. */
PK_API PK_MUST_CHECK pk_error *pk_heap_add_context(pk_profile *profile,
                                                   const struct pk_heap_context *context);
PK_API PK_MUST_CHECK pk_error *pk_heap_add_call_site(pk_profile *profile,
                                                     const struct pk_heap_call_site *site);
/* Adds to the accesses and locations that the profile has of this data. */
PK_API PK_MUST_CHECK pk_error *pk_heap_add_data(pk_profile *profile,
                                                const struct pk_heap_data *data);

#endif
