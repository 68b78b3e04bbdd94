/* Percentages, for people and for scripts. */
#include "validate/output/output.h"

void pk_put_percent(struct pk_sink *out, double percent) {
    unsigned tenths = (unsigned)(percent * 10 + 0.5);
    if (percent > 0 && !tenths)
        pk_put_text(out, "<0.1%");
    else if (percent < 100 - 1e-9 && tenths == 1000)
        pk_put_text(out, "99.9%");
    else if (tenths % 1000 == 0)
        pk_put_format(out, "%u%%", tenths / 10);
    else
        pk_put_format(out, "%u.%u%%", tenths / 10, tenths % 10);
}

void pk_doc_percent(struct pk_doc *doc, const char *key, double percent) {
    unsigned thousandths = (unsigned)(percent * 1000 + 0.5);
    pk_doc_value(doc, key);
    pk_put_format(doc->out, "%u.%03u", thousandths / 1000, thousandths % 1000);
}
