/* Findings as SARIF 2.1.0. Code scanning wants a file and a line in every result, so a finding
 * without them is placed at the start of the first input. */
#include "support/text/yaml_text.h"
#include "validate/output/json_tree.h"
#include "validate/output/output.h"

enum { USUAL_TOP = 100 };

struct sarif {
    struct pk_json_tree tree;
    struct pk_sink text;
    const char *first_input;
};

/* Adds what `text` holds, and empties it. */
static void add_text(struct sarif *sarif, json_object *parent, const char *key) {
    pk_put_char(&sarif->text, '\0');
    sarif->tree.failed |= sarif->text.error != NULL;
    pk_json_tree_text(&sarif->tree, parent, key, sarif->text.error ? NULL : sarif->text.data);
    sarif->text.used = 0;
}

static void add_message(struct sarif *sarif, json_object *parent, const char *key,
                        const char *text) {
    pk_json_tree_text(&sarif->tree, pk_json_tree_object(&sarif->tree, parent, key), "text", text);
}

static void add_rule(struct sarif *sarif, json_object *rules, const struct pk_rule_info *rule) {
    struct pk_json_tree *tree = &sarif->tree;
    json_object *item = pk_json_tree_object(tree, rules, NULL);
    pk_json_tree_text(tree, item, "id", rule->id);
    add_message(sarif, item, "shortDescription", rule->condition);
    add_message(sarif, item, "fullDescription", rule->consequence);
    add_message(sarif, item, "help", rule->remedy);
    pk_json_tree_text(tree, pk_json_tree_object(tree, item, "defaultConfiguration"), "level",
                      pk_severity_name(rule->severity));
}

static void put_uri(struct pk_sink *out, const char *path) {
    pk_put_text(out, path[0] == '/' ? "file://" : "");
    for (; *path; path++)
        if (pk_is_letter_or_digit(*path) || strchr("/-._~", *path))
            pk_put_char(out, *path);
        else
            pk_put_format(out, "%%%02X", (unsigned)(uint8_t)*path);
}

/* In a message, brackets make a link and braces a placeholder. */
static void put_plain(struct pk_sink *out, const char *text) {
    for (; *text; text++) {
        if (*text == '[' || *text == ']')
            pk_put_char(out, '\\');
        else if (*text == '{' || *text == '}')
            pk_put_char(out, *text);
        pk_put_char(out, *text);
    }
}

static void add_location(struct sarif *sarif, json_object *result,
                         const struct pk_finding *finding) {
    struct pk_json_tree *tree = &sarif->tree;
    json_object *location =
        pk_json_tree_object(tree, pk_json_tree_array(tree, result, "locations"), NULL);
    json_object *physical = pk_json_tree_object(tree, location, "physicalLocation");
    put_uri(&sarif->text, finding->file ? finding->file : sarif->first_input);
    add_text(sarif, pk_json_tree_object(tree, physical, "artifactLocation"), "uri");
    pk_json_tree_number(tree, pk_json_tree_object(tree, physical, "region"), "startLine",
                        PK_MAX(finding->line, 1));
    if (!finding->function)
        return;
    json_object *logical =
        pk_json_tree_object(tree, pk_json_tree_array(tree, location, "logicalLocations"), NULL);
    pk_json_tree_text(tree, logical, "decoratedName", finding->function);
    pk_json_tree_text(tree, logical, "kind", "function");
}

static void add_result(struct sarif *sarif, json_object *results, size_t rule_index,
                       const struct pk_finding_group *group, const struct pk_finding *finding) {
    struct pk_json_tree *tree = &sarif->tree;
    json_object *result = pk_json_tree_object(tree, results, NULL);
    pk_json_tree_text(tree, result, "ruleId", group->rule->id);
    pk_json_tree_number(tree, result, "ruleIndex", rule_index);
    pk_json_tree_text(tree, result, "level", pk_severity_name(finding->severity));
    if (finding->function) {
        struct pk_demangled buffer;
        put_plain(&sarif->text, pk_readable_function(finding, &buffer));
        pk_put_text(&sarif->text, ": ");
    }
    put_plain(&sarif->text, finding->message);
    if (finding->percent > 0) {
        pk_put_text(&sarif->text, " (");
        pk_put_percent(&sarif->text, finding->percent);
        pk_put_text(&sarif->text, " of the counts)");
    }
    add_text(sarif, pk_json_tree_object(tree, result, "message"), "text");
    add_location(sarif, result, finding);
}

pk_error *pk_findings_put_sarif(struct pk_sink *out, const pk_validation *validation,
                                const struct pk_findings_options *options) {
    const struct pk_validation_result *result = &validation->result;
    struct sarif sarif = {pk_json_tree_new(), .first_input = result->subject};
    if (validation->profile && validation->profile->meta.origin)
        sarif.first_input = validation->profile->meta.origin;
    else if (validation->paths.count)
        sarif.first_input = validation->paths.items[0];
    struct pk_json_tree *tree = &sarif.tree;
    pk_json_tree_text(tree, tree->root, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    pk_json_tree_text(tree, tree->root, "version", "2.1.0");
    json_object *run =
        pk_json_tree_object(tree, pk_json_tree_array(tree, tree->root, "runs"), NULL);
    json_object *driver =
        pk_json_tree_object(tree, pk_json_tree_object(tree, run, "tool"), "driver");
    pk_json_tree_text(tree, driver, "name", "profkit");
    pk_json_tree_text(tree, driver, "version", pk_version());
    json_object *rules = pk_json_tree_array(tree, driver, "rules");
    json_object *results = pk_json_tree_array(tree, run, "results");
    for (size_t index = 0; index < result->group_count; index++) {
        const struct pk_finding_group *group = &result->groups[index];
        add_rule(&sarif, rules, group->rule);
        for (size_t i = 0; i < group->count && i < (options->top ? options->top : USUAL_TOP); i++)
            add_result(&sarif, results, index, group, &group->findings[i]);
    }
    json_object *properties = pk_json_tree_object(tree, run, "properties");
    pk_json_tree_text(tree, properties, "verdict", result->verdict);
    if (result->fit)
        pk_json_tree_percent(tree, properties, "applyingPercent", result->fit->percent);
    pk_sink_release(&sarif.text);
    return pk_json_tree_finish(tree, out);
}
