#include "report/cell.h"

#include "model/demangle.h"
#include "support/text/utf8.h"
#include "support/text/yaml_text.h"
#include <profkit/text.h>

#include <math.h>
#include <stdio.h>

static void put_grouped(struct pk_sink *out, uint64_t number) {
    char text[32], *end = text + sizeof text, *at = end;
    do {
        if ((end - at) % 4 == 3)
            *--at = ',';
        *--at = (char)('0' + number % 10);
    } while (number /= 10);
    pk_put_bytes(out, at, (size_t)(end - at));
}

static void put_real(struct pk_sink *out, double value, int digits) {
    if (value >= 0 && value < 0x1p53 && value == (double)(uint64_t)value) {
        pk_put_decimal(out, (uint64_t)value);
        return;
    }
    char text[48];
    int size = snprintf(text, sizeof text, "%.*g", digits, value);
    /* The program that links the library may have set a locale. */
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    pk_put_bytes(out, text, (size_t)size);
}

/* Only nothing is 0.00%, and only everything 100.00%. */
static void put_percentage(struct pk_sink *out, double share) {
    uint64_t hundredths = (uint64_t)llround(PK_MIN(share, 1e6) * 10000);
    if (!hundredths && share > 0) {
        pk_put_text(out, "<0.01%");
        return;
    }
    hundredths -= hundredths == 10000 && share < 1 - 1e-12;
    pk_put_decimal(out, hundredths / 100);
    char rest[] = {'.', (char)('0' + hundredths / 10 % 10), (char)('0' + hundredths % 10), '%'};
    pk_put_bytes(out, rest, sizeof rest);
}

static size_t put_special(struct pk_sink *out, struct pk_span rest, enum pk_style style) {
    char byte = rest.data[0];
    size_t size = pk_printable_size(rest);
    if (!size) {
        char escaped[PK_ESCAPED_SIZE(1)];
        pk_put_text(out, style == PK_STYLE_PAGE ? "\\" : "");
        pk_put_bytes(out, escaped, pk_escape(rest.data, 1, escaped));
        return 1;
    }
    /* `</` would end a script element, and `<!` would change where it ends. */
    if (style == PK_STYLE_PAGE && byte == '<' && rest.size > 1 &&
        (rest.data[1] == '/' || rest.data[1] == '!')) {
        pk_put_text(out, "\\u003c");
        return 1;
    }
    if (style == PK_STYLE_PAGE && (byte == '"' || byte == '\\'))
        pk_put_char(out, '\\');
    if (style == PK_STYLE_CSV && byte == '"')
        pk_put_char(out, '"');
    pk_put_bytes(out, rest.data, size);
    return size;
}

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

static void put_escaped(struct pk_sink *out, struct pk_span text, enum pk_style style) {
    while (text.size) {
        size_t size = 0;
        while (size < text.size && is_plain(text.data[size]))
            size++;
        pk_put_bytes(out, text.data, size);
        if (size < text.size)
            size += put_special(out, pk_span_from(text, size), style);
        text = pk_span_from(text, size);
    }
}

static bool starts_formula(struct pk_span text) {
    while (text.size && text.data[0] == ' ')
        text = pk_span_from(text, 1);
    return text.size && text.data[0] && strchr("=+-@", text.data[0]);
}

/* Where the list separator is a semicolon, a spreadsheet splits `file;=name` despite the quotes. */
static void put_csv_text(struct pk_sink *out, struct pk_span text) {
    while (text.size) {
        const char *semicolon = memchr(text.data, ';', text.size);
        size_t size = semicolon ? (size_t)(semicolon - text.data) + 1 : text.size;
        if (starts_formula(text))
            pk_put_char(out, '\'');
        put_escaped(out, (struct pk_span){text.data, size}, PK_STYLE_CSV);
        text = pk_span_from(text, size);
    }
}

/* Without an early exit, the compiler makes this a vector loop. */
static bool needs_json_escapes(struct pk_span text) {
    uint8_t found = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        found |= (byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\');
    }
    return found;
}

void pk_put_json_string(struct pk_sink *out, struct pk_span text) {
    if (needs_json_escapes(text)) {
        pk_yaml_put_quoted(out, text);
        return;
    }
    pk_put_char(out, '"');
    pk_put_span(out, text);
    pk_put_char(out, '"');
}

static void put_string(struct pk_sink *out, struct pk_span text, enum pk_style style) {
    if (style == PK_STYLE_JSON) {
        pk_put_json_string(out, text);
    } else if (style == PK_STYLE_TEXT) {
        put_escaped(out, text, style);
    } else {
        pk_put_char(out, '"');
        if (style == PK_STYLE_CSV)
            put_csv_text(out, text);
        else
            put_escaped(out, text, style);
        pk_put_char(out, '"');
    }
}

static void put_demangled(struct pk_sink *out, struct pk_span name, enum pk_style style) {
    struct pk_demangled buffer;
    put_string(out, pk_demangle(name, &buffer), style);
}

static void put_share(struct pk_sink *out, struct pk_cell cell, enum pk_style style) {
    if (style != PK_STYLE_TEXT) {
        put_real(out, cell.value, 9);
        return;
    }
    if (cell.type == PK_AS_CHANGE && cell.value != 0)
        pk_put_char(out, cell.value < 0 ? '-' : '+');
    put_percentage(out, fabs(cell.value));
}

void pk_put_cell(struct pk_sink *out, struct pk_cell cell, enum pk_style style) {
    bool json = style == PK_STYLE_JSON || style == PK_STYLE_PAGE;
    /* A browser would round a larger number. */
    bool quoted = (json && cell.type == PK_AS_HEX) ||
                  (style == PK_STYLE_PAGE && cell.type == PK_AS_WHOLE && cell.whole >> 53);
    if (quoted)
        pk_put_char(out, '"');
    switch (cell.type) {
    case PK_AS_NONE:
        pk_put_text(out, json ? "null" : "");
        break;
    case PK_AS_WHOLE:
        (style == PK_STYLE_TEXT ? put_grouped : pk_put_decimal)(out, cell.whole);
        break;
    case PK_AS_FRACTION:
        put_real(out, cell.value, style == PK_STYLE_TEXT ? 6 : 15);
        break;
    case PK_AS_SHARE:
    case PK_AS_CHANGE:
        put_share(out, cell, style);
        break;
    case PK_AS_HEX:
        pk_put_hex(out, cell.whole);
        break;
    case PK_AS_TEXT:
        put_string(out, cell.text, style);
        break;
    case PK_AS_MANGLED:
        put_demangled(out, cell.text, style);
        break;
    }
    if (quoted)
        pk_put_char(out, '"');
}

void pk_put_page_row(struct pk_sink *out, const struct pk_cell *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        pk_put_char(out, i ? ',' : '[');
        pk_put_cell(out, cells[i], PK_STYLE_PAGE);
    }
    pk_put_char(out, ']');
}
