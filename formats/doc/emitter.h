/* The writer of all our JSON. It writes YAML too, so that a profile's schema is described once.
 * Every value comes with its key, or with NULL inside a list. Keys need no quoting. */
#ifndef PK_FORMATS_DOC_EMITTER_H
#define PK_FORMATS_DOC_EMITTER_H

#include "model/names/names.h"
#include "support/text/escape.h"

struct pk_doc {
    struct pk_sink *out;
    bool json;
    bool compact;    /* JSON without blanks, for long tables */
    bool in_page;    /* JSON inside a <script> element */
    bool empty;      /* the innermost collection has no item yet */
    bool after_dash; /* and it starts on the line of a YAML list item */
    size_t depth;
    size_t inline_from; /* the depth of the outermost open PK_DOC_INLINE collection, or 0 */
    size_t items_in_line;
};

/* One item on each line, or all on one line. Whatever is inside an inline collection is inline. */
enum pk_doc_style { PK_DOC_LINES, PK_DOC_INLINE };

/* These two enclose the outermost map. */
struct pk_doc pk_doc_start(struct pk_sink *out, bool json);
void pk_doc_finish(struct pk_doc *doc);

void pk_doc_map(struct pk_doc *doc, const char *key, enum pk_doc_style style);
void pk_doc_end_map(struct pk_doc *doc);
void pk_doc_list(struct pk_doc *doc, const char *key, enum pk_doc_style style);
void pk_doc_end_list(struct pk_doc *doc);

/* Starts a value, which the caller then writes to `out`. */
void pk_doc_value(struct pk_doc *doc, const char *key);
/* `literal` is true, false or null. */
void pk_doc_literal(struct pk_doc *doc, const char *key, const char *literal);
void pk_doc_number(struct pk_doc *doc, const char *key, uint64_t value);
void pk_doc_fraction(struct pk_doc *doc, const char *key, double value);
/* A string in JSON, whose readers round large numbers. */
void pk_doc_hex(struct pk_doc *doc, const char *key, uint64_t value);
/* A string of two hexadecimal digits for each byte. */
void pk_doc_bytes(struct pk_doc *doc, const char *key, struct pk_span bytes);
/* JSON spells it as support/text/escape.h says. In YAML, what is not UTF-8 is a map with the key
 * `bytes`. */
void pk_doc_text(struct pk_doc *doc, const char *key, struct pk_span text);
/* Its text, or if that is not known a map with the key `guid`. */
void pk_doc_name(struct pk_doc *doc, const char *key, const struct pk_names *names, pk_name_id id);
void pk_doc_guid(struct pk_doc *doc, const char *key, const struct pk_names *names, uint64_t guid);
/* A list of `words`, which are by bit and end with NULL; nothing if no bit is set. Bits without a
 * word follow as one number. */
void pk_doc_flags(struct pk_doc *doc, const char *key, const char *const *words, uint32_t flags);

/* pk_doc_value for a compact document. It is inline, since a table calls it for every cell. */
static inline void pk_doc_compact_value(struct pk_doc *doc, const char *key) {
    struct pk_sink *out = doc->out;
    if (!doc->empty)
        pk_put_char(out, ',');
    if (!doc->inline_from)
        pk_put_char(out, '\n');
    doc->empty = false;
    if (key) {
        pk_put_char(out, '"');
        pk_put_text(out, key);
        pk_put_text(out, "\":");
    }
}

static inline void pk_doc_bool(struct pk_doc *doc, const char *key, bool value) {
    pk_doc_literal(doc, key, value ? "true" : "false");
}

static inline void pk_doc_word(struct pk_doc *doc, const char *key, const char *word) {
    pk_doc_text(doc, key, pk_span_of(word));
}

static inline void pk_doc_number_unless(struct pk_doc *doc, const char *key, uint64_t value,
                                        uint64_t left_out) {
    if (value != left_out)
        pk_doc_number(doc, key, value);
}

/* Runs the statement that follows for each `index` below `count`, inside a list. Without items
 * there is no list. */
#define PK_DOC_EACH(doc, key, style, index, count)                                                 \
    for (size_t index = 0; pk_doc_step(doc, key, style, index, count); (index)++)

static inline bool pk_doc_step(struct pk_doc *doc, const char *key, enum pk_doc_style style,
                               size_t index, size_t count) {
    if (count && index == 0)
        pk_doc_list(doc, key, style);
    if (count && index == count)
        pk_doc_end_list(doc);
    return index < count;
}

#endif
