#include "support/text/utf8.h"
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
