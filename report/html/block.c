/* A block is plain JSON, or a zlib stream in base 64, which browsers can inflate by themselves. */
#include "report/html/page.h"
#include "support/io/compress.h"

static void put_base64(struct pk_sink *out, struct pk_span bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *from = (const uint8_t *)bytes.data;
    char *to = pk_sink_claim(out, (bytes.size + 2) / 3 * 4);
    for (size_t left = bytes.size; to && left; from += 3, to += 4) {
        uint32_t bits = (uint32_t)from[0] << 16 | (left > 1 ? (uint32_t)from[1] << 8 : 0) |
                        (left > 2 ? from[2] : 0U);
        to[0] = digits[bits >> 18];
        to[1] = digits[bits >> 12 & 63];
        to[2] = (char)(left > 1 ? digits[bits >> 6 & 63] : '=');
        to[3] = (char)(left > 2 ? digits[bits & 63] : '=');
        left -= PK_MIN(left, 3);
    }
}

pk_error *pk_page_put_block(struct pk_sink *out, const char *name, struct pk_span json, bool pack) {
    struct pk_sink packed = {0};
    pk_error *error = pack ? pk_zlib_deflate_quickly(json, &packed) : NULL;
    pk_put_format(out, "<script class=\"%s\" type=\"application/%s\">", name,
                  pack ? "zlib" : "json");
    if (pack)
        put_base64(out, pk_sink_bytes(&packed));
    else
        pk_put_span(out, json);
    pk_put_text(out, "</script>\n");
    pk_sink_release(&packed);
    return error;
}
