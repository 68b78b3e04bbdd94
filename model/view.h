/* Every kind of profile in one shape: records, each an outline of items. Weights, rankings,
 * details, comparisons and the page are written once over this, and each kind supplies a row. */
#ifndef PK_MODEL_VIEW_H
#define PK_MODEL_VIEW_H

#include "model/amount.h"
#include "model/profile.h"

/* A function under one hash, or in one calling context. */
struct pk_view_record {
    pk_name_id name;
    bool has_hash;
    bool repeats; /* other records hold the same executions, so it adds to no total */
    uint64_t hash;
    uint64_t shape; /* differs if its items mean something else; 0 if nothing says so */
    struct pk_amount total, entry, max;
    const char *note; /* may be NULL */
};

enum pk_place_style {
    PK_PLACE_NONE,
    PK_PLACE_NUMBER, /* first */
    PK_PLACE_LINE,   /* first.second, without a second of 0 */
    PK_PLACE_COLUMN, /* first:second */
    PK_PLACE_EDGE,   /* first->second */
};

struct pk_item_place {
    enum pk_place_style style;
    uint64_t first, second;
};

/* An item belongs to the nearest one before it that has a smaller depth. What it points to lives as
 * long as the profile. */
struct pk_item {
    const char *what; /* "counter", "inlinee" and so on */
    unsigned depth;
    struct pk_item_place place;
    bool counted;  /* part of the profile's weight, so that it is ranked and compared */
    bool is_frame; /* `name` is an inlinee or a caller */
    enum { PK_PART_OF_RECORD, PK_PART_OF_PARENT, PK_PART_OF_NOTHING } part_of;
    bool has_name;
    bool repeats; /* a target in inlined code whose executions another record holds too */
    struct pk_name name;
    bool has_target;   /* the kind knows the id of the name, which saves a look-up */
    pk_name_id target; /* PK_NONE if the profile lacks the name */
    pk_name_id
        frame; /* of a frame, its name; of a counted item or an inlined target, that of its code */
    uint64_t key; /* if it is counted, and the view has keys: the same in every profile */
    struct pk_amount count, allocations;
    const struct pk_block_place *code; /* may be NULL, like `file` and `note` */
    const char *file;
    uint32_t line;
    const char *note;
};

struct pk_item_walk {
    void (*visit)(const struct pk_item *item, void *arg);
    void *arg;
    bool counted_only;
    /* If not NULL, the walk may leave out what is neither within a frame of this name nor above
     * one. */
    const pk_name_id *focus;
    bool named_only; /* the walk may leave out the items without a name */
};

/* The code of one function in a record: the record's own, or an inlined copy. */
struct pk_copy {
    pk_name_id name;
    bool inlined;
    uint64_t own; /* its total without those of its inlinees */
    uint64_t max; /* of its own counts */
};

typedef void pk_copy_visit(const struct pk_copy *copy, void *arg);

enum { PK_MAX_FLAGS = 16, PK_MAX_TALLIES = 12 };

/* What only one kind can say about a profile: words for how it was made, and numbers. */
struct pk_description {
    const struct pk_summary *summary; /* given; empty if the view has no thresholds */
    const char *flags[PK_MAX_FLAGS];
    size_t flag_count;
    struct pk_tally {
        const char *key;   /* in JSON */
        const char *label; /* in text, which leaves out a count of 0 that has no remark */
        uint64_t count;
        const char *remark; /* may be NULL */
    } tallies[PK_MAX_TALLIES];
    size_t tally_count;
};

static inline void pk_describe_flag(struct pk_description *out, bool set, const char *flag) {
    if (set && out->flag_count < PK_MAX_FLAGS)
        out->flags[out->flag_count++] = flag;
}

static inline void pk_describe_count(struct pk_description *out, const char *key, const char *label,
                                     uint64_t count, const char *remark) {
    if (out->tally_count < PK_MAX_TALLIES)
        out->tallies[out->tally_count++] = (struct pk_tally){key, label, count, remark};
}

struct pk_view;
struct pk_call_tree;

struct pk_view_kind {
    const char *title;
    const char *items; /* what the counted items are called */
    size_t (*count)(const pk_profile *profile);
    /* Sets the view's fields from `unit` on. */
    pk_error *(*open)(struct pk_view *view);
    pk_name_id (*name)(const struct pk_view *view, size_t index);
    struct pk_view_record (*record)(const struct pk_view *view, size_t index);
    void (*each_item)(const struct pk_view *view, size_t index, const struct pk_item_walk *walk);
    pk_error *(*describe)(const struct pk_view *view, struct pk_description *out);
    /* For a kind whose records hold inlined code: adds each copy to its function's weight. */
    void (*weigh_copies)(const struct pk_view *view, size_t index, struct pk_weight *by_name);
    /* For the same kinds: visits the copies whose counts no other record holds, the record's own
     * code first. It gives what `record` gives, since that takes the same walk. */
    struct pk_view_record (*each_copy)(const struct pk_view *view, size_t index,
                                       pk_copy_visit *visit, void *arg);
    /* Optional. Whether a frame or target of the record is marked, by name id. It is far
     * quicker than a walk over the items. */
    bool (*mentions)(const struct pk_view *view, size_t index, const bool *marked);
    /* Optional, both. Only a kind with `build_call_tree` has items that are frames. */
    void (*put_context)(const struct pk_view *view, size_t index, struct pk_sink *out);
    pk_error *(*build_call_tree)(const struct pk_view *view, struct pk_call_tree *tree);
};

struct pk_view {
    const pk_profile *profile;
    unsigned part; /* the bit of the kind that it shows */
    const struct pk_view_kind *kind;
    uint64_t *keys; /* by name id, from model/names/pairing.h; the view frees them. May be NULL */

    size_t record_count;
    const char *unit;
    uint64_t basis;      /* items of two views can be compared if this is equal */
    bool has_thresholds; /* the profile's summary describes these items */

    bool only_cs;     /* counters: the context-sensitive records count, and not the others */
    bool relative;    /* blocks: no function says how often it ran */
    uint32_t *owners; /* heap: for each stack, the one function that is charged with it */
};

/* Of counters and heap data, `heap` takes the second. A failure leaves nothing to release. */
pk_error *pk_view_open(const pk_profile *profile, bool heap, struct pk_view *view);
void pk_view_release(struct pk_view *view);

static inline struct pk_name pk_view_name(const struct pk_view *view, pk_name_id name) {
    return pk_name_of(&view->profile->names, name);
}

static inline uint64_t pk_view_key(const struct pk_view *view, pk_name_id name) {
    return view->keys ? view->keys[name] : name;
}

static inline struct pk_item pk_frame_item(const struct pk_view *view, const char *what,
                                           unsigned depth, struct pk_item_place place,
                                           pk_name_id name) {
    return (struct pk_item){what,
                            depth,
                            place,
                            .is_frame = true,
                            .has_name = true,
                            .name = pk_view_name(view, name),
                            .frame = name};
}

static inline void pk_walk_to(const struct pk_item_walk *walk, const struct pk_item *item) {
    if (item->counted || !walk->counted_only)
        walk->visit(item, walk->arg);
}

#endif
