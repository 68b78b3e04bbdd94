#include "report/cell.h"

#include "model/names/demangle.h"

#include <math.h>

static void put_grouped(struct pk_sink *out, uint64_t number) {
    char text[32], *end = text + sizeof text, *at = end;
    do {
        if ((end - at) % 4 == 3)
            *--at = ',';
        *--at = (char)('0' + number % 10);
    } while (number /= 10);
    pk_put_bytes(out, at, (size_t)(end - at));
}

/* A share is shown as 0.00% or 100.00% only if it is exactly that. */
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
        pk_put_escaped(out, (struct pk_span){text.data, size}, PK_STYLE_CSV);
        text = pk_span_from(text, size);
    }
}

static void put_string(struct pk_sink *out, struct pk_span text, enum pk_style style) {
    if (style != PK_STYLE_TEXT)
        pk_put_char(out, '"');
    if (style == PK_STYLE_CSV)
        put_csv_text(out, text);
    else
        pk_put_escaped(out, text, style);
    if (style != PK_STYLE_TEXT)
        pk_put_char(out, '"');
}

static void put_demangled(struct pk_sink *out, struct pk_span name, enum pk_style style) {
    struct pk_demangled buffer;
    put_string(out, pk_demangle(name, &buffer), style);
}

/* What %.9g gives for a share, several times sooner. False for other values, and for those so near
 * to a tie that the error of scaling could change the last digit. */
static bool put_nine_digits(struct pk_sink *out, double value) {
    static const double scales[] = {1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    size_t zeros = 0;
    while (zeros + 1 < PK_COUNT_OF(scales) && value * scales[zeros] < 1e8)
        zeros++;
    double scaled = value * scales[zeros];
    if (!(scaled >= 1e8 && scaled < 1e9 - 1))
        return false;
    uint32_t rounded = (uint32_t)(scaled + 0.49999);
    if (rounded != (uint32_t)(scaled + 0.50001))
        return false;
    char digits[9];
    size_t count = sizeof digits;
    for (size_t i = count; i-- > 0; rounded /= 10)
        digits[i] = (char)('0' + rounded % 10);
    while (count > 1 && digits[count - 1] == '0')
        count--;
    if (zeros < 4) {
        pk_put_bytes(out, "0.000", 2 + zeros);
        pk_put_bytes(out, digits, count);
        return true;
    }
    pk_put_bytes(out, (char[]){digits[0], '.'}, count > 1 ? 2 : 1);
    pk_put_bytes(out, digits + 1, count - 1);
    pk_put_text(out, zeros < 9 ? "e-0" : "e-");
    pk_put_decimal(out, zeros + 1);
    return true;
}

static void put_share(struct pk_sink *out, struct pk_cell cell, enum pk_style style) {
    if (style != PK_STYLE_TEXT) {
        if (!put_nine_digits(out, cell.value))
            pk_put_real(out, cell.value, 9);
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
        pk_put_real(out, cell.value, style == PK_STYLE_TEXT ? 6 : 15);
        break;
    case PK_AS_SHARE:
    case PK_AS_CHANGE:
        put_share(out, cell, style);
        break;
    case PK_AS_HEX:
        pk_put_hex(out, cell.whole);
        break;
    case PK_AS_TRUTH:
        if (style == PK_STYLE_TEXT)
            pk_put_text(out, cell.whole ? "yes" : "");
        else
            pk_put_text(out, cell.whole ? "true" : "false");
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
