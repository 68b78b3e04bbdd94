/* What the old program did at each condition and value site, found by the expression there.
 * Inlining and refactoring move code between functions, so new code often has a precedent
 * elsewhere. */
#ifndef PK_CONVERT_REBASE_FUNCTION_PRECEDENTS_H
#define PK_CONVERT_REBASE_FUNCTION_PRECEDENTS_H

#include "convert/rebase/function/cfg.h"
#include "support/map.h"

struct pk_precedent {
    uint64_t key;
    double taken, total;        /* over all the places that have this expression */
    float least, most;          /* of their shares */
    const struct pk_site *site; /* of a value site: the hottest, whose block ran `total` times */
};

/* Starts zeroed, and borrows the records. */
typedef PK_MAP(struct pk_precedent) pk_precedents;

pk_error *pk_precedents_add(pk_precedents *precedents, const struct pk_cfg *cfg,
                            const struct pk_record_data *record);

/* The share of runs in which the arc of this label was taken; negative if there is no precedent. */
double pk_precedent_share(const pk_precedents *precedents, struct pk_expression condition,
                          uint32_t label);
/* How often this very condition was evaluated; 0 if it never was. */
double pk_precedent_runs(const pk_precedents *precedents, struct pk_expression condition);
/* NULL if there is none. */
const struct pk_precedent *pk_precedent_site(const pk_precedents *precedents,
                                             struct pk_expression value, unsigned kind);

/* The label of the outcome that a select's counter counts. */
static inline uint32_t pk_select_label(const struct pk_graph_site *select) {
    return select->value.shallow & 1 ? PK_LABEL_FAILS : PK_LABEL_HOLDS;
}

#endif
