/* The functions of a view. Records of one name, or of one key if it has keys, make one function.
 * So do the inlined copies of a function that has no record. Functions rank by their own code. */
#ifndef PK_REPORT_RANKING_H
#define PK_REPORT_RANKING_H

#include "model/view.h"

struct pk_ranked {
    pk_name_id name; /* of its heaviest record */
    uint32_t record; /* the first of a chain, through `next_record`; or PK_NONE */
    uint32_t record_count;
    uint64_t key;
    double heaviest;
    uint64_t least_shape, greatest_shape; /* of its records; 0 if none has a shape */
    struct pk_amount total, entry;        /* of its records, with their inlinees */
    struct pk_amount own;                 /* of its own code, wherever that was inlined */
    uint64_t inlined;                     /* the part of `own` that is in inlined copies */
    struct pk_amount max;                 /* in its records and its inlined copies */
};

struct pk_ranking {
    const struct pk_view *view;
    PK_ARRAY(struct pk_ranked) functions; /* in no promised order */
    struct pk_keyed *order;               /* each `value` is a function */
    uint32_t *function_of_name; /* by name id; PK_NONE if no record or copy has the name */
    uint32_t *next_record;
    struct pk_view_record *records; /* kept where inlined code makes them slow to work out */
    struct pk_id_index index;       /* by key */
    struct pk_amount total, own;    /* they differ only if a file's totals contradict each other */
    size_t recorded;                /* how many functions have a record */
    size_t ran;                     /* how many of those have any weight */
    bool has_inlinees;
    bool has_repeats; /* some record with counts was left out */
};

/* Release it even after a failure. */
pk_error *pk_ranking_make(const struct pk_view *view, struct pk_ranking *ranking);
/* Lets pk_ranking_at give the `count` heaviest functions. Equal ones go by name. */
pk_error *pk_ranking_sort(struct pk_ranking *ranking, size_t count);
/* In a view with keys: the function with this key, or PK_NONE. */
uint32_t pk_ranking_find(const struct pk_ranking *ranking, uint64_t key);
void pk_ranking_release(struct pk_ranking *ranking);

static inline struct pk_view_record pk_ranking_record(const struct pk_ranking *ranking,
                                                      size_t index) {
    return ranking->records ? ranking->records[index]
                            : ranking->view->kind->record(ranking->view, index);
}

static inline const struct pk_ranked *pk_ranking_at(const struct pk_ranking *ranking, size_t rank) {
    return &ranking->functions.items[ranking->order[rank].value];
}

#endif
