/* The parts of a profile differ in shape, so each supplies a row of operations. Merging, copying,
 * renaming, filtering and loss checks are written once, over these rows. An operation is called
 * only on profiles whose `kinds` has the row's bit; those marked optional may be NULL. */
#ifndef PK_MODEL_KIND_H
#define PK_MODEL_KIND_H

#include "model/names/names.h"
#include "support/diag.h"
#include "support/wide.h"

struct pk_merge_step {
    const pk_name_id *names; /* for each name of `from`, its id in `into` */
    bool renamed;            /* `names` changes spellings, so keys may meet and GUIDs change */
    uint64_t weight;
    bool lossy;
    bool will_settle;    /* nothing but merges follows before the settle, so work may be put off */
    uint64_t max_traces; /* 0: no limit */
    uint64_t trace_length; /* 0: no limit */
    const struct pk_listener *listener;
};

struct pk_ratio {
    uint64_t numerator, denominator; /* the second is never 0 */
};

/* Rounds down, and stops at `cap`. */
static inline uint64_t pk_scaled(uint64_t count, struct pk_ratio ratio, uint64_t cap) {
    uint64_t result = pk_wide_quotient(pk_wide_product(count, ratio.numerator), ratio.denominator);
    return PK_MIN(result, cap);
}

typedef bool pk_name_test(const struct pk_name *name, void *arg);

/* Something that a profile may hold and a format may be unable to. Each kind numbers its own
 * bits. Only kinds that can share a profile have to keep theirs apart. */
struct pk_feature {
    uint64_t bit;
    const char *what; /* completes "cannot hold ..." */
    enum {
        PK_PROVENANCE, /* dropping it is a note */
        PK_DATA,       /* dropping it needs `lossy` */
        PK_ESSENTIAL,  /* without it the rest would be misread, so writing is refused */
    } worth;
    enum pk_fault fault; /* of the loss, if programs have to tell it from others */
};

struct pk_view_kind;

struct pk_kind {
    unsigned bit;
    const char *name;     /* completes "... profile" */
    unsigned accompanies; /* the kinds with a lower bit whose profile it can share */
    const struct pk_view_kind *view;

    /* Optional. Refuses a pair, naming both origins, before anything has changed. The step has no
     * `names` yet. */
    pk_error *(*check_merge)(const pk_profile *into, const pk_profile *from,
                             const struct pk_merge_step *step);
    /* `into` does not yet have the row's bit when it receives its first profile of this kind. */
    pk_error *(*merge)(pk_profile *into, const pk_profile *from, const struct pk_merge_step *step);
    /* Optional. Runs once after the last merge. The step has no `names`. */
    pk_error *(*settle)(pk_profile *profile, const struct pk_merge_step *step);
    /* Keeps the records whose key passes. Tests each once, in the order of the view. */
    pk_error *(*retain)(pk_profile *profile, pk_name_test *test, void *arg);

    /* Optional. Multiplies the counts of one record. */
    pk_error *(*scale)(pk_profile *profile, size_t index, struct pk_ratio ratio);

    /* Optional, both. Whether the profile has to change before it can be compared with `other`,
     * which has the same kind; and that change, which is made on a copy. */
    bool (*needs_aligning)(const pk_profile *profile, const pk_profile *other);
    pk_error *(*align)(pk_profile *copy, const pk_profile *other);

    /* Optional. The summary as the kind's compilers compute it. */
    pk_error *(*summarize)(const pk_profile *profile, struct pk_summary *out);
    /* `names` gives each name of `a` its id in `b`, or PK_NONE. */
    pk_error *(*equal)(const pk_profile *a, const pk_profile *b, const pk_name_id *names,
                       bool *equal);

    const struct pk_feature *features;
    size_t feature_count;
    uint64_t (*uses)(const pk_profile *profile);

    /* Frees what is not in the profile's arena. Called on every profile, whatever its kinds. */
    void (*release)(pk_profile *profile);
};

/* The next row after `previous` (NULL for the first) that is among `kinds`; NULL at the end. */
const struct pk_kind *pk_kind_next(unsigned kinds, const struct pk_kind *previous);

#define PK_EACH_KIND(kind, kinds)                                                                  \
    for (const struct pk_kind *(kind) = NULL; ((kind) = pk_kind_next(kinds, kind));)

/* Whether one profile can hold all of these. False if a bit is that of no kind. */
bool pk_kinds_can_share(unsigned kinds);

/* The name of the first of `kinds`. */
const char *pk_kinds_name(unsigned kinds);

#endif
