/* Two profiles side by side. Functions meet as model/names/pairing.h says, and weights are compared
 * as shares of their own profile, so a longer run of the same work changes nothing. */
#ifndef PK_REPORT_COMPARISON_H
#define PK_REPORT_COMPARISON_H

#include "report/ranking.h"
#include "report/table.h"

enum pk_side { PK_BEFORE, PK_AFTER, PK_SIDES };

enum pk_change_kind {
    PK_HOTTER,
    PK_COLDER,
    PK_APPEARED,
    PK_VANISHED,
    PK_RESHAPED, /* its code changed */
    PK_SHIFTED,  /* more of its weight moved within it than in or out */
    PK_CHANGE_KINDS
};

struct pk_change {
    enum pk_change_kind kind;
    uint32_t functions[PK_SIDES]; /* in each ranking, or PK_NONE */
    double shares[PK_SIDES];
    double similarity; /* the similarity within the function; negative if it is not known */
    double weight;     /* the share that changed */
};

struct pk_change_group {
    size_t start, count; /* in `order` */
    double weight;
};

/* It points into itself, so it must not be moved or copied. */
struct pk_comparison {
    pk_profile *copies[PK_SIDES]; /* of those that had to be aligned; else NULL */
    struct pk_view views[PK_SIDES];
    struct pk_ranking rankings[PK_SIDES];
    bool by_items;     /* else only whole functions are compared */
    double similarity; /* the lower of the two stages', if there is a second */
    /* Context-sensitive counters beside ordinary ones are a second stage, compared apart. */
    enum { PK_ONE_STAGE, PK_TWO_STAGES, PK_SECOND_STAGE_LEFT_OUT } stages;
    double stage_similarities[2];
    PK_ARRAY(struct pk_change) changes;
    struct pk_keyed *order; /* each `value` is a change: by kind, then heaviest first */
    struct pk_change_group groups[PK_CHANGE_KINDS];
};

/* Release it even after a failure. */
pk_error *pk_compare(const pk_profile *before, const pk_profile *after, bool heap,
                     struct pk_comparison *comparison);
void pk_comparison_release(struct pk_comparison *comparison);

/* With at most `top` rows for each kind of change; 0 is the style's default. */
pk_error *pk_print_comparison(struct pk_printer *printer, const struct pk_comparison *comparison,
                              uint64_t top);

#endif
