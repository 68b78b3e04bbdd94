/* Writing scalars that every YAML and JSON reader takes for the same text. */
#ifndef PK_SUPPORT_TEXT_YAML_TEXT_H
#define PK_SUPPORT_TEXT_YAML_TEXT_H

#include "support/io/sink.h"

static inline bool pk_is_letter_or_digit(char byte) {
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Whether the text is UTF-8 that is printable, apart from ASCII's control characters. */
bool pk_yaml_can_quote(struct pk_span text);
/* In double quotes. A byte that cannot be quoted comes out as the character of the same number. */
void pk_yaml_put_quoted(struct pk_sink *out, struct pk_span text);
/* Writes a scalar with exactly the quoting that LLVM gives it. */
void pk_yaml_put_scalar(struct pk_sink *out, struct pk_span text);

#endif
