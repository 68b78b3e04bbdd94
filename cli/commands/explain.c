/* The rule table, for a terminal and for the manual. */
#include "cli/commands/commands.h"
#include "cli/options/options.h"

#include <string.h>

enum { LABEL_WIDTH = 11 };

struct request {
    bool markdown;
};

static const struct option_row rows[] = {
    {"markdown", NULL, .set = set_bool, .offset = offsetof(struct request, markdown),
     .help = "describe every rule, as docs/rules.md does"},
};
static const struct option_group group = {"Options", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&group, 0}, {0}};

static void put_field(bool markdown, const char *label, const char *text) {
    if (text && markdown)
        cli_print_wrapped(text, printf("- **%s:** ", label), 2);
    else if (text)
        cli_print_wrapped(text, printf("%-*s", LABEL_WIDTH, label), LABEL_WIDTH);
}

static void describe(const struct cli *cli, const struct pk_rule_info *rule, bool markdown) {
    char text[1024];
    printf("%s%s\n\n", markdown ? "### " : "", rule->id);
    cli_print_wrapped(rule->condition, 0, 0);
    putchar('\n');
    if (rule->coverage_severity == rule->severity)
        snprintf(text, sizeof text, "%s", pk_severity_name(rule->severity));
    else
        snprintf(text, sizeof text, "%s; for coverage, %s", pk_severity_name(rule->severity),
                 pk_severity_name(rule->coverage_severity));
    put_field(markdown, "Severity", text);
    put_field(markdown, "Effect", rule->consequence);
    char buffer[REMEDY_WORDS_SIZE];
    const char *words = cli_remedy_words(cli, rule->remedy_id, buffer);
    snprintf(text, sizeof text, "%.*s (%s).", (int)strlen(rule->remedy) - 1, rule->remedy,
             words ? words : "");
    put_field(markdown, "Remedy", words ? text : rule->remedy);
    put_field(markdown, markdown ? "`--fix`" : "--fix", rule->repair);
    const struct pk_threshold_info *threshold;
    for (size_t i = 0; (threshold = pk_threshold_at(i)); i++) {
        if (threshold->rule != rule)
            continue;
        snprintf(text, sizeof text, "`%s: %g`. %s", threshold->key, threshold->value,
                 threshold->meaning);
        put_field(markdown, "Threshold", text);
    }
}

static void list(const struct cli *cli, bool markdown) {
    if (markdown)
        puts("# Rules\n\nThese are the rules that [`profkit validate`](validating.md) checks. To "
             "read about one of them in a\n"
             "terminal, run:\n\n    profkit explain stale-functions\n\n"
             "A [policy](validating.md#policy) can change each severity and each threshold. This "
             "page is written by\n`profkit explain --markdown`.");
    else
        puts("'profkit explain RULE' describes one of these rules, and its thresholds.");
    const struct pk_rule_info *rule;
    for (size_t i = 0; (rule = pk_rule_at(i)); i++) {
        if (!i || strcmp(rule->topic, pk_rule_at(i - 1)->topic) != 0)
            printf(markdown ? "\n## %s\n" : "\n%s:\n", rule->topic);
        if (markdown) {
            putchar('\n');
            describe(cli, rule, true);
        } else {
            printf("  %-33s %s%s\n", rule->id, pk_severity_name(rule->severity),
                   rule->repair ? ", repairable" : "");
        }
    }
}

static const char *rule_name(const void *arg, size_t index) {
    (void)arg;
    return pk_rule_at(index) ? pk_rule_at(index)->id : NULL;
}

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    const struct request *request = arg;
    if (!operands.count)
        list(cli, request->markdown);
    for (size_t i = 0; i < operands.count; i++) {
        size_t index = 0;
        while (pk_rule_at(index) && strcmp(pk_rule_at(index)->id, operands.items[i]) != 0)
            index++;
        if (!pk_rule_at(index))
            return cli_unknown(cli, "rule", operands.items[i], rule_name, NULL);
        fputs(i ? "\n" : "", stdout);
        describe(cli, pk_rule_at(index), request->markdown);
    }
    return 0;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "[RULE]...",
    .summary = "Describe a rule of 'validate', or list them",
    .examples = "dominant-counter",
    .options = options,
    .request_size = sizeof(struct request),
    .run = run,
};
