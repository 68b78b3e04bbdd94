/* GCC's instrumentation profiles: a tree of .gcda files, one for each compiled object. Reading a
 * directory gives the whole tree, and writing to a path that does not end in .gcda makes one. */
#ifndef PROFKIT_GCOV_H
#define PROFKIT_GCOV_H

#include <profkit/profile.h>

/* The kinds of counter, numbered as on disk from GCC 8 on. */
enum pk_gcov_kind {
    PK_GCOV_ARCS,
    PK_GCOV_INTERVAL,
    PK_GCOV_POW2,
    PK_GCOV_TOPN,
    PK_GCOV_INDIRECT_CALL, /* its values are the idents of callees */
    PK_GCOV_AVERAGE,
    PK_GCOV_IOR,
    PK_GCOV_TIME,
    PK_GCOV_CONDITIONS, /* from GCC 14 */
    PK_GCOV_PATHS,      /* from GCC 15 */
    PK_GCOV_KIND_COUNT
};

/* One record, in the layout of its release, which docs/gcc.md describes. */
struct pk_gcov_counters {
    int64_t *values; /* NULL if all are 0 and the file leaves them out; never for value lists */
    uint32_t count;
    uint32_t capacity; /* the library's own; builders leave it 0 */
};

struct pk_gcov_function {
    uint32_t ident; /* what gcc looks the function up by */
    uint32_t lineno_checksum;
    uint32_t cfg_checksum;
    uint16_t kinds;      /* a bit for each kind that has a record, which may be empty */
    bool is_placeholder; /* an empty record: the linker kept another object's copy */
    struct pk_gcov_counters counters[PK_GCOV_KIND_COUNT];
};

/* The counters whose values lie in one range, in the histogram of GCC 8. */
struct pk_gcov_bucket {
    uint32_t index; /* below 252, and ascending */
    uint32_t counters;
    uint64_t min, sum;
};

enum pk_gcov_summary_form {
    PK_GCOV_OBJECT_SUMMARY,  /* from GCC 9: `runs` and `sum_max` */
    PK_GCOV_PROGRAM_SUMMARY, /* GCC 8: every field, once for each program that has the object */
    PK_GCOV_SHORT_SUMMARY,   /* clang's, in the layout of GCC 4.8: the first three numbers */
};

struct pk_gcov_summary {
    enum pk_gcov_summary_form form;
    uint32_t checksum;
    uint32_t counters;
    uint32_t runs;
    uint64_t sum_all, run_max;
    uint64_t sum_max; /* of each run's largest arc counter; it has 32 bits from GCC 9 on */
    struct pk_gcov_bucket *buckets;
    size_t bucket_count;
    size_t bucket_capacity; /* the library's own; builders leave it 0 */
};

/* One .gcda file, without its functions. */
struct pk_gcov_object {
    const char *path; /* within the tree; a stream's paths are absolute */
    uint32_t version; /* four characters, the first in the high byte: "B22*" is GCC 12.2 */
    uint32_t stamp;
    uint32_t checksum; /* from GCC 12 */
    bool big_endian;
    bool summary_last;      /* as clang writes it */
    bool summary_estimated; /* made from the counters, since a stream has none */
    struct pk_gcov_summary *summaries;
    size_t summary_count;
    /* The closing zero word and whatever follows it. The Linux kernel writes neither. */
    const char *trailer;
    size_t trailer_size;
    size_t function_count;
};

/* Words such as "arcs" and "indirect-call"; NULL past the last. */
PK_API const char *pk_gcov_kind_name(enum pk_gcov_kind kind);

/* What these give is borrowed from the profile, and NULL past the last. `name` may be NULL; its
 * text is NULL unless a .gcno or a binary has named the function. */
PK_API const struct pk_gcov_object *pk_gcov_object(const pk_profile *profile, size_t index);
PK_API const struct pk_gcov_function *pk_gcov_function(const pk_profile *profile, size_t object,
                                                       size_t index, struct pk_name *name);

/* Checks the object and its `function_count` functions, and adds a copy. `names` may be NULL, and
 * so may its items. An object whose path the profile has already is merged, as a later run. */
PK_API PK_MUST_CHECK pk_error *pk_gcov_add(pk_profile *profile, const struct pk_gcov_object *object,
                                           const struct pk_gcov_function *functions,
                                           const char *const *names);

#endif
