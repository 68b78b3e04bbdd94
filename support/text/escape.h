/* Names are bytes from an input. Every report spells them alike: a control character or a byte
 * that is not UTF-8 becomes \xNN, so that a terminal, a spreadsheet or a browser obeys nothing. */
#ifndef PK_SUPPORT_TEXT_ESCAPE_H
#define PK_SUPPORT_TEXT_ESCAPE_H

#include "support/io/sink.h"
#include <profkit/report.h>

/* The size of the printable UTF-8 character that starts `text`; 0 for a control character (those
 * that reorder text included) or a byte that is not UTF-8. */
size_t pk_printable_size(struct pk_span text);

/* It is printable ASCII, without a double quote or a backslash. */
bool pk_needs_no_escape(struct pk_span text);

/* What surrounds the text. The caller writes the quotes. */
enum pk_style {
    PK_STYLE_TEXT = PK_SHOW_TEXT,
    PK_STYLE_JSON = PK_SHOW_JSON,
    PK_STYLE_CSV = PK_SHOW_CSV,
    PK_STYLE_PAGE, /* JSON inside a <script> element */
};

void pk_put_escaped(struct pk_sink *out, struct pk_span text, enum pk_style style);

#endif
