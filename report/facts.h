/* What a profile is, in a few labelled lines. */
#ifndef PK_REPORT_FACTS_H
#define PK_REPORT_FACTS_H

#include "report/ranking.h"
#include "report/table.h"

enum { PK_MAX_FACTS = 12 + PK_MAX_TALLIES };

struct pk_fact {
    const char *key;   /* in JSON */
    const char *label; /* in text; NULL leaves it out */
    struct pk_cell value;
    const char *remark; /* follows the value in text; may be NULL */
};

/* It points into itself, so it must not be moved or copied. */
struct pk_facts {
    const struct pk_view *view;
    struct pk_summary summary;              /* empty if the view has no thresholds */
    uint64_t hot_threshold, cold_threshold; /* if the summary has a total */
    struct pk_fact items[PK_MAX_FACTS];
    size_t count;
    struct pk_description description;
    char readers[256], ran[64], hot[96], cold[96];
};

pk_error *pk_facts_gather(const struct pk_ranking *ranking, struct pk_facts *facts);
/* Does pk_ranking_make and pk_facts_gather side by side. */
pk_error *pk_rank_with_facts(const struct pk_view *view, struct pk_ranking *ranking,
                             struct pk_facts *facts);
/* "hot", "cold" or "neither hot nor cold", by its largest count; NULL if that cannot be said. */
const char *pk_hotness(const struct pk_facts *facts, const struct pk_ranked *function);
/* Lines of text, or a JSON object. */
void pk_print_facts(struct pk_printer *printer, const char *key, const struct pk_facts *facts);
/* "app.profdata: instrumentation profile (indexed, version 12)" */
void pk_put_title(struct pk_sink *out, const struct pk_view *view);

#endif
