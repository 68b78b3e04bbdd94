/* Looking each function of a profile up in a build, as the compiler will, and for those that are
 * lost, finding out why. */
#ifndef PK_VALIDATE_BUILD_MATCHING_H
#define PK_VALIDATE_BUILD_MATCHING_H

#include "model/names/canonical.h"
#include "support/map.h"
#include "support/sort.h"
#include "validate/build/build.h"

enum pk_outcome {
    PK_ABSENT,
    PK_APPLIES,
    PK_STALE,          /* the build has it with another hash, and perhaps another name */
    PK_RENAMED,        /* the same hash, under another path, suffix or Rust symbol hash */
    PK_REDECLARED,     /* the same hash, with another linkage or other parameters */
    PK_NEVER_SOUGHT,   /* no compiler looks up such a name */
    PK_LOST_OTHERWISE, /* for a reason that a rule of its own reports */
    PK_CANNOT_TELL     /* it was not found, but the build cannot show that it is gone */
};

/* A counter record, or the samples of one function. */
struct pk_lookup {
    pk_name_id name;
    const struct pk_record_data *data; /* NULL for samples */
    uint64_t hash;
    uint64_t weight;
    enum pk_outcome outcome;
    uint32_t counterpart; /* in the build's list; PK_NONE if none is known */
    bool is_certain;      /* no other function could be the counterpart */
    const char *doubt;    /* for PK_CANNOT_TELL: why the build could have it all the same */
};

/* What is known of a function of the build. */
enum pk_function_state {
    PK_NO_PROFILE,
    PK_NOT_COMPARED, /* it repeats another, or the profile has nothing for its stage */
    PK_GETS_COUNTS,
    PK_MISMATCHED, /* the profile has its name under other hashes only */
    PK_HAD_OTHER_NAME
};

/* Context-sensitive PGO instruments twice, in two builds, and each stage has its own records. */
enum { PK_FIRST_STAGE = 1, PK_SECOND_STAGE = 2 };

struct pk_matching {
    const struct pk_subject *subject;
    const struct pk_program_records *build;
    bool has_hashes;
    PK_ARRAY(struct pk_lookup) lookups;
    uint8_t *states;         /* for each function of the build */
    unsigned skipped_stages; /* whose records the build has nothing to compare with */
    /* The two share no function but `main`, and the build lacks one that is not static. */
    bool is_unrelated;

    struct pk_name_state *names;  /* for each name of the build */
    struct pk_id_index functions; /* by name and hash: all but the first of each name */
    /* The GUID of a name without its `.__uniq.N` -> the build's name, or PK_NONE if only debug
     * information has it. */
    PK_MAP(struct pk_keyed) without_uniq;
    struct pk_sink spelling;
};

/* The caller sets `subject`, and releases the matching even after a failure. */
pk_error *pk_look_up_all(struct pk_matching *matching);
/* Pairs absent lookups with functions that have no profile, and updates both. */
pk_error *pk_find_renames(struct pk_matching *matching);
/* After that, changes the outcome of absent functions that the build may have after all. */
pk_error *pk_reconsider_absent(struct pk_matching *matching);
/* Whether two symbols are declared alike, apart from being static. */
bool pk_differ_in_linkage_only(struct pk_span a, struct pk_span b);
void pk_matching_release(struct pk_matching *matching);

/* The name as far as the build can show it: symbols have no file. */
static inline struct pk_span pk_lookup_spelling(const struct pk_matching *matching,
                                                const struct pk_lookup *lookup) {
    struct pk_span text = pk_name_text(&matching->subject->profile->names, lookup->name);
    return !matching->has_hashes && lookup->data && text.data ? pk_name_split(text).function : text;
}

#endif
