#include "formats/format.h"

#include "support/options.h"
#include "support/text/lines.h"

/* Probes run in this order. A tree has thousands of small files, so they come before the slow probe
 * of CSV. */
static const struct pk_format *const *const families[] = {
    pk_instr_formats, pk_sample_formats, pk_gcov_formats,    pk_block_formats,
    pk_heap_formats,  pk_doc_formats,    pk_coverage_formats};

const struct pk_format *pk_format_row(size_t index) {
    for (size_t i = 0; i < PK_COUNT_OF(families); i++)
        for (const struct pk_format *const *row = families[i]; *row; row++)
            if (index-- == 0)
                return *row;
    return NULL;
}

const struct pk_format_info *pk_format_at(size_t index) {
    const struct pk_format *format = pk_format_row(index);
    return format ? &format->info : NULL;
}

pk_error *pk_format_named(const char *name, const struct pk_format **out) {
    for (size_t i = 0; (*out = pk_format_row(i)); i++)
        if (strcmp((*out)->info.name, name) == 0)
            return NULL;
    return pk_error_suggest(pk_error_new(PK_ERROR_USAGE, "unknown format '%s'", name),
                            PK_REMEDY_LIST_FORMATS, "see which formats there are");
}

/* The one of `list` that ends `path`, before any ".zst". It is empty if there is none. */
static struct pk_span extension_among(const char *list, const char *path) {
    struct pk_span name = pk_span_of(path ? path : ""), extensions = pk_span_of(list ? list : "");
    if (pk_span_ends_with(name, ".zst"))
        name.size -= strlen(".zst");
    while (extensions.size) {
        struct pk_span extension = pk_split(&extensions, ' ');
        if (name.size >= extension.size &&
            pk_span_equal(pk_span_from(name, name.size - extension.size), extension))
            return extension;
    }
    return pk_span_of("");
}

bool pk_has_extension(const struct pk_format *format, const char *path) {
    return extension_among(format->info.extensions, path).size != 0;
}

/* Whoever names an output so expects a format that we do not write. */
static pk_error *refuse_foreign_extension(const char *path) {
    struct pk_span extension =
        extension_among(".pprof .pb .fdata .gcno .callgrind .cpuprofile .jfr "
                        ".pgd .pgc .sarif .html .svg .pdf .xml .xlsx .tsv .toml .gz .bz2 .xz .lz4 "
                        ".zip .tar .tgz",
                        path);
    if (!extension.size)
        return NULL;
    return pk_error_suggest(
        pk_error_new(PK_ERROR_USAGE, "the extension %.*s means a format that is not written",
                     PK_SPAN_ARGS(extension)),
        PK_REMEDY_CHOOSE_OUTPUT_FORMAT, "choose another extension, or name the format");
}

/* Formats of several kinds share an extension, and then the profile's kind decides. */
static int suitability(const struct pk_format *format, const pk_profile *profile, const char *path,
                       const struct pk_write_options *options) {
    bool needed = format->is_needed && format->is_needed(profile, options);
    if (pk_has_extension(format, path))
        return (format->info.kinds & profile->kinds) ? 4 + needed : 3;
    return needed ? 2 : (format->default_for & profile->kinds) != 0;
}

pk_error *pk_format_for_output(const pk_profile *profile, const char *path,
                               const struct pk_write_options *options,
                               const struct pk_format **out) {
    *out = NULL;
    if (options->format)
        PK_TRY(pk_format_named(options->format, out));
    else
        PK_TRY(refuse_foreign_extension(path));
    const struct pk_format *row;
    int best = 0;
    for (size_t i = 0; !options->format && (row = pk_format_row(i)); i++) {
        int score = suitability(row, profile, path, options);
        if (score > best) {
            best = score;
            *out = row;
        }
    }
    if (!*out)
        return pk_error_new(PK_ERROR_USAGE, "a profile of no kind needs a named output format");
    if (!(*out)->write)
        return pk_error_suggest(
            pk_error_new(PK_ERROR_USAGE, "the format '%s' is read, not written", (*out)->info.name),
            PK_REMEDY_LIST_FORMATS, "see which formats are written");
    return NULL;
}

pk_error *pk_output_format(const pk_profile *profile, const char *path,
                           const struct pk_write_options *options, const char **name) {
    struct pk_write_options loaded;
    PK_TRY(pk_take_write_options(&loaded, options));
    const struct pk_format *format;
    pk_error *error = pk_format_for_output(profile, path, &loaded, &format);
    *name = format ? format->info.name : NULL;
    return error;
}
