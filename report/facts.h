/* What a profile is, in a few labelled lines. */
#ifndef PK_REPORT_FACTS_H
#define PK_REPORT_FACTS_H

#include "report/ranking.h"
#include "report/table.h"

enum { PK_MAX_FACTS = 24, PK_MAX_FLAGS = 16 };

struct pk_fact {
    const char *key;   /* in JSON */
    const char *label; /* in text; NULL leaves it out */
    struct pk_cell value;
    const char *remark; /* follows the value in text; may be NULL */
};

/* It points into itself, so it stays where it was gathered. */
struct pk_facts {
    const struct pk_view *view;
    struct pk_summary summary; /* empty if the view has no thresholds */
    struct pk_fact items[PK_MAX_FACTS];
    size_t count;
    const char *flags[PK_MAX_FLAGS];
    size_t flag_count;
    char readers[256], ran[64], hot[96], cold[96];
};

pk_error *pk_facts_gather(const struct pk_ranking *ranking, struct pk_facts *facts);
/* Lines of text, or a JSON object. */
void pk_print_facts(struct pk_printer *printer, const struct pk_facts *facts);
/* "app.profdata: instrumentation profile (indexed, version 12)" */
void pk_put_title(struct pk_sink *out, const struct pk_view *view);

/* For the kinds' `describe`. Text leaves out a count of 0. */
void pk_facts_add(struct pk_facts *facts, struct pk_fact fact);
void pk_facts_count(struct pk_facts *facts, const char *key, const char *label, uint64_t count);
void pk_facts_flag(struct pk_facts *facts, bool set, const char *flag);

/* Which compilers read the file as it is, in words. */
void pk_describe_readers(const pk_profile *profile, char *text, size_t size);

#endif
