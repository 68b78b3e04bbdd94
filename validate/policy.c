#include "validate/policy.h"

#include "support/io/foreign.h"
#include "support/io/source.h"
#include "support/text/yaml_reader.h"
#include <profkit/text.h>

enum { POLICY_VERSION = 1, MAX_PATTERNS = 10000 };

static const char *rule_word(const void *arg, size_t index) {
    (void)arg;
    return index < PK_RULE_COUNT ? pk_rules[index].id : NULL;
}

static const char *threshold_word(const void *arg, size_t index) {
    (void)arg;
    return index < PK_THRESHOLD_COUNT ? pk_thresholds[index].key : NULL;
}

struct table {
    const char *what;
    const char *(*word_at)(const void *arg, size_t index);
    bool *seen;
};

/* Takes the next key, and gives its row. False at the end and after a failure. */
static bool take_row(struct pk_yaml *in, struct pk_yaml_map *map, struct table table, size_t *row) {
    struct pk_span key;
    if (!pk_yaml_any_key(in, map, &key))
        return false;
    const char *word;
    for (*row = 0; (word = table.word_at(NULL, *row)) && !pk_span_is(key, word);)
        ++*row;
    if (word && !table.seen[*row])
        return table.seen[*row] = true;
    const char *nearest = word ? NULL : pk_nearest_word(key.data, table.word_at, NULL);
    if (word)
        pk_yaml_fail(in, pk_yaml_line(in), "the %s '%s' is given twice", table.what, word);
    else if (nearest)
        pk_yaml_fail(in, pk_yaml_line(in), "unknown %s '%.*s' (did you mean '%s'?)", table.what,
                     PK_SPAN_ARGS(key), nearest);
    else
        pk_yaml_fail(in, pk_yaml_line(in), "unknown %s '%.*s'", table.what, PK_SPAN_ARGS(key));
    return false;
}

static void read_severities(struct pk_yaml *in, pk_policy *policy) {
    static const char *const words[] = {"off", "note", "warning", "error", NULL};
    struct table table = {"rule", rule_word, policy->has_severity};
    struct pk_yaml_map map = pk_yaml_map(in, NULL, 0);
    for (size_t row; take_row(in, &map, table, &row);)
        policy->severities[row] = (enum pk_severity)pk_yaml_choice(in, words);
}

static void read_thresholds(struct pk_yaml *in, pk_policy *policy) {
    struct table table = {"threshold", threshold_word, policy->has_threshold};
    struct pk_yaml_map map = pk_yaml_map(in, NULL, 0);
    for (size_t row; take_row(in, &map, table, &row);) {
        const char *key = pk_thresholds[row].key;
        double value = policy->thresholds[row] = pk_yaml_double(in);
        if (pk_span_ends_with(pk_span_of(key), "-percent") && (value < 0 || value > 100))
            pk_yaml_fail(in, pk_yaml_line(in), "'%s' is a number from 0 to 100", key);
        else if (value < 0)
            pk_yaml_fail(in, pk_yaml_line(in), "'%s' cannot be negative", key);
    }
}

static void read_pattern(struct pk_yaml *in, struct pk_patterns *patterns) {
    struct pk_span text = pk_yaml_text(in);
    if (!text.size || memchr(text.data, '\0', text.size))
        pk_yaml_fail(in, pk_yaml_line(in), "expected the name of a function, or a pattern");
    if (patterns->texts.entries.count == MAX_PATTERNS)
        pk_yaml_fail(in, pk_yaml_line(in), "a list holds at most %d patterns", MAX_PATTERNS);
    pk_yaml_allocated(in, pk_names_add(&patterns->texts, text) != PK_NONE);
}

static void read_patterns(struct pk_yaml *in, struct pk_patterns *patterns) {
    if (pk_yaml_peek(in) == PK_YAML_SCALAR) {
        read_pattern(in, patterns);
        return;
    }
    for (bool list = pk_yaml_list(in); pk_yaml_item(in, list);)
        read_pattern(in, patterns);
}

static void read_policy(struct pk_yaml *in, void *arg) {
    enum { VERSION, FOR, RULES, THRESHOLDS, IGNORE, REQUIRE_HOT };
    static const char *const keys[] = {"version", "for",         "rules", "thresholds",
                                       "ignore",  "require-hot", NULL};
    static const char *const purposes[] = {"pgo", "coverage", NULL};
    pk_policy *policy = arg;
    struct pk_yaml_map map = pk_yaml_map(in, keys, 1 << VERSION);
    while (pk_yaml_key(in, &map)) {
        if (map.key == FOR)
            policy->purpose = pk_yaml_choice(in, purposes) ? PK_FOR_COVERAGE : PK_FOR_PGO;
        else if (map.key == RULES)
            read_severities(in, policy);
        else if (map.key == THRESHOLDS)
            read_thresholds(in, policy);
        else if (map.key != VERSION)
            read_patterns(in, map.key == IGNORE ? &policy->ignored : &policy->required);
        else if (pk_yaml_u64(in) != POLICY_VERSION)
            pk_yaml_fail(in, pk_yaml_line(in), "only policy version %d is known", POLICY_VERSION);
    }
    pk_yaml_allocated(in,
                      pk_patterns_index(&policy->ignored) && pk_patterns_index(&policy->required));
}

static pk_error *parse(struct pk_span text, pk_policy **out) {
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    return pk_error_suggest(pk_yaml_read(text, read_policy, *out), PK_REMEDY_SEE_POLICY_EXAMPLE,
                            "see the example of a policy");
}

static pk_error *conclude(pk_error *error, pk_policy **policy) {
    if (error) {
        pk_policy_free(*policy);
        *policy = NULL;
    }
    return error;
}

pk_error *pk_policy_read_memory(const void *data, size_t size, pk_policy **out) {
    struct pk_span text = {size ? data : "", size};
    *out = NULL;
    PK_TRY(pk_refuse_foreign(text));
    return conclude(parse(text, out), out);
}

pk_error *pk_policy_read_file(const char *path, pk_policy **out) {
    struct pk_source source = {0};
    *out = NULL;
    PK_TRY(pk_source_open_text(&source, path));
    pk_error *error = pk_source_finish(&source, parse(source.bytes, out));
    if (!error && *out && !((*out)->path = strdup(path)))
        error = pk_error_no_memory();
    return conclude(error, out);
}

void pk_policy_free(pk_policy *policy) {
    if (!policy)
        return;
    pk_patterns_release(&policy->ignored);
    pk_patterns_release(&policy->required);
    free(policy->path);
    free(policy);
}
