/* The GCC part of a profile. <profkit/gcov.h> states what an object and a function hold.
 *
 * A unit is one .gcda file, and no two units have one path. Arrays are in the profile's arena, and
 * every record has a whole number of sites. Names and graphs are no part of a .gcda: they are added
 * once, to the finished profile, and pk_gcov_settle then derives what the rest of profkit needs. */
#ifndef PK_MODEL_GCOV_GCOV_H
#define PK_MODEL_GCOV_GCOV_H

#include "model/blocks/blocks.h"
#include "model/weight.h"
#include <profkit/gcov.h>

/* The GCC release whose layout a file has; clang writes 4.8 or 11.1. */
#define PK_GCC(major, minor) ((major)*100U + (minor))

enum {
    PK_GCOV_OLDEST = PK_GCC(4, 8),
    PK_GCOV_BUCKETS = 252,
    PK_GCOV_MAX_SUMMARIES = 4096,
    PK_GCOV_MAX_COUNTERS = (1 << 28) - 1, /* of a record, whose length is a signed word */
    PK_GCOV_LABEL_PATH = 256,             /* the bytes of its path that a label keeps */
};

/* How many zeros a file of this size may state without storing them. */
static inline uint64_t pk_gcov_zeros_allowed(uint64_t size) {
    return (1 << 18) + size * 256;
}

struct pk_gcov_record {
    struct pk_gcov_function data;
    pk_name_id name; /* PK_NONE before settling, which labels the nameless by path and ident */
    bool is_named;
    /* From the .gcno, or NULL. Its counted arcs are those that are known and not PK_EDGE_SOLVED. */
    struct pk_block_function *graph;
};

struct pk_gcov_unit {
    struct pk_gcov_object object;
    unsigned release; /* of `object.version` */
    struct pk_gcov_record *records;
    /* The first and the last file that went into it, to find a .gcno beside; they may be NULL. */
    const char *origin;
    char *last_origin;
    size_t last_origin_room;
    /* A build is held as a tree without counts. An object gives the path that the program writes.
     * A .gcno implies that path, and knows of no counters but the arcs. */
    enum { PK_GCOV_FROM_DATA, PK_GCOV_FROM_OBJECT, PK_GCOV_FROM_NOTES } source;
    bool stands_alone; /* it was named as a file, so its place in a tree is not known */
    /* From settling: another file of the same object and build, or PK_NONE. A copy repeats that one
     * under another name that gcc may look for, and adds to no total. */
    uint32_t twin;
    bool is_copy;
    size_t first_function; /* among the profile's `functions` */
};

/* A function, by positions. */
struct pk_gcov_place {
    uint32_t unit, record;
};

struct pk_gcov {
    PK_ARRAY(struct pk_gcov_unit) units;
    struct pk_id_index by_path;
    /* From settling: */
    PK_ARRAY(struct pk_gcov_place) functions; /* all but placeholders and those of copies */
    struct pk_id_index by_ident;              /* the first of them that has each ident */
    bool is_settled;
    /* Every one of them has a graph. The profile's block part then lists those, in the same order,
     * though its kinds lack PK_BLOCKS. */
    bool is_solved;
};

#define PK_EACH_GCOV_UNIT(unit, gcov)                                                              \
    for (struct pk_gcov_unit * (unit) = (gcov)->units.items;                                       \
         (unit) && (unit) < (gcov)->units.items + (gcov)->units.count; (unit)++)

/* Placeholders are passed over. */
#define PK_EACH_GCOV_RECORD(record, unit)                                                          \
    for (struct pk_gcov_record * (record) = (unit)->records;                                       \
         (record) && (record) < (unit)->records + (unit)->object.function_count; (record)++)       \
        if (!(record)->data.is_placeholder)

static inline struct pk_gcov_record *pk_gcov_record_at(const struct pk_gcov *gcov,
                                                       struct pk_gcov_place place) {
    return &gcov->units.items[place.unit].records[place.record];
}

static inline int64_t pk_gcov_value(const struct pk_gcov_counters *counters, size_t index) {
    return counters->values ? counters->values[index] : 0;
}

static inline uint64_t pk_gcov_arc_weight(const struct pk_gcov_counters *arcs, size_t index) {
    return (uint64_t)PK_MAX(pk_gcov_value(arcs, index), 0);
}

/* Both checksums, as the hash of a graph. */
static inline uint64_t pk_gcov_hash(uint32_t lineno_checksum, uint32_t cfg_checksum) {
    return pk_known_count((uint64_t)lineno_checksum << 32 | cfg_checksum);
}

static inline void pk_gcov_give_end_mark(struct pk_gcov_object *object) {
    object->trailer = "\0\0\0";
    object->trailer_size = sizeof(uint32_t);
}

static inline bool pk_gcov_has_kind(const struct pk_gcov_function *function, unsigned kind) {
    return function->kinds >> kind & 1;
}

/* 0 if the four characters are no version. */
unsigned pk_gcov_release(uint32_t version);
/* How many kinds of counter the release has. Before GCC 8 only the arcs are understood. */
unsigned pk_gcov_kind_count(unsigned release);
/* Refuses a record that the release cannot have written. */
pk_error *pk_gcov_check_counters(unsigned release, unsigned kind,
                                 const struct pk_gcov_counters *counters);

/* NULL if there is none. Leading slashes play no part. */
struct pk_gcov_unit *pk_gcov_find(const struct pk_gcov *gcov, const char *path);
/* Appends a unit whose arrays are in the profile's arena already, and whose path is new. */
pk_error *pk_gcov_adopt(pk_profile *profile, const struct pk_gcov_unit *unit);
/* Replaces the arrays and strings with copies in `arena`. These give false without memory. */
bool pk_gcov_record_copy(struct pk_arena *arena, struct pk_gcov_record *record);
bool pk_gcov_object_copy(struct pk_arena *arena, struct pk_gcov_object *object);
/* These give the record a copy. */
bool pk_gcov_set_graph(struct pk_arena *arena, struct pk_gcov_record *record,
                       const struct pk_block_function *graph);
pk_error *pk_gcov_set_name(pk_profile *profile, struct pk_gcov_record *record, struct pk_span name);

/* Refuses two units whose counters do not mean the same. */
pk_error *pk_gcov_check_units(const pk_profile *profile, const struct pk_gcov_unit *older,
                              const struct pk_gcov_unit *newer);
/* Adds a unit of any profile at `path`, as libgcov adds a later run. The caller has checked the
 * pair. Of the step, `names`, `weight` and `listener` count. */
pk_error *pk_gcov_add_unit(pk_profile *profile, const char *path, const struct pk_gcov_unit *unit,
                           const struct pk_merge_step *step);
/* Checks a unit that was typed or built, sets its release, and adds it. */
pk_error *pk_gcov_add_checked(pk_profile *profile, struct pk_gcov_unit *unit);
pk_error *pk_gcov_check_merge(const pk_profile *into, const pk_profile *from,
                              const struct pk_merge_step *step);
pk_error *pk_gcov_merge(pk_profile *into, const pk_profile *from, const struct pk_merge_step *step);

/* Marks copies, lists the functions, labels the nameless and solves the graphs. */
pk_error *pk_gcov_settle(pk_profile *profile);
void pk_gcov_unsettle(pk_profile *profile);
/* The part of settling that one appended unit without graphs needs. */
pk_error *pk_gcov_list_functions(pk_profile *profile, size_t index);
/* In a settled profile; NULL if no function has it. */
const struct pk_gcov_record *pk_gcov_find_ident(const struct pk_gcov *gcov, int64_t ident);
/* Puts the arc counters on `graph`, which has as many counted arcs, and solves the rest. */
pk_error *pk_gcov_solve(struct pk_arena *arena, const struct pk_gcov_counters *arcs,
                        struct pk_block_function *graph);

static inline bool pk_gcov_is_counted(const struct pk_edge *edge) {
    return edge->count != PK_UNKNOWN && !(edge->flags & PK_EDGE_SOLVED);
}

/* Refuses a filter that treats all nameless functions alike. It was not written for their labels,
 * so it cannot do to them what the user meant. */
pk_error *pk_gcov_check_filter(const pk_profile *profile, pk_name_test *test, void *arg);
/* Names the nameless after the functions of a settled profile that have their idents, and adds the
 * rest to `*nameless`. The caller settles. */
pk_error *pk_gcov_borrow_names(pk_profile *profile, const pk_profile *lender, size_t *nameless);

bool pk_gcov_has_graphs(const struct pk_gcov_unit *unit);
size_t pk_gcov_counted_arcs(const struct pk_block_function *graph);
/* Whether they have the same functions with the same counters. */
bool pk_gcov_same_records(const struct pk_gcov_unit *a, const struct pk_gcov_unit *b);
struct pk_weight pk_gcov_weigh_arcs(const struct pk_gcov_counters *arcs);
/* The totals that the view gives, for a settled profile and a unit that is no copy. */
uint64_t pk_gcov_weight(const pk_profile *profile, const struct pk_gcov_record *record);
uint64_t pk_gcov_unit_weight(const pk_profile *profile, const struct pk_gcov_unit *unit);
/* The checksum that GCC 12 and later give a file with these functions. */
uint32_t pk_gcov_unit_checksum(const struct pk_gcov_unit *unit);

#endif
