/* Instrumentation profiles: counters, MC/DC bitmaps and value sites for each function. */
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

PK_API unsigned pk_counters_flags(const pk_profile *profile);
PK_API enum pk_edge_order pk_counters_edge_order(const pk_profile *profile);
PK_API size_t pk_counters_record_count(const pk_profile *profile);
/* NULL past the last record. `name` may be NULL. */
PK_API const struct pk_record_data *pk_counters_record(const pk_profile *profile, size_t index,
                                                       struct pk_name *name);
/* The name behind a call or vtable target; its `text` is NULL if the profile does not know it. */
PK_API struct pk_name pk_counters_target(const pk_profile *profile, uint64_t guid);

PK_API void pk_counters_set_flags(pk_profile *profile, unsigned flags);
/* States where the counters came from; it does not move them. */
PK_API void pk_counters_set_edge_order(pk_profile *profile, enum pk_edge_order order);
/* Copies `data`, adding it to the record of the same name, hash and shape if there is one. */
PK_API PK_MUST_CHECK pk_error *pk_counters_add(pk_profile *profile, const char *name, size_t length,
                                               const struct pk_record_data *data);

#endif
