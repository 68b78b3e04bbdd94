/* A profile joined with the coverage mappings of some binaries: the functions that have counts,
 * and those that cannot have any, with the reason. */
#ifndef PK_FORMATS_COVERAGE_COVERAGE_H
#define PK_FORMATS_COVERAGE_COVERAGE_H

#include "formats/coverage/covmap.h"
#include "formats/coverage/regions.h"
#include "model/profile.h"
#include "object/build_files.h"
#include <profkit/coverage.h>

struct pk_covered_function {
    struct pk_name name;
    size_t prefix_size; /* of the path in front of a static function's name, which is not shown */
    uint64_t files_key; /* a digest of the files of its views */
    uint32_t binary;
    uint32_t record; /* of the profile; PK_NONE if it has none, which means that it never ran */
    /* An earlier binary has another version of it, so llvm-cov ignores this one. */
    bool is_variant;
    bool is_repeated;       /* a later binary has it too */
    bool is_compiled_again; /* see pk_function_mapping */
    struct pk_span encoded;
    const pk_name_id *unit_files;
    uint32_t unit_file_count;
    /* From pk_coverage_finish on. The `file` of each view is then an id in the coverage's `files`.
     */
    struct pk_function_regions regions;
};

/* A function whose name the profile has only with other hashes. */
struct pk_mismatch {
    pk_name_id name; /* in the profile */
    uint32_t binary;
    uint64_t hash;
    bool is_unused_copy; /* the binary has seen the function, and has not compiled it */
    /* llvm-cov takes bit 60 of a hash for a kind of record. If that bit differs, it counts no
     * mismatch, and shows the function as never run. */
    bool is_unnoticed;
};

struct pk_covered_binary {
    const char *path;
    bool is_linked;
    bool has_run; /* from pk_coverage_finish on */
    enum { PK_BUILD_ID_UNKNOWN, PK_BUILD_ID_IN_PROFILE, PK_BUILD_ID_NOT_IN_PROFILE } build_id;
    /* Its compiled functions, by what the profile has of them. */
    size_t matched, mismatched, absent;
};

/* What the binaries make of one record of the profile. */
struct pk_record_use {
    uint32_t binary;   /* the first that has a mapping for it, or PK_NONE */
    uint32_t function; /* likewise */
    bool is_shared;    /* another binary has one too */
};

/* What the profile and the binaries have under one name of the profile. */
enum pk_name_use {
    PK_NAME_HAS_LOW_HASH = 1 << 0,  /* a record without bit 60 */
    PK_NAME_HAS_HIGH_HASH = 1 << 1, /* a record with it */
    PK_NAME_IS_IN_BINARY = 1 << 2,
    PK_NAME_IS_MAPPED = 1 << 3, /* a binary has compiled it, and has its mapping */
};

struct pk_coverage {
    const pk_profile *profile;
    struct pk_coverage_options options;
    unsigned threads;

    struct pk_names files;
    PK_ARRAY(struct pk_covered_binary) binaries; /* those that have a mapping */
    PK_ARRAY(struct pk_covered_function) functions;
    PK_ARRAY(struct pk_mismatch) mismatches;
    struct pk_record_use *record_uses; /* by record */
    uint8_t *name_uses;                /* by name */

    struct pk_id_index function_index; /* by name and files */
    struct pk_arena arena;
};

/* `coverage` starts zeroed but for its first three fields, and has to be released in any case. The
 * profile and the paths have to outlive it. This reads the files, and takes the steps below. */
pk_error *pk_coverage_read(struct pk_coverage *coverage, const struct pk_listed_file *files,
                           size_t count);
void pk_coverage_release(struct pk_coverage *coverage);

pk_error *pk_coverage_start(struct pk_coverage *coverage);
/* Looks the functions of one binary up in the profile. `path` is borrowed. */
pk_error *pk_coverage_add(struct pk_coverage *coverage, const struct pk_covmap *covmap,
                          const char *path);
/* Finds out which binaries ran, and keeps those that did not from showing the counts of others. */
pk_error *pk_coverage_attribute_runs(struct pk_coverage *coverage);
/* Takes that step, decodes the regions, and counts them. */
pk_error *pk_coverage_finish(struct pk_coverage *coverage);

/* Marks the programs that were found in a directory, never ran, and have been replaced by a newer
 * build. They would add lines that no longer exist. `coverage` was read from `files`, and has to be
 * read again if any was `found`. */
pk_error *pk_coverage_pass_over_old_builds(const struct pk_coverage *coverage,
                                           struct pk_build_files *files,
                                           const struct pk_listener *listener, bool *found);

static inline bool pk_function_is_counted(const struct pk_covered_function *function) {
    return function->regions.entry && !function->regions.lacks_counters;
}

#endif
