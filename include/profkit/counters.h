/* Instrumentation profiles: counters, MC/DC bitmaps and value sites for each function.
 *
 * What the accessors give is borrowed until the profile changes; the builders copy. */
#ifndef PROFKIT_COUNTERS_H
#define PROFKIT_COUNTERS_H

#include <profkit/profile.h>

/* How the program was instrumented. */
enum pk_counter_flag {
    PK_LOOP_ENTRIES = 1 << 0,
    PK_IR_LEVEL = 1 << 1,          /* -fprofile-generate; clear means front-end */
    PK_CONTEXT_SENSITIVE = 1 << 2, /* holds records of -fcs-profile-generate */
    PK_ENTRY_FIRST = 1 << 3,       /* counter 0 is the entry count */
    PK_BYTE_COVERAGE = 1 << 5,     /* a counter says whether, not how often */
    PK_FUNCTION_ENTRY_ONLY = 1 << 6,
    PK_TEMPORAL = 1 << 8,
};

/* Which edges the counters of an IR profile stand for. LLVM 18 changed that under the same hashes,
 * so counts from one side of the change are wrong on the other. */
enum pk_edge_order {
    PK_EDGES_UNKNOWN, /* a front-end profile, or nothing tells */
    PK_EDGES_UNTIL_17,
    PK_EDGES_SINCE_18,
    PK_EDGES_MIXED = PK_EDGES_UNTIL_17 | PK_EDGES_SINCE_18, /* another tool has merged both */
};

/* The numbers are those on disk. */
enum pk_value_kind_id { PK_INDIRECT_CALL, PK_MEMOP_SIZE, PK_VTABLE, PK_VALUE_KIND_COUNT };

/* `value` is a size, or the GUID of a function or vtable; GUID 0 is an unknown target. */
struct pk_value {
    uint64_t value;
    uint64_t count;
};

struct pk_site {
    struct pk_value *values; /* in no promised order */
    uint32_t count;
    uint32_t capacity; /* the library's own; 0 in a site that the caller builds */
};

/* What a record holds. `sites` lists the sites of kind 0, then those of kind 1, and so on. */
struct pk_record_data {
    uint64_t hash;
    uint64_t *counts;
    uint8_t *bitmap;
    uint8_t *uniformity; /* GPU profiles: a bit for each counter */
    struct pk_site *sites;
    uint32_t counter_count;
    uint32_t bitmap_size;
    uint32_t uniformity_size;
    uint32_t site_counts[8]; /* by value kind, with room for future kinds */
};

/* A temporal trace: the functions of one run, in the order of their first call. */
struct pk_trace {
    uint64_t weight;
    uint64_t *guids;
    size_t length;
};

struct pk_counter_write_options {
    size_t size;
    /* Compilers do not need the names of vtables, so an indexed profile for a stated LLVM release
     * leaves them out unless this is set. */
    bool keep_vtable_names;
    /* Write no name that has no record, as llvm-profdata does; in text that loses call targets. */
    bool drop_unrecorded_names;
    bool keep_hashes; /* for LLVM 22 and later, write indexed version 12 rather than mask hashes */
    bool raw_32_bit;
    bool raw_big_endian;
    /* Even if `lossy`, refuse a release of another edge order whose llvm-profdata would not have
     * read the inputs. */
    bool keep_edge_order;
};

/* Which front-end hashes and counter layout a profile has, as the first indexed version that tells
 * clang to expect them. */
enum pk_hash_generation {
    PK_HASHES_UNKNOWN = 0,
    PK_HASHES_LLVM_3 = 4,
    PK_HASHES_LLVM_6 = 5,
    PK_HASHES_LLVM_11 = 6,
    PK_HASHES_LLVM_12 = 7,
    PK_HASHES_LLVM_22 = 13,
};

/* What the inputs say about the compiler that made them. Zero means that they do not say. */
struct pk_producer {
    unsigned raw_version;     /* the newest among the inputs */
    unsigned indexed_version; /* likewise */
    /* The generations that the inputs can have: raw 5 and raw 10 each span several. */
    enum pk_hash_generation oldest_hashes, newest_hashes;
    enum pk_edge_order edge_order; /* read it with pk_counters_edge_order */
};

PK_API unsigned pk_counters_flags(const pk_profile *profile);
PK_API enum pk_edge_order pk_counters_edge_order(const pk_profile *profile);
PK_API size_t pk_counters_record_count(const pk_profile *profile);
/* NULL past the last record. `name` may be NULL. */
PK_API const struct pk_record_data *pk_counters_record(const pk_profile *profile, size_t index,
                                                       struct pk_name *name);
/* The name behind a call or vtable target; its `text` is NULL if the profile does not know it. */
PK_API struct pk_name pk_counters_target(const pk_profile *profile, uint64_t guid);

PK_API const struct pk_producer *pk_counters_producer(const pk_profile *profile);
/* These give NULL past the last. `size` may be NULL. */
PK_API const struct pk_trace *pk_counters_trace(const pk_profile *profile, size_t index);
PK_API const uint8_t *pk_counters_binary_id(const pk_profile *profile, size_t index, size_t *size);
PK_API const struct pk_name *pk_counters_vtable_name(const pk_profile *profile, size_t index);
/* How many traces those of the profile were sampled from. */
PK_API uint64_t pk_counters_trace_stream_size(const pk_profile *profile);

PK_API void pk_counters_set_flags(pk_profile *profile, unsigned flags);
/* States where the counters came from; it does not move them. */
PK_API void pk_counters_set_edge_order(pk_profile *profile, enum pk_edge_order order);
/* Copies `data`, adding it to the record of the same name, hash and shape if there is one. */
PK_API PK_MUST_CHECK pk_error *pk_counters_add(pk_profile *profile, const char *name, size_t length,
                                               const struct pk_record_data *data);
/* The same, for a function that is known only by its GUID. */
PK_API PK_MUST_CHECK pk_error *pk_counters_add_by_guid(pk_profile *profile, uint64_t guid,
                                                       const struct pk_record_data *data);
/* Gives a record other data, of any shape, under any hash that its name does not have yet. The old
 * data's memory is freed with the profile. */
PK_API PK_MUST_CHECK pk_error *pk_counters_replace(pk_profile *profile, size_t index,
                                                   const struct pk_record_data *data);

/* Decides which versions are written. Set it before adding records. */
PK_API PK_MUST_CHECK pk_error *pk_counters_set_producer(pk_profile *profile,
                                                        const struct pk_producer *producer);
/* Makes known the name of a call target or a traced function that has no record. */
PK_API PK_MUST_CHECK pk_error *pk_counters_add_target_name(pk_profile *profile, const char *name,
                                                           size_t length);
/* These two ignore a repeat. */
PK_API PK_MUST_CHECK pk_error *pk_counters_add_vtable_name(pk_profile *profile, const char *name,
                                                           size_t length);
PK_API PK_MUST_CHECK pk_error *pk_counters_add_binary_id(pk_profile *profile, const uint8_t *id,
                                                         size_t size);
/* Sets PK_TEMPORAL, and adds 1 to the size of the stream. */
PK_API PK_MUST_CHECK pk_error *pk_counters_add_trace(pk_profile *profile,
                                                     const struct pk_trace *trace);
/* It cannot be less than the number of traces. */
PK_API PK_MUST_CHECK pk_error *pk_counters_set_trace_stream_size(pk_profile *profile,
                                                                 uint64_t size);

#endif
