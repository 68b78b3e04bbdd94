/* The one in-memory model. A counter vector, a context trie, a flow graph and a heap profile are
 * different things, so they sit side by side and share the names and the arena. Every part is valid
 * when zeroed, and none points into the profile struct itself, so a profile can be moved. */
#ifndef PK_MODEL_PROFILE_H
#define PK_MODEL_PROFILE_H

#include "model/kinds.h"

struct pk_meta {
    const char *origin; /* the first file that went into it; NULL if it was built */
    const char *format; /* the name of that file's format, for messages */
    unsigned version;
    const struct pk_format *row; /* for the traits of that format */
    /* As the file states them, kept only to be checked and shown; NULL after any change. */
    const struct pk_summary *stored_summary;
    const struct pk_summary *stored_cs_summary;
};

struct pk_profile {
    unsigned kinds;
    struct pk_arena site_arena; /* value sites, which a merge visits apart from the counts */
    /* These two keep `names` off the cache line that a merge writes while other threads read. */
    struct pk_arena arena;
    struct pk_meta meta;
    struct pk_names names;
#define PK_PART(name) struct pk_##name name;
    PK_KINDS(PK_PART)
};

/* For messages; never NULL. */
static inline const char *pk_profile_origin(const pk_profile *profile) {
    return profile->meta.origin ? profile->meta.origin : "the profile";
}

/* Sets the origin, format and version, unless an earlier input has. */
pk_error *pk_profile_note_origin(pk_profile *profile, const struct pk_meta *meta);

static inline void pk_profile_forget_summaries(pk_profile *profile) {
    profile->meta.stored_summary = profile->meta.stored_cs_summary = NULL;
}

/* For a call that hands out `*profile`: after an error, frees it and sets it to NULL. */
static inline pk_error *pk_profile_drop_on_error(pk_error *error, pk_profile **profile) {
    if (error) {
        pk_profile_free(*profile);
        *profile = NULL;
    }
    return error;
}

static inline pk_error *pk_profile_index_guids(pk_profile *profile, unsigned threads) {
    return pk_names_index_guids(&profile->names, threads) ? NULL : pk_error_no_memory();
}

/* Gives `profile` the content of `replacement`, which is freed. */
void pk_profile_replace(pk_profile *profile, pk_profile *replacement);

/* The feature bits of its parts among `kinds`. A bit means something only within its kind. */
uint64_t pk_profile_uses(const pk_profile *profile, unsigned kinds);

/* Replaces `pair[i]` with a copy, which `copies[i]` receives too, where its kind needs that for a
 * comparison. The caller frees the copies, even after a failure. */
pk_error *pk_profiles_align(const pk_profile *pair[2], pk_profile *copies[2]);

pk_error *pk_profile_retain(pk_profile *profile, pk_name_test *test, void *arg);

/* Refuses profiles of different kinds. `origin` names the one that has `kinds`. */
pk_error *pk_profile_check_kinds(const pk_profile *into, unsigned kinds, const char *origin);
/* For builders: gives the profile this kind, unless it has one that cannot share it. */
pk_error *pk_profile_start_change(pk_profile *profile, unsigned kind);
/* The id of a name that a caller gives, by its text or else its GUID. */
pk_error *pk_profile_add_name(pk_profile *profile, struct pk_name name, pk_name_id *id);
/* Refuses an index that is no record's. */
pk_error *pk_check_record_index(size_t index, size_t count);

/* The three steps of a merge; they ignore the step's `names`. A failed check changes nothing. */
pk_error *pk_profile_check_merge(const pk_profile *into, const pk_profile *from,
                                 const struct pk_merge_step *step);
pk_error *pk_profile_merge(pk_profile *into, const pk_profile *from,
                           const struct pk_merge_step *step);
pk_error *pk_profile_settle(pk_profile *profile, const struct pk_merge_step *step);

/* Gives the new spelling of `name`, valid until the next call, or a span with NULL data to keep
 * the name. It is called once for each name, in the order of their ids. */
typedef struct pk_span pk_speller(const struct pk_name *name, void *arg);
/* Respells every name wherever it is used, and merges the keys that now meet. Of the step, `lossy`
 * and `listener` count. `changed`, which may be NULL, receives the number of names respelled. */
pk_error *pk_profile_rename(pk_profile *profile, pk_speller *spell, void *arg,
                            const struct pk_merge_step *step, size_t *changed);

#endif
