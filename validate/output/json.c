/* Findings for scripts. docs/validating.md describes the shape. */
#include "validate/output/json_tree.h"
#include "validate/output/output.h"

enum { SHAPE_VERSION = 1 };

static void add_finding(struct pk_json_tree *tree, json_object *list,
                        const struct pk_finding *finding) {
    json_object *item = pk_json_tree_object(tree, list, NULL);
    pk_json_tree_text(tree, item, "severity", pk_severity_name(finding->severity));
    pk_json_tree_text(tree, item, "message", finding->message);
    pk_json_tree_text(tree, item, "file", finding->file);
    if (finding->line)
        pk_json_tree_number(tree, item, "line", finding->line);
    if (finding->function) {
        struct pk_demangled buffer;
        pk_json_tree_text(tree, item, "function", finding->function);
        pk_json_tree_text(tree, item, "demangled", pk_readable_function(finding, &buffer));
    }
    pk_json_tree_number(tree, item, "counts", finding->counts);
    pk_json_tree_percent(tree, item, "percent", finding->percent);
    pk_json_tree_bool(tree, item, "repairable", finding->repairable);
}

static void add_group(struct pk_json_tree *tree, json_object *list,
                      const struct pk_finding_group *group, size_t top) {
    json_object *item = pk_json_tree_object(tree, list, NULL);
    pk_json_tree_text(tree, item, "rule", group->rule->id);
    pk_json_tree_text(tree, item, "severity", pk_severity_name(group->severity));
    pk_json_tree_text(tree, item, "consequence", group->rule->consequence);
    pk_json_tree_text(tree, item, "remedy", group->remedy);
    pk_json_tree_percent(tree, item, "percent", group->percent);
    pk_json_tree_number(tree, item, "cases", group->count);
    json_object *findings = pk_json_tree_array(tree, item, "findings");
    for (size_t i = 0; i < group->count && (!top || i < top); i++)
        add_finding(tree, findings, &group->findings[i]);
}

static void add_fit(struct pk_json_tree *tree, const struct pk_build_fit *fit) {
    json_object *item = pk_json_tree_object(tree, tree->root, "build");
    pk_json_tree_percent(tree, item, "applying_percent", fit->percent);
    pk_json_tree_number(tree, item, "counts", fit->counts);
    pk_json_tree_number(tree, item, "applying_counts", fit->applying_counts);
    pk_json_tree_number(tree, item, "functions", fit->functions);
    pk_json_tree_number(tree, item, "applying_functions", fit->applying_functions);
    pk_json_tree_number(tree, item, "mismatched_functions", fit->mismatched_functions);
    pk_json_tree_bool(tree, item, "by_names_only", fit->by_names_only);
    pk_json_tree_bool(tree, item, "needs_other_version", fit->is_blocked);
}

pk_error *pk_findings_put_json(struct pk_sink *out, const pk_validation *validation,
                               const struct pk_findings_options *options) {
    const struct pk_validation_result *result = &validation->result;
    struct pk_json_tree tree = pk_json_tree_new();
    json_object *root = tree.root;
    pk_json_tree_number(&tree, root, "version", SHAPE_VERSION);
    pk_json_tree_text(&tree, root, "subject", result->subject);
    pk_json_tree_bool(&tree, root, "passed", result->passed);
    pk_json_tree_text(&tree, root, "verdict", result->verdict);
    pk_json_tree_text(&tree, root, "purpose", result->purpose == PK_FOR_PGO ? "pgo" : "coverage");
    pk_json_tree_number(&tree, root, "inputs", result->inputs);
    pk_json_tree_number(&tree, root, "functions", result->functions);
    pk_json_tree_number(&tree, root, "counts", result->counts);
    pk_json_tree_number(&tree, root, "errors", result->errors);
    pk_json_tree_number(&tree, root, "warnings", result->warnings);
    pk_json_tree_number(&tree, root, "notes", result->notes);
    if (result->fit)
        add_fit(&tree, result->fit);
    json_object *repairs = pk_json_tree_array(&tree, root, "repairs");
    for (size_t i = 0; i < result->repairs.count; i++)
        pk_json_tree_text(&tree, repairs, NULL, result->repairs.items[i]);
    json_object *groups = pk_json_tree_array(&tree, root, "rules");
    for (size_t i = 0; i < result->group_count; i++)
        add_group(&tree, groups, &result->groups[i], options->top);
    return pk_json_tree_finish(&tree, out);
}
