/* Findings for scripts. docs/validating.md describes the shape. */
#include "validate/output/output.h"

enum { SHAPE_VERSION = 1 };

static void put_finding(struct pk_doc *doc, const struct pk_finding *finding) {
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    pk_doc_word(doc, "severity", pk_severity_name(finding->severity));
    pk_doc_word(doc, "message", finding->message);
    if (finding->file)
        pk_doc_word(doc, "file", finding->file);
    pk_doc_number_unless(doc, "line", finding->line, 0);
    if (finding->function) {
        struct pk_demangled buffer;
        pk_doc_word(doc, "function", finding->function);
        pk_doc_text(doc, "demangled", pk_demangle(pk_span_of(finding->function), &buffer));
    }
    pk_doc_number(doc, "counts", finding->counts);
    pk_doc_percent(doc, "percent", finding->percent);
    pk_doc_bool(doc, "repairable", finding->repairable);
    pk_doc_end_map(doc);
}

static void put_group(struct pk_doc *doc, const struct pk_finding_group *group, size_t top) {
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    pk_doc_word(doc, "rule", group->rule->id);
    pk_doc_word(doc, "severity", pk_severity_name(group->severity));
    pk_doc_word(doc, "consequence", group->consequence);
    pk_doc_word(doc, "remedy", group->remedy);
    pk_doc_percent(doc, "percent", group->percent);
    pk_doc_number(doc, "cases", group->count);
    PK_DOC_EACH(doc, "findings", PK_DOC_LINES, i, PK_MIN(group->count, top ? top : SIZE_MAX))
    put_finding(doc, &group->findings[i]);
    pk_doc_end_map(doc);
}

static void put_build_files(struct pk_doc *doc, const struct pk_validation_result *result) {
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

static void put_fit(struct pk_doc *doc, const struct pk_validation_result *result) {
    const struct pk_build_fit *fit = result->fit;
    pk_doc_map(doc, "build", PK_DOC_LINES);
    pk_doc_percent(doc, "applying_percent", fit->percent);
    pk_doc_number(doc, "counts", fit->counts);
    pk_doc_number(doc, "applying_counts", fit->applying_counts);
    pk_doc_number(doc, "functions", fit->functions);
    pk_doc_number(doc, "applying_functions", fit->applying_functions);
    pk_doc_number(doc, "mismatched_functions", fit->mismatched_functions);
    pk_doc_number(doc, "build_functions", fit->build_functions);
    pk_doc_number(doc, "profiled_functions", fit->profiled_functions);
    pk_doc_bool(doc, "misread", fit->is_misread);
    pk_doc_bool(doc, "by_names_only", fit->by_names_only);
    pk_doc_bool(doc, "needs_other_version", fit->is_blocked);
    pk_doc_percent(doc, "unknown_percent", fit->unknown_percent);
    put_build_files(doc, result);
    pk_doc_end_map(doc);
}

static void put_sentences(struct pk_doc *doc, const char *key, struct pk_strings sentences) {
    pk_doc_list(doc, key, PK_DOC_LINES);
    for (size_t i = 0; i < sentences.count; i++)
        pk_doc_word(doc, NULL, sentences.items[i]);
    pk_doc_end_list(doc);
}

pk_error *pk_findings_put_json(struct pk_sink *out, const pk_validation *validation,
                               const struct pk_findings_options *options) {
    const struct pk_validation_result *result = &validation->result;
    struct pk_doc doc = pk_doc_start(out, true);
    pk_doc_number(&doc, "version", SHAPE_VERSION);
    pk_doc_word(&doc, "subject", result->subject);
    pk_doc_bool(&doc, "passed", result->passed);
    pk_doc_word(&doc, "verdict", result->verdict);
    pk_doc_word(&doc, "purpose", result->purpose == PK_FOR_PGO ? "pgo" : "coverage");
    if (result->compiler)
        pk_doc_word(&doc, "compiler", result->compiler);
    pk_doc_number(&doc, "inputs", result->inputs);
    pk_doc_number(&doc, "functions", result->functions);
    pk_doc_number(&doc, "counts", result->counts);
    pk_doc_number(&doc, "errors", result->errors);
    pk_doc_number(&doc, "warnings", result->warnings);
    pk_doc_number(&doc, "notes", result->notes);
    if (result->fit)
        put_fit(&doc, result);
    put_sentences(&doc, "not_checked", result->unchecked);
    put_sentences(&doc, "repairs", result->repairs);
    pk_doc_bool(&doc, "repaired_nothing", result->repaired_nothing);
    pk_doc_list(&doc, "rules", PK_DOC_LINES);
    for (size_t i = 0; i < result->group_count; i++)
        put_group(&doc, &result->groups[i], options->top);
    pk_doc_end_list(&doc);
    pk_doc_finish(&doc);
    return NULL;
}
