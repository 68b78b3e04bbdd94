#include "support/text/escape.h"
#include <profkit/text.h>

static bool is_control(uint32_t point) {
    return point < 0xa0 || (point >= 0x2028 && point <= 0x202e) ||
           (point >= 0x2066 && point <= 0x2069) || point == 0xfeff;
}

size_t pk_printable_size(struct pk_span text) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t first = (uint8_t)text.data[0];
    if (first < 0x80)
        return first >= ' ' && first != 0x7f;
    size_t size = first >= 0xf8 ? 0 : first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 0;
    if (!size || size > text.size)
        return 0;
    uint32_t point = first & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)text.data[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | ((uint8_t)text.data[i] & 0x3f);
    }
    bool valid = point >= least[size] && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff) &&
                 (point & 0xfffe) != 0xfffe;
    return valid && !is_control(point) ? size : 0;
}

size_t pk_escape(const char *text, size_t length, char *out) {
    static const char digits[] = "0123456789abcdef";
    char *to = out;
    for (size_t at = 0; at < length;) {
        size_t size = pk_printable_size((struct pk_span){text + at, length - at});
        if (!size) {
            uint8_t byte = (uint8_t)text[at++];
            memcpy(to, (char[]){'\\', 'x', digits[byte >> 4], digits[byte & 15]}, 4);
            to += 4;
        }
        while (size--)
            *to++ = text[at++];
    }
    *to = '\0';
    return (size_t)(to - out);
}

/* Without an early exit, the compiler makes this a vector loop. */
bool pk_needs_no_escape(struct pk_span text) {
    uint8_t found = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        found |= (byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\');
    }
    return !found;
}

/* Writes the character that starts `rest`, and gives its size. */
static size_t put_special(struct pk_sink *out, struct pk_span rest, enum pk_style style) {
    bool json = style == PK_STYLE_JSON || style == PK_STYLE_PAGE;
    char byte = rest.data[0];
    size_t size = pk_printable_size(rest);
    /* In JSON every \x is an escape, so that two names never come out the same. */
    if (!size || (json && pk_span_starts_with(rest, "\\x"))) {
        pk_put_format(out, "%s\\x%02x", json ? "\\" : "", (unsigned)(uint8_t)byte);
        return 1;
    }
    /* `</` would end a script element, and `<!` would change where it ends. */
    if (style == PK_STYLE_PAGE &&
        (pk_span_starts_with(rest, "</") || pk_span_starts_with(rest, "<!"))) {
        pk_put_text(out, "\\u003c");
        return 1;
    }
    if (json && (byte == '"' || byte == '\\'))
        pk_put_char(out, '\\');
    if (style == PK_STYLE_CSV && byte == '"')
        pk_put_char(out, '"');
    pk_put_bytes(out, rest.data, size);
    return size;
}

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

void pk_put_escaped(struct pk_sink *out, struct pk_span text, enum pk_style style) {
    bool may_close_script =
        style == PK_STYLE_PAGE && text.size &&
        (memchr(text.data, '/', text.size) || memchr(text.data, '!', text.size));
    size_t size = !may_close_script && pk_needs_no_escape(text) ? text.size : 0;
    for (; text.size; text = pk_span_from(text, size), size = 0) {
        while (size < text.size && is_plain(text.data[size]))
            size++;
        pk_put_bytes(out, text.data, size);
        if (size < text.size)
            size += put_special(out, pk_span_from(text, size), style);
    }
}
