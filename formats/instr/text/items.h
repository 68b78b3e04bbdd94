/* A text profile as a series of items: its lines that are neither blank nor comments. */
#ifndef PK_FORMATS_INSTR_TEXT_ITEMS_H
#define PK_FORMATS_INSTR_TEXT_ITEMS_H

#include "formats/instr/text/syntax.h"

struct pk_text_items {
    struct pk_lines lines;
    struct pk_span line;  /* the current item; its data is NULL at the end */
    struct pk_span guids; /* of the PK_TEXT_GUIDS comment before it */
    bool indented;
};

static inline void pk_text_advance(struct pk_text_items *in) {
    in->guids.size = 0;
    for (struct pk_span line; pk_lines_next(&in->lines, &line);) {
        in->indented = line.size && pk_is_blank(line.data[0]);
        if (PK_UNLIKELY(in->indented))
            line = pk_trim(line);
        if (line.size && line.data[0] != '#') {
            in->line = line;
            return;
        }
        if (pk_span_starts_with(line, PK_TEXT_GUIDS))
            in->guids = pk_trim(pk_span_from(line, strlen(PK_TEXT_GUIDS)));
    }
    in->line = (struct pk_span){0};
}

/* NULL if the line is not a header. */
const struct pk_text_header *pk_text_header_of(struct pk_span line);
/* The error for a current item that is not `what`, or is missing. */
PK_MAKES_ERROR pk_error *pk_text_bad_item(const struct pk_text_items *in, const char *what,
                                          const char *fault);

static inline pk_error *pk_text_take_decimal(struct pk_text_items *in, const char *what,
                                             uint64_t *value) {
    if (PK_UNLIKELY(!pk_parse_decimal(in->line, value)))
        return pk_text_bad_item(in, what, "is not a valid integer");
    pk_text_advance(in);
    return NULL;
}

pk_error *pk_text_take_prefixed(struct pk_text_items *in, const char *what, uint64_t *value);

static inline bool pk_text_is_unnamed(struct pk_span target) {
    return !target.size || pk_span_is(target, PK_TEXT_UNKNOWN_TARGET);
}

/* The GUID of an unnamed call target or trace entry: the next in the comment, or else 0. */
pk_error *pk_text_take_guid(struct pk_text_items *in, uint64_t *guid);

#endif
