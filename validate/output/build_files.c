/* The files that made up the build, for the text and the JSON output. */
#include "validate/output/output.h"

#include "validate/output/output.h"

static void put_formats(struct pk_sink *out, const struct pk_validation_result *result) {
    enum { MAX_FORMATS = 16 };
    const char *formats[MAX_FORMATS];
    size_t counts[MAX_FORMATS] = {0}, known = 0;
    for (size_t i = 0; i < result->build_file_count; i++) {
        const struct pk_build_file *file = &result->build_files[i];
        size_t at = 0;
        if (file->use != PK_BUILD_FILE_READ || !file->format)
            continue;
        while (at < known && strcmp(formats[at], file->format) != 0)
            at++;
        if (at == MAX_FORMATS)
            continue;
        formats[at] = file->format;
        known = PK_MAX(known, at + 1);
        counts[at]++;
    }
    for (size_t at = 0; at < known; at++) {
        pk_put_text(out, at ? ", " : " (");
        if (known > 1)
            pk_put_format(out, "%zu ", counts[at]);
        pk_put_text(out, formats[at]);
    }
    pk_put_text(out, known ? ")" : "");
}

void pk_put_build_summary(struct pk_sink *out, const struct pk_validation_result *result) {
    size_t counts[PK_BUILD_FILE_UNREAD + 1] = {0};
    const char *read_path = "";
    for (size_t i = 0; i < result->build_file_count; i++) {
        counts[result->build_files[i].use]++;
        if (result->build_files[i].use == PK_BUILD_FILE_READ)
            read_path = result->build_files[i].path;
    }
    if (result->fit && result->fit->unknown_percent > 0) {
        pk_put_text(out, "  cannot tell for ");
        pk_put_percent(out, result->fit->unknown_percent);
        pk_put_text(out, " of the counts\n");
    }
    if (!counts[PK_BUILD_FILE_READ])
        return;
    pk_put_text(out, "  the build is ");
    if (counts[PK_BUILD_FILE_READ] == 1)
        pk_put_escaped(out, pk_span_of(read_path), PK_STYLE_TEXT);
    else
        pk_put_format(out, "%zu files", counts[PK_BUILD_FILE_READ]);
    put_formats(out, result);
    for (int use = PK_BUILD_FILE_PASSED_OVER; use <= PK_BUILD_FILE_UNREAD; use++)
        if (counts[use])
            pk_put_format(out, "; %zu file%s %s", counts[use], pk_plural(counts[use]),
                          use == PK_BUILD_FILE_UNREAD ? "not read" : "passed over");
    pk_put_char(out, '\n');
}

void pk_doc_build_files(struct pk_doc *doc, const struct pk_validation_result *result) {
    static const char *const uses[] = {"read", "passed-over", "unread"};
    pk_doc_list(doc, "files", PK_DOC_LINES);
    for (size_t i = 0; i < result->build_file_count; i++) {
        const struct pk_build_file *file = &result->build_files[i];
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        pk_doc_word(doc, "path", file->path);
        if (file->format)
            pk_doc_word(doc, "format", file->format);
        pk_doc_word(doc, "use", uses[file->use]);
        if (file->reason)
            pk_doc_word(doc, "reason", file->reason);
        pk_doc_end_map(doc);
    }
    pk_doc_end_list(doc);
}
