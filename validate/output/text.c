/* Findings for people: the verdict, then each rule with its worst cases and what to do. */
#include "validate/output/output.h"

enum { USUAL_TOP = 5, LONGEST_NAME = 160 };

static const char bold[] = "1";
static const char *const colors[] = {"1;32", "1;36", "1;35", "1;31"};

struct page {
    struct pk_sink *out;
    const struct pk_findings_options *options;
    const char *for_pgo; /* may be NULL */
};

/* `style` may be NULL. */
static void put(const struct page *page, const char *style, const char *text) {
    bool styled = style && page->options->color;
    if (styled)
        pk_put_format(page->out, "\033[%sm", style);
    pk_put_escaped(page->out, pk_span_of(text), PK_STYLE_TEXT);
    if (styled)
        pk_put_text(page->out, "\033[0m");
}

static void put_function(const struct page *page, const char *function) {
    struct pk_demangled buffer;
    struct pk_span name = pk_demangle(pk_span_of(function), &buffer);
    size_t size = PK_MIN(name.size, LONGEST_NAME);
    while (size && size < name.size && (name.data[size] & 0xc0) == 0x80)
        size--;
    pk_put_escaped(page->out, (struct pk_span){name.data, size}, PK_STYLE_TEXT);
    pk_put_text(page->out, size < name.size ? "...: " : size ? ": " : "");
}

static void put_finding(const struct page *page, const struct pk_validation_result *result,
                        const struct pk_finding *finding) {
    struct pk_sink *out = page->out;
    pk_put_text(out, "  ");
    if (finding->percent > 0) {
        pk_put_percent(out, finding->percent);
        pk_put_text(out, "  ");
    }
    if (finding->file && (finding->line || strcmp(finding->file, result->subject) != 0)) {
        put(page, bold, finding->file);
        if (finding->line)
            pk_put_format(out, ":%" PRIu64, finding->line);
        pk_put_text(out, ": ");
    }
    if (finding->function)
        put_function(page, finding->function);
    put(page, NULL, finding->message);
    pk_put_char(out, '\n');
}

static void put_remark(const struct page *page, const char *label, const char *text) {
    pk_put_text(page->out, "  = ");
    put(page, bold, label);
    pk_put_text(page->out, ": ");
    put(page, NULL, text);
    pk_put_char(page->out, '\n');
}

static void put_group(const struct page *page, const struct pk_validation_result *result,
                      const struct pk_finding_group *group) {
    struct pk_sink *out = page->out;
    size_t shown = PK_MIN(group->count, page->options->top ? page->options->top : USUAL_TOP);
    pk_put_char(out, '\n');
    put(page, colors[group->severity], pk_severity_name(group->severity));
    pk_put_text(out, ": ");
    put(page, bold, group->rule->id);
    if (group->count > 1)
        pk_put_format(out, ", %zu cases", group->count);
    if (group->percent > 0) {
        pk_put_text(out, ", ");
        pk_put_percent(out, group->percent);
        pk_put_text(out, " of the counts");
    }
    pk_put_char(out, '\n');
    for (size_t i = 0; i < shown; i++)
        put_finding(page, result, &group->findings[i]);
    if (shown < group->count)
        pk_put_format(out, "  and %zu more\n", group->count - shown);
    if (group->severity == PK_NOTE && !group->repairable)
        return;
    put_remark(page, "effect", group->consequence);
    bool offer = group->repairable && page->options->fix_command;
    if (offer)
        put_remark(page, group->repairable < group->count ? "fix some" : "fix",
                   page->options->fix_command);
    if (!offer || group->repairable < group->count)
        put_remark(page, "help", group->remedy);
}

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

/* What the build cannot tell, and what it is made of. */
static void put_build_summary(struct pk_sink *out, const struct pk_validation_result *result) {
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

static void put_verdict(const struct page *page, const struct pk_validation_result *result) {
    struct pk_sink *out = page->out;
    enum pk_severity tone = !result->passed ? PK_ERROR : result->warnings ? PK_WARNING : 0;
    put(page, bold, result->subject);
    pk_put_text(out, ": ");
    put(page, colors[tone], result->verdict);
    pk_put_char(out, '\n');
    const struct pk_build_fit *fit = result->fit;
    if (fit) {
        pk_put_text(out, fit->by_names_only ? "  going by names alone, " : "  ");
        pk_put_text(out, fit->unknown_percent > 0 ? "at least " : "");
        pk_put_percent(out, fit->percent);
        pk_put_format(out, " of the counts will apply%s (%zu of %zu function%s)\n",
                      fit->is_blocked   ? " once the version is right"
                      : fit->is_misread ? ", many to the wrong branches"
                                        : "",
                      fit->applying_functions, fit->functions, pk_plural(fit->functions));
        if (fit->build_functions) {
            pk_put_text(out, "  ");
            pk_put_percent(out, pk_percent(fit->profiled_functions, fit->build_functions));
            pk_put_format(out, " of the build has a profile (%zu of %zu function%s)\n",
                          fit->profiled_functions, fit->build_functions,
                          pk_plural(fit->build_functions));
        }
    } else if (result->functions) {
        pk_put_format(out, "  %zu function%s", result->functions, pk_plural(result->functions));
        if (result->counts)
            pk_put_format(out, ", whose counts add up to %" PRIu64, result->counts);
        pk_put_char(out, '\n');
    }
    put_build_summary(out, result);
    for (size_t i = 0; i < result->unchecked.count; i++) {
        pk_put_text(out, "  not checked: ");
        put(page, NULL, result->unchecked.items[i]);
        pk_put_char(out, '\n');
    }
    if (result->purpose_guessed && result->purpose == PK_FOR_COVERAGE)
        pk_put_format(out, "  if this front-end profile is meant for PGO, %s%s\n",
                      page->for_pgo ? "add " : "say so", page->for_pgo ? page->for_pgo : "");
}

pk_error *pk_findings_put_text(struct pk_sink *out, const pk_validation *validation,
                               const struct pk_findings_options *options) {
    const struct pk_validation_result *result = &validation->result;
    struct page page = {out, options,
                        pk_remedy_words(validation->options.remedy_words, PK_REMEDY_CHOOSE_PGO)};
    put_verdict(&page, result);
    if (result->repaired_nothing)
        pk_put_text(out, result->errors || result->warnings
                             ? "\nnothing was repaired: no safe repair applies to these findings\n"
                             : "\nnothing was repaired: nothing needed it\n");
    for (size_t i = 0; i < result->repairs.count; i++) {
        pk_put_text(out, i ? "" : "\n");
        put(&page, colors[0], "fixed");
        pk_put_text(out, ": ");
        put(&page, NULL, result->repairs.items[i]);
        pk_put_char(out, '\n');
    }
    for (size_t i = 0; i < result->group_count; i++)
        put_group(&page, result, &result->groups[i]);
    return NULL;
}
