#include "support/text/lines.h"

static unsigned digit_value(char digit) {
    if (pk_is_digit(digit))
        return (unsigned)(digit - '0');
    digit |= 0x20;
    return digit >= 'a' && digit <= 'f' ? (unsigned)(digit - 'a' + 10) : 16;
}

bool pk_parse_prefixed(struct pk_span text, uint64_t *out) {
    if (text.size < 2 || text.data[0] != '0')
        return pk_parse_decimal(text, out);
    int mark = text.data[1] | 0x20;
    unsigned base = mark == 'x' ? 16 : mark == 'b' ? 2 : 8;
    text = pk_span_from(text, base != 8 || mark == 'o' ? 2 : 1);
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = digit_value(text.data[i]);
        if (digit >= base || __builtin_mul_overflow(value, base, &value))
            return false;
        value += digit;
    }
    *out = value;
    return text.size > 0;
}
