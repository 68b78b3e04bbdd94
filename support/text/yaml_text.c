#include "support/text/yaml_text.h"

#include "support/text/escape.h"
#include "support/text/lines.h"

static bool skip_digits(struct pk_span *text) {
    size_t before = text->size;
    while (text->size && pk_is_digit(text->data[0]))
        *text = pk_span_from(*text, 1);
    return text->size < before;
}

static bool skip_one_of(struct pk_span *text, const char *bytes) {
    bool found = text->size && text->data[0] && strchr(bytes, text->data[0]);
    *text = pk_span_from(*text, found);
    return found;
}

/* Whether YAML would read the unquoted text as null, a truth value or a number. */
static bool is_keyword_or_number(struct pk_span text) {
    uint64_t value;
    if (pk_is_among(
            text,
            "null Null NULL ~ true True TRUE false False FALSE .nan .NaN .NAN .inf .Inf .INF") ||
        pk_parse_prefixed(text, &value))
        return true;
    skip_one_of(&text, "+-");
    bool digits = skip_digits(&text);
    digits |= skip_one_of(&text, ".") && skip_digits(&text);
    if (digits && skip_one_of(&text, "eE")) {
        skip_one_of(&text, "+-");
        digits = skip_digits(&text);
    }
    return digits && !text.size;
}

bool pk_yaml_can_quote(struct pk_span text) {
    while (text.size) {
        size_t size = (unsigned char)text.data[0] < 0x80 ? 1 : pk_printable_size(text);
        if (!size)
            return false;
        text = pk_span_from(text, size);
    }
    return true;
}

void pk_yaml_put_quoted(struct pk_sink *out, struct pk_span text) {
    pk_put_char(out, '"');
    size_t written = 0;
    for (size_t at = pk_needs_no_escape(text) ? text.size : 0; at < text.size;) {
        char byte = text.data[at];
        size_t size = byte >= ' ' && byte <= '~' ? byte != '"' && byte != '\\'
                                                 : pk_printable_size(pk_span_from(text, at));
        if (size) {
            at += size;
            continue;
        }
        pk_put_bytes(out, text.data + written, at - written);
        written = ++at;
        if (byte == '"' || byte == '\\')
            pk_put_bytes(out, (char[]){'\\', byte}, 2);
        else
            pk_put_format(out, "\\u%04x", (unsigned char)byte);
    }
    pk_put_span(out, pk_span_from(text, written));
    pk_put_char(out, '"');
}

void pk_yaml_put_scalar(struct pk_sink *out, struct pk_span text) {
    bool plain = text.size && !is_keyword_or_number(text) && !strchr("-, ", text.data[0]) &&
                 text.data[text.size - 1] != ' ';
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' || byte > '~') {
            pk_yaml_put_quoted(out, text);
            return;
        }
        plain &= pk_is_letter_or_digit(text.data[i]) || strchr("_-^., ", byte);
    }
    pk_put_text(out, plain ? "" : "'");
    for (size_t i = 0; i < text.size; i++)
        pk_put_repeated(out, text.data[i], text.data[i] == '\'' ? 2 : 1);
    pk_put_text(out, plain ? "" : "'");
}
