/* One value of a report, and how each output spells it. Text from a profile is escaped, so that no
 * terminal, spreadsheet or browser interprets it. */
#ifndef PK_REPORT_CELL_H
#define PK_REPORT_CELL_H

#include "model/amount.h"
#include "support/text/escape.h"

struct pk_cell {
    enum {
        PK_AS_NONE,
        PK_AS_WHOLE,
        PK_AS_FRACTION,
        PK_AS_SHARE,  /* out of 1; text has a percentage */
        PK_AS_CHANGE, /* likewise, with a sign */
        PK_AS_HEX,    /* a string in JSON, since readers round numbers to 53 bits */
        PK_AS_TRUTH,  /* text has "yes" or nothing */
        PK_AS_TEXT,
        PK_AS_MANGLED, /* text to demangle */
    } type;
    uint64_t whole;
    double value;
    struct pk_span text;
};

static inline struct pk_cell pk_cell_none(void) {
    return (struct pk_cell){PK_AS_NONE};
}

static inline struct pk_cell pk_cell_whole(uint64_t whole) {
    return (struct pk_cell){PK_AS_WHOLE, whole};
}

static inline struct pk_cell pk_cell_truth(bool truth) {
    return (struct pk_cell){PK_AS_TRUTH, truth};
}

/* Line 0 is no line. */
static inline struct pk_cell pk_cell_line(uint32_t line) {
    return line ? pk_cell_whole(line) : pk_cell_none();
}

static inline struct pk_cell pk_cell_hex(uint64_t whole) {
    return (struct pk_cell){PK_AS_HEX, whole};
}

static inline struct pk_cell pk_cell_amount(struct pk_amount amount) {
    if (amount.form == PK_AMOUNT_FRACTION)
        return (struct pk_cell){PK_AS_FRACTION, .value = amount.value};
    return amount.form ? pk_cell_whole(amount.whole) : pk_cell_none();
}

/* Empty if there is no total to take a share of. */
static inline struct pk_cell pk_cell_share(double part, double total) {
    return total > 0 ? (struct pk_cell){PK_AS_SHARE, .value = part / total} : pk_cell_none();
}

static inline struct pk_cell pk_cell_span(struct pk_span text) {
    return text.size ? (struct pk_cell){PK_AS_TEXT, .text = text} : pk_cell_none();
}

/* `text` may be NULL. */
static inline struct pk_cell pk_cell_text(const char *text) {
    return text ? pk_cell_span(pk_span_of(text)) : pk_cell_none();
}

/* A name that has no text is its GUID. */
static inline struct pk_cell pk_cell_name(struct pk_name name) {
    return name.text ? (struct pk_cell){PK_AS_TEXT, .text = {name.text, name.length}}
                     : pk_cell_hex(name.guid);
}

static inline struct pk_cell pk_cell_readable(struct pk_name name) {
    return name.text ? (struct pk_cell){PK_AS_MANGLED, .text = {name.text, name.length}}
                     : pk_cell_hex(name.guid);
}

void pk_put_cell(struct pk_sink *out, struct pk_cell cell, enum pk_style style);

#endif
