/* Findings as SARIF 2.1.0. Code scanning wants a file and a line in every result, so a finding
 * without them is placed at the start of the first input. */
#include "support/text/yaml_text.h"
#include "validate/output/output.h"

enum { USUAL_TOP = 100 };

struct sarif {
    struct pk_doc doc;
    struct pk_sink text;
    const char *first_input;
};

/* An object with one member. */
static void put_wrapped(struct pk_doc *doc, const char *key, const char *inner,
                        struct pk_span text) {
    pk_doc_map(doc, key, PK_DOC_INLINE);
    pk_doc_text(doc, inner, text);
    pk_doc_end_map(doc);
}

/* These enclose the only object of a list. */
static void open_only(struct pk_doc *doc, const char *key) {
    pk_doc_list(doc, key, PK_DOC_LINES);
    pk_doc_map(doc, NULL, PK_DOC_LINES);
}

static void close_only(struct pk_doc *doc) {
    pk_doc_end_map(doc);
    pk_doc_end_list(doc);
}

static void put_tool(struct pk_doc *doc, const struct pk_validation_result *result) {
    pk_doc_map(doc, "tool", PK_DOC_LINES);
    pk_doc_map(doc, "driver", PK_DOC_LINES);
    pk_doc_word(doc, "name", "profkit");
    pk_doc_word(doc, "version", pk_version());
    pk_doc_list(doc, "rules", PK_DOC_LINES);
    for (size_t i = 0; i < result->group_count; i++) {
        const struct pk_rule_info *rule = result->groups[i].rule;
        pk_doc_map(doc, NULL, PK_DOC_LINES);
        pk_doc_word(doc, "id", rule->id);
        put_wrapped(doc, "shortDescription", "text", pk_span_of(rule->condition));
        put_wrapped(doc, "fullDescription", "text", pk_span_of(rule->consequence));
        put_wrapped(doc, "help", "text", pk_span_of(result->groups[i].remedy));
        put_wrapped(doc, "defaultConfiguration", "level",
                    pk_span_of(pk_severity_name(rule->severity)));
        pk_doc_end_map(doc);
    }
    pk_doc_end_list(doc);
    pk_doc_end_map(doc);
    pk_doc_end_map(doc);
}

static struct pk_span uri_of(struct pk_sink *text, const char *path) {
    text->used = 0;
    pk_put_text(text, path[0] == '/' ? "file://" : "");
    for (; *path; path++)
        if (pk_is_letter_or_digit(*path) || strchr("/-._~", *path))
            pk_put_char(text, *path);
        else
            pk_put_format(text, "%%%02X", (unsigned)(uint8_t)*path);
    return pk_sink_bytes(text);
}

/* In a message, brackets make a link and braces a placeholder. */
static void put_plain(struct pk_sink *out, struct pk_span text) {
    for (const char *at = text.data; at < text.data + text.size; at++) {
        if (*at == '[' || *at == ']')
            pk_put_char(out, '\\');
        else if (*at == '{' || *at == '}')
            pk_put_char(out, *at);
        pk_put_char(out, *at);
    }
}

static struct pk_span message_of(struct pk_sink *text, const struct pk_finding *finding) {
    text->used = 0;
    if (finding->function) {
        struct pk_demangled buffer;
        put_plain(text, pk_demangle(pk_span_of(finding->function), &buffer));
        pk_put_text(text, ": ");
    }
    put_plain(text, pk_span_of(finding->message));
    if (finding->percent > 0) {
        pk_put_text(text, " (");
        pk_put_percent(text, finding->percent);
        pk_put_text(text, " of the counts)");
    }
    return pk_sink_bytes(text);
}

static void put_result(struct sarif *sarif, size_t rule_index, const char *rule,
                       const struct pk_finding *finding) {
    struct pk_doc *doc = &sarif->doc;
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    pk_doc_word(doc, "ruleId", rule);
    pk_doc_number(doc, "ruleIndex", rule_index);
    pk_doc_word(doc, "level", pk_severity_name(finding->severity));
    put_wrapped(doc, "message", "text", message_of(&sarif->text, finding));
    open_only(doc, "locations");
    pk_doc_map(doc, "physicalLocation", PK_DOC_LINES);
    put_wrapped(doc, "artifactLocation", "uri",
                uri_of(&sarif->text, finding->file ? finding->file : sarif->first_input));
    pk_doc_map(doc, "region", PK_DOC_INLINE);
    pk_doc_number(doc, "startLine", PK_MAX(finding->line, 1));
    pk_doc_end_map(doc);
    pk_doc_end_map(doc);
    if (finding->function) {
        open_only(doc, "logicalLocations");
        pk_doc_word(doc, "decoratedName", finding->function);
        pk_doc_word(doc, "kind", "function");
        close_only(doc);
    }
    close_only(doc);
    pk_doc_end_map(doc);
}

pk_error *pk_findings_put_sarif(struct pk_sink *out, const pk_validation *validation,
                                const struct pk_findings_options *options) {
    const struct pk_validation_result *result = &validation->result;
    struct sarif sarif = {pk_doc_start(out, true), .first_input = result->subject};
    if (validation->profile && validation->profile->meta.origin)
        sarif.first_input = validation->profile->meta.origin;
    else if (validation->paths.count)
        sarif.first_input = validation->paths.items[0];
    struct pk_doc *doc = &sarif.doc;
    pk_doc_word(doc, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    pk_doc_word(doc, "version", "2.1.0");
    open_only(doc, "runs");
    put_tool(doc, result);
    pk_doc_list(doc, "results", PK_DOC_LINES);
    for (size_t index = 0; index < result->group_count; index++) {
        const struct pk_finding_group *group = &result->groups[index];
        for (size_t i = 0; i < group->count && i < (options->top ? options->top : USUAL_TOP); i++)
            put_result(&sarif, index, group->rule->id, &group->findings[i]);
    }
    pk_doc_end_list(doc);
    pk_doc_map(doc, "properties", PK_DOC_LINES);
    pk_doc_word(doc, "verdict", result->verdict);
    if (result->fit)
        pk_doc_percent(doc, "applyingPercent", result->fit->percent);
    pk_doc_end_map(doc);
    close_only(doc);
    pk_doc_finish(doc);
    pk_error *error = pk_sink_finish(&sarif.text);
    pk_sink_release(&sarif.text);
    return error;
}
