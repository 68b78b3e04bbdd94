/* A profile of any kind, and what all kinds have in common: functions and a summary.
 *
 * A profile owns all that it holds. What an accessor gives, the text of a name too, is borrowed: it
 * is valid until the profile is next changed, or freed. Builders copy what they are given, which
 * may itself be borrowed from the same profile. */
#ifndef PROFKIT_PROFILE_H
#define PROFKIT_PROFILE_H

#include <profkit/error.h>

/* The parts a profile can hold, as bits. Only heap data accompanies another part. */
enum pk_kind_bit {
    PK_COUNTERS = 1 << 0, /* instrumentation counters */
    PK_SAMPLES = 1 << 1,  /* AutoFDO and CSSPGO samples */
    PK_BLOCKS = 1 << 2,   /* basic blocks and edges */
    PK_HEAP = 1 << 3,     /* allocation contexts (memprof) */
    PK_GCOV = 1 << 4,     /* GCC's counters: a tree of .gcda files */
    PK_ALL_KINDS = PK_COUNTERS | PK_SAMPLES | PK_BLOCKS | PK_HEAP | PK_GCOV,
};

/* "counters", "samples" and so on, as in YAML and JSON: the first of `kinds`, or NULL for none. */
PK_API const char *pk_kind_id(unsigned kinds);

/* Names are bytes. `text` is NUL-terminated, or NULL when only the GUID is known. */
struct pk_name {
    const char *text;
    size_t length;
    uint64_t guid; /* the first eight bytes of the name's MD5, little-endian */
};

/* One function as every kind can describe it. A name may occur more than once: with several
 * hashes, or in several calling contexts. */
struct pk_function {
    struct pk_name name;
    size_t index; /* selects it in the accessors of its kind */
    uint64_t hash;
    uint64_t entry_count;
    uint64_t total; /* of its counts, saturating */
    uint64_t max;
    bool has_hash;
    bool has_entry_count;
    bool has_counts;
};
/* `function` is valid during the call, and its name for as long as anything borrowed. The visitor
 * must not change the profile. */
typedef void pk_function_visit(const struct pk_function *function, void *arg);

/* The `count` largest counts, the least of them `min_count`, make up `per_million` of the total. */
struct pk_cutoff {
    uint64_t per_million;
    uint64_t min_count;
    uint64_t count;
};

enum { PK_MAX_CUTOFFS = 32, PK_HOT_CUTOFF = 990000, PK_COLD_CUTOFF = 999999 };

/* What compilers take their hot and cold thresholds from. */
struct pk_summary {
    uint64_t functions;
    uint64_t counts;
    uint64_t max_function_count;
    uint64_t max_count;
    uint64_t max_internal_count;
    uint64_t total;
    size_t cutoff_count;
    struct pk_cutoff cutoffs[PK_MAX_CUTOFFS];
};

/* An empty profile of the given kinds, for the builders. The caller frees what these two give. A
 * copy shares nothing with its original. */
PK_API PK_MUST_CHECK pk_error *pk_profile_new(unsigned kinds, pk_profile **out);
PK_API PK_MUST_CHECK pk_error *pk_profile_copy(const pk_profile *profile, pk_profile **out);
PK_API void pk_profile_free(pk_profile *profile);

PK_API unsigned pk_profile_kinds(const pk_profile *profile);
/* The format it was read from and that format's version; NULL and 0 if it was built. The text is
 * static. */
PK_API const char *pk_profile_format(const pk_profile *profile);
PK_API unsigned pk_profile_format_version(const pk_profile *profile);

/* Visits each record, except those of heap data. */
PK_API PK_MUST_CHECK pk_error *pk_profile_each_function(const pk_profile *profile,
                                                        pk_function_visit *visit, void *arg);
/* Computed from the counts; a summary stored in the file plays no part. */
PK_API PK_MUST_CHECK pk_error *pk_profile_summary(const pk_profile *profile,
                                                  struct pk_summary *out);
/* The least count of the first cutoff at or above `per_million`, or 0. */
PK_API uint64_t pk_summary_threshold(const struct pk_summary *summary, uint64_t per_million);
/* Compares content; order and provenance play no part. */
PK_API PK_MUST_CHECK pk_error *pk_profile_equal(const pk_profile *a, const pk_profile *b,
                                                bool *equal);

PK_API uint64_t pk_guid(const char *name, size_t length);
/* The name with this NUL-terminated text, to which it points. */
PK_API struct pk_name pk_name_from_text(const char *text);

#endif
