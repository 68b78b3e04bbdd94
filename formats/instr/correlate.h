/* A correlated raw profile holds only counters; its records and names stay in the program, either
 * as DWARF annotations or in the sections __llvm_covdata and __llvm_covnames. */
#ifndef PK_FORMATS_INSTR_CORRELATE_H
#define PK_FORMATS_INSTR_CORRELATE_H

#include "object/records.h"
#include "support/map.h"

struct pk_correlated_function {
    uint64_t counter_offset; /* bytes into the counter section; not checked against a profile */
    struct pk_span name;
    uint64_t hash;
    uint64_t bitmap_offset;
    uint32_t counter_count;
    uint32_t bitmap_size;
    struct pk_declaration declaration;
};

/* Starts zeroed. */
struct pk_correlation {
    bool wants_declarations; /* set by the caller; they cost a pass over the line tables */
    /* Set by the caller, or NULL. It picks among the slices of a universal file, given only the id
     * and the size below. */
    bool (*wrote_profile)(const struct pk_correlation *slice, const void *arg);
    const void *arg;
    bool wants_only_identity; /* set by the caller, so that no function is read */
    PK_MAP(struct pk_correlated_function) functions;
    struct pk_span build_id;       /* empty if the program has none */
    uint64_t counter_section_size; /* of __llvm_prf_cnts */
    struct pk_arena arena;
};

/* `raw_version` is that of the profile, which fixes the layout of __llvm_covdata. Errors name the
 * program. Release the result even after a failure. */
pk_error *pk_correlation_read(const char *program, bool from_debug_info, unsigned raw_version,
                              struct pk_correlation *out);
void pk_correlation_release(struct pk_correlation *correlation);

#endif
