/* Text input as people save it. A UTF-8 byte order mark, CRLF, trailing blanks and a missing final
 * newline make no difference. Text is bytes: nothing is decoded. */
#ifndef PK_SUPPORT_TEXT_LINES_H
#define PK_SUPPORT_TEXT_LINES_H

#include "support/error.h"

struct pk_lines {
    struct pk_span rest;
    uint64_t number; /* of the line last returned, from 1 */
};

static inline bool pk_has_bom(struct pk_span text) {
    return pk_span_starts_with(text, "\xef\xbb\xbf");
}

static inline struct pk_lines pk_lines_over(struct pk_span text) {
    return (struct pk_lines){.rest = pk_has_bom(text) ? pk_span_from(text, 3) : text};
}

static inline bool pk_is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline bool pk_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline struct pk_span pk_trim_end(struct pk_span text) {
    while (text.size && pk_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline struct pk_span pk_trim(struct pk_span text) {
    while (text.size && pk_is_blank(text.data[0]))
        text = pk_span_from(text, 1);
    return pk_trim_end(text);
}

/* Takes what precedes the next `separator`, or all that is left, off the front of `*rest`. */
static inline struct pk_span pk_split(struct pk_span *rest, char separator) {
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    struct pk_span piece = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = pk_span_from(*rest, piece.size + (found != NULL));
    return piece;
}

/* Whether `word` is one of those in `list`, which blanks separate. */
static inline bool pk_is_among(struct pk_span word, const char *list) {
    for (struct pk_span rest = pk_span_of(list); rest.size;)
        if (pk_span_equal(word, pk_split(&rest, ' ')))
            return true;
    return false;
}

/* The next line, without trailing blanks; false at the end. */
static inline bool pk_lines_next(struct pk_lines *lines, struct pk_span *line) {
    if (!lines->rest.size)
        return false;
    *line = pk_trim_end(pk_split(&lines->rest, '\n'));
    lines->number++;
    return true;
}

/* The next line that is neither blank nor a `#` comment in the first column. */
static inline bool pk_lines_next_significant(struct pk_lines *lines, struct pk_span *line) {
    while (pk_lines_next(lines, line))
        if (line->size && line->data[0] != '#')
            return true;
    return false;
}

/* True if all of `text` is one unsigned decimal number that fits. */
static inline bool pk_parse_decimal(struct pk_span text, uint64_t *out) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!pk_is_digit(text.data[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (uint64_t)(text.data[i] - '0'), &value))
            return false;
    }
    *out = value;
    return text.size > 0;
}

/* Takes an unsigned number whose prefix (0x, 0b, 0o or 0) gives its base, as LLVM does. */
bool pk_parse_prefixed(struct pk_span text, uint64_t *out);

#endif
