#include "support/io/foreign.h"

#include "support/io/compress.h"
#include "support/text/lines.h"

#include <ctype.h>
#include <strings.h>

#define SIGNATURE(text)                                                                            \
    { text, sizeof(text) - 1 }

static const char save_as_utf8[] = "save it as UTF-8";
static const char download_again[] = "the download failed, so fetch the file again";
static const char decompress[] = "decompress it first, or use zstd, which is read directly";

static const char convert_recording[] =
    "make a profile of it with llvm-profgen for clang, or with create_gcov for GCC";

static const struct file_type {
    struct pk_span signature;
    const char *what;
    const char *advice;
} file_types[] = {
    {SIGNATURE("\xff\xfe"), "UTF-16 text", save_as_utf8},
    {SIGNATURE("\xfe\xff"), "UTF-16 text", save_as_utf8},
    {SIGNATURE("version https://git-lfs"), "a Git LFS pointer", "run 'git lfs pull'"},
    {SIGNATURE("<!doctype html"), "an HTML page", download_again},
    {SIGNATURE("<html"), "an HTML page", download_again},
    {SIGNATURE("<?xml"), "an XML page", download_again},
    {SIGNATURE("\x1f\x8b"), "gzip-compressed", decompress},
    {SIGNATURE("\3757zXZ"), "xz-compressed", decompress},
    {SIGNATURE("BZh91AY"), "bzip2-compressed", decompress},
    {SIGNATURE("PERFILE2"), "a recording of perf", convert_recording},
    {SIGNATURE("2ELIFREP"), "a recording of perf", convert_recording},
    {SIGNATURE("\x89PKGRAPH"), "a graph file", "it holds no counts, so give a profile here"},
    {SIGNATURE("PK\3\4"), "a zip archive or a spreadsheet", "unpack it, or export it as text"},
};

static const struct file_type *find_file_type(struct pk_span start) {
    for (size_t i = 0; i < PK_COUNT_OF(file_types); i++) {
        struct pk_span signature = file_types[i].signature;
        if (start.size >= signature.size && (start.data[0] | 0x20) == (signature.data[0] | 0x20) &&
            strncasecmp(start.data, signature.data, signature.size) == 0)
            return &file_types[i];
    }
    return NULL;
}

bool pk_starts_like_foreign_file(struct pk_span name) {
    return find_file_type(name) || (name.size >= 4 && pk_is_zstd(name));
}

static pk_error *refuse(const char *what, const char *advice) {
    return pk_error_advise(pk_error_new(PK_ERROR_UNRECOGNIZED, "the file is %s", what), advice);
}

static bool is_utf16_without_mark(struct pk_span bytes) {
    size_t size = PK_MIN(bytes.size, 32);
    if (size < 8)
        return false;
    size_t zero_at = bytes.data[0] ? 1 : 0;
    for (size_t i = 0; i < size; i++) {
        char byte = bytes.data[i];
        bool ascii = (byte >= ' ' && byte < 0x7f) || byte == '\n' || pk_is_blank(byte);
        if (i % 2 == zero_at ? byte != 0 : !ascii)
            return false;
    }
    return true;
}

static bool ends_lines_with_cr_alone(struct pk_span bytes) {
    struct pk_span text = pk_trim_end(bytes);
    return !memchr(text.data, '\n', text.size) && memchr(text.data, '\r', text.size) &&
           !memchr(text.data, '\0', text.size);
}

/* A place is 0 to 5, a symbol and a hexadecimal offset. */
static bool take_bolt_place(struct pk_span *line) {
    struct pk_span rest = *line;
    uint64_t kind;
    if (!pk_parse_decimal(pk_split(&rest, ' '), &kind) || kind > 5 || !pk_split(&rest, ' ').size)
        return false;
    struct pk_span offset = pk_split(&rest, ' ');
    for (size_t i = 0; i < offset.size; i++)
        if (!isxdigit((unsigned char)offset.data[i]))
            return false;
    *line = rest;
    return true;
}

/* A sample is a place and a count. A memory access has a second place, and a branch has that and
 * its mispredictions. */
static bool is_bolt_record(struct pk_span line, int least_places) {
    int places = 0;
    uint64_t number;
    while (places < 2 && take_bolt_place(&line))
        places++;
    return places >= least_places && pk_parse_decimal(pk_split(&line, ' '), &number) &&
           (!line.size || pk_parse_decimal(line, &number));
}

static bool is_bolt_mode(struct pk_span line) {
    return pk_span_is(line, "boltedcollection") || pk_span_is(line, "no_lbr") ||
           pk_span_starts_with(line, "no_lbr ");
}

/* Empty at the end of the text. */
static struct pk_span next_line(struct pk_lines *lines) {
    struct pk_span line;
    return pk_lines_next_significant(lines, &line) ? line : pk_span_of("");
}

/* A function may be named like any one line of BOLT, so the line that follows has to fit too. */
static bool is_bolt_profile(struct pk_span text) {
    struct pk_lines lines = {text};
    struct pk_span line = next_line(&lines);
    if (pk_span_is(line, "---"))
        return pk_span_is(next_line(&lines), "header:") &&
               pk_span_starts_with(pk_trim(next_line(&lines)), "profile-version:");
    int least_places = is_bolt_mode(line) ? 1 : 2;
    while (is_bolt_mode(line))
        line = next_line(&lines);
    if (!is_bolt_record(line, least_places))
        return false;
    line = next_line(&lines);
    return !line.size || is_bolt_record(line, least_places);
}

pk_error *pk_refuse_foreign(struct pk_span bytes) {
    if (!bytes.size)
        return NULL;
    struct pk_span start = pk_lines_over(bytes).rest;
    while (start.size && (pk_is_blank(start.data[0]) || start.data[0] == '\n'))
        start = pk_span_from(start, 1);
    const struct file_type *type = find_file_type(start);
    if (type)
        return refuse(type->what, type->advice);
    if (is_bolt_profile(start))
        return refuse("a profile for BOLT",
                      "give it to llvm-bolt, and add up several with merge-fdata");
    if (is_utf16_without_mark(bytes))
        return refuse("UTF-16 text", save_as_utf8);
    if (!bytes.data[0] && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0)
        return refuse("all zero bytes", "its writer stopped early, so produce it again");
    if (ends_lines_with_cr_alone(bytes))
        return refuse("text whose lines end in CR alone", "save it with LF or CRLF line ends");
    return NULL;
}
