#include "formats/doc/emitter.h"

#include "support/text/yaml_text.h"

#include <stdio.h>

/* A long list goes on in the next line, which keeps a change small in a diff. */
enum { ITEMS_A_LINE = 10 };

static void new_line(struct pk_doc *doc, size_t depth) {
    pk_put_char(doc->out, '\n');
    if (!doc->compact)
        pk_put_repeated(doc->out, ' ', 2 * (doc->json ? depth : depth - 1));
    doc->items_in_line = 0;
}

/* Writes all that precedes a value, short of the last blank. */
static void start_item(struct pk_doc *doc, const char *key) {
    struct pk_sink *out = doc->out;
    if (!doc->empty && (doc->json || doc->inline_from))
        pk_put_char(out, ',');
    bool wraps = !key && doc->inline_from == doc->depth && doc->items_in_line == ITEMS_A_LINE;
    if (wraps || (!doc->inline_from && !doc->after_dash))
        new_line(doc, doc->depth);
    else if (!doc->empty || doc->after_dash)
        pk_put_char(out, ' ');
    doc->items_in_line += doc->inline_from == doc->depth;
    doc->empty = doc->after_dash = false;
    if (key && doc->json) {
        pk_put_char(out, '"');
        pk_put_text(out, key);
        pk_put_text(out, "\":");
    } else if (key) {
        pk_put_text(out, key);
        pk_put_char(out, ':');
    } else if (!doc->json && !doc->inline_from) {
        pk_put_char(out, '-');
    }
}

void pk_doc_value(struct pk_doc *doc, const char *key) {
    if (doc->compact) {
        pk_doc_compact_value(doc, key);
        return;
    }
    start_item(doc, key);
    if (key || (!doc->json && !doc->inline_from))
        pk_put_char(doc->out, ' ');
}

static void open_collection(struct pk_doc *doc, const char *key, enum pk_doc_style style,
                            char bracket) {
    if (doc->json || doc->inline_from || style == PK_DOC_INLINE) {
        pk_doc_value(doc, key);
        pk_put_char(doc->out, bracket);
    } else {
        start_item(doc, key);
        doc->after_dash = !key;
    }
    doc->depth++;
    doc->empty = true;
    if (!doc->inline_from && style == PK_DOC_INLINE)
        doc->inline_from = doc->depth;
}

static void close_collection(struct pk_doc *doc, const char *brackets) {
    if (doc->json && !doc->inline_from && !doc->empty)
        new_line(doc, doc->depth - 1);
    if (doc->json || doc->inline_from)
        pk_put_char(doc->out, brackets[1]);
    else if (doc->empty)
        pk_put_bytes(doc->out, (char[]){' ', brackets[0], brackets[1]}, 3);
    if (doc->inline_from == doc->depth)
        doc->inline_from = 0;
    doc->depth--;
    doc->empty = doc->after_dash = false;
}

struct pk_doc pk_doc_start(struct pk_sink *out, bool json) {
    pk_put_text(out, json ? "{" : "---");
    return (struct pk_doc){.out = out, .json = json, .empty = true, .depth = 1};
}

void pk_doc_finish(struct pk_doc *doc) {
    pk_doc_end_map(doc);
    pk_put_char(doc->out, '\n');
}

void pk_doc_map(struct pk_doc *doc, const char *key, enum pk_doc_style style) {
    open_collection(doc, key, style, '{');
}

void pk_doc_end_map(struct pk_doc *doc) {
    close_collection(doc, "{}");
}

void pk_doc_list(struct pk_doc *doc, const char *key, enum pk_doc_style style) {
    open_collection(doc, key, style, '[');
}

void pk_doc_end_list(struct pk_doc *doc) {
    close_collection(doc, "[]");
}

void pk_doc_literal(struct pk_doc *doc, const char *key, const char *literal) {
    pk_doc_value(doc, key);
    pk_put_text(doc->out, literal);
}

void pk_doc_number(struct pk_doc *doc, const char *key, uint64_t value) {
    pk_doc_value(doc, key);
    pk_put_decimal(doc->out, value);
}

void pk_doc_fraction(struct pk_doc *doc, const char *key, double value) {
    char text[40] = "";
    bool is_whole = value >= 0 && value < 0x1p53 && value == (double)(uint64_t)value;
    if (!is_whole)
        snprintf(text, sizeof text, "%.15g", value);
    pk_doc_value(doc, key);
    pk_put_real(doc->out, value, is_whole || strtod(text, NULL) == value ? 15 : 17);
}

void pk_doc_hex(struct pk_doc *doc, const char *key, uint64_t value) {
    pk_doc_value(doc, key);
    pk_put_bytes(doc->out, "\"", doc->json);
    pk_put_hex(doc->out, value);
    pk_put_bytes(doc->out, "\"", doc->json);
}

void pk_doc_bytes(struct pk_doc *doc, const char *key, struct pk_span bytes) {
    static const char digits[] = "0123456789abcdef";
    pk_doc_value(doc, key);
    pk_put_char(doc->out, '"');
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        pk_put_bytes(doc->out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
    pk_put_char(doc->out, '"');
}

static int is_within(uint8_t byte, uint8_t first, uint8_t last) {
    return (uint8_t)(byte - first) <= (uint8_t)(last - first);
}

/* Every version of YAML takes it for text, also inside brackets. */
static bool is_plain(struct pk_span text) {
    static const char *const keywords[] = {"y",   "n",    "no",   "on",   "yes",
                                           "off", "true", "null", "false"};
    if (!text.size || (text.data[0] < 'A' && text.data[0] != '$'))
        return false;
    for (size_t i = 0; text.size <= 5 && i < PK_COUNT_OF(keywords); i++)
        if (strlen(keywords[i]) == text.size && !strncasecmp(keywords[i], text.data, text.size))
            return false;
    uint8_t plain = 1; /* without branches, so that the loop is vectorized */
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        plain &= (uint8_t)(is_within(byte | 0x20, 'a', 'z') | is_within(byte, '-', '9') |
                           (byte == '_') | (byte == '$') | (byte == ';'));
    }
    return plain;
}

void pk_doc_text(struct pk_doc *doc, const char *key, struct pk_span text) {
    if (doc->json) {
        pk_doc_value(doc, key);
        pk_put_char(doc->out, '"');
        pk_put_escaped(doc->out, text, doc->in_page ? PK_STYLE_PAGE : PK_STYLE_JSON);
        pk_put_char(doc->out, '"');
    } else if (is_plain(text)) {
        pk_doc_value(doc, key);
        pk_put_span(doc->out, text);
    } else if (pk_yaml_can_quote(text)) {
        pk_doc_value(doc, key);
        pk_yaml_put_quoted(doc->out, text);
    } else {
        pk_doc_map(doc, key, PK_DOC_INLINE);
        pk_doc_bytes(doc, "bytes", text);
        pk_doc_end_map(doc);
    }
}

static void put_bare_guid(struct pk_doc *doc, const char *key, uint64_t guid) {
    pk_doc_map(doc, key, PK_DOC_INLINE);
    pk_doc_hex(doc, "guid", guid);
    pk_doc_end_map(doc);
}

void pk_doc_name(struct pk_doc *doc, const char *key, const struct pk_names *names, pk_name_id id) {
    if (pk_name_text(names, id).data)
        pk_doc_text(doc, key, pk_name_text(names, id));
    else
        put_bare_guid(doc, key, pk_name_guid(names, id));
}

void pk_doc_guid(struct pk_doc *doc, const char *key, const struct pk_names *names, uint64_t guid) {
    pk_name_id id = pk_names_find_guid(names, guid);
    if (id == PK_NONE)
        put_bare_guid(doc, key, guid);
    else
        pk_doc_name(doc, key, names, id);
}

void pk_doc_flags(struct pk_doc *doc, const char *key, const char *const *words, uint32_t flags) {
    if (!flags)
        return;
    pk_doc_list(doc, key, PK_DOC_INLINE);
    for (unsigned bit = 0; words[bit]; bit++)
        if (words[bit][0] && (flags >> bit & 1)) {
            pk_doc_word(doc, NULL, words[bit]);
            flags &= ~(UINT32_C(1) << bit);
        }
    pk_doc_number_unless(doc, NULL, flags, 0);
    pk_doc_end_list(doc);
}
