/* Only `*` is special: `?` and brackets occur in MSVC and Objective-C names. Patterns are sorted by
 * the text before their first `*`, so a name is compared only with those that start as it does. */
#include "validate/patterns.h"

#include "model/names/canonical.h"
#include "model/names/demangle.h"

struct pk_pattern {
    struct pk_span prefix; /* of its text */
    pk_name_id id;
    /* The nearest earlier pattern whose prefix is a prefix of this one; NULL if there is none. */
    const struct pk_pattern *shorter;
};

static bool starts_with(struct pk_span text, struct pk_span prefix) {
    return text.size >= prefix.size && memcmp(text.data, prefix.data, prefix.size) == 0;
}

/* The first of `pattern` and its shorter ones whose prefix starts `text`. */
static const struct pk_pattern *first_prefix_of(struct pk_span text,
                                                const struct pk_pattern *pattern) {
    while (pattern && !starts_with(text, pattern->prefix))
        pattern = pattern->shorter;
    return pattern;
}

static int by_prefix(const void *left, const void *right) {
    const struct pk_pattern *a = left, *b = right;
    return pk_span_compare(a->prefix, b->prefix);
}

bool pk_patterns_index(struct pk_patterns *patterns) {
    size_t count = patterns->texts.entries.count;
    struct pk_pattern *sorted = patterns->sorted = pk_allocate(count, sizeof *sorted);
    if (!sorted)
        return false;
    for (pk_name_id id = 0; id < count; id++) {
        const char *text = pk_name_text(&patterns->texts, id).data;
        sorted[id] = (struct pk_pattern){{text, strcspn(text, "*")}, id};
    }
    qsort(sorted, count, sizeof *sorted, by_prefix);
    for (size_t i = 1; i < count; i++)
        sorted[i].shorter = first_prefix_of(sorted[i].prefix, &sorted[i - 1]);
    return pk_names_index_guids(&patterns->texts, 1);
}

void pk_patterns_release(struct pk_patterns *patterns) {
    pk_names_release(&patterns->texts);
    free(patterns->sorted);
}

static bool matches(const char *pattern, struct pk_span name) {
    const char *star = strchr(pattern, '*');
    if (!star)
        return pk_span_is(name, pattern);
    size_t head = (size_t)(star - pattern);
    if (name.size < head || memcmp(name.data, pattern, head) != 0)
        return false;
    name = pk_span_from(name, head);
    for (pattern = star + 1; (star = strchr(pattern, '*')); pattern = star + 1) {
        size_t size = (size_t)(star - pattern);
        const char *found = memmem(name.data, name.size, pattern, size);
        if (!found)
            return false;
        name = pk_span_from(name, (size_t)(found - name.data) + size);
    }
    return pk_span_ends_with(name, pattern);
}

/* The pattern with the longest prefix that starts `text`; NULL if there is none. */
static const struct pk_pattern *look_up(const struct pk_patterns *patterns, struct pk_span text) {
    size_t low = 0, high = patterns->texts.entries.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pk_span_compare(patterns->sorted[middle].prefix, text) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? first_prefix_of(text, &patterns->sorted[low - 1]) : NULL;
}

bool pk_patterns_match(const struct pk_patterns *patterns, const struct pk_name *name,
                       pk_pattern_visit *visit, void *arg) {
    if (!patterns->texts.entries.count)
        return false;
    if (!name->text) {
        pk_name_id id = pk_names_find_guid(&patterns->texts, name->guid);
        if (id != PK_NONE && visit)
            visit(id, arg);
        return id != PK_NONE;
    }
    struct pk_demangled buffer;
    struct pk_span whole = {name->text, name->length}, function = pk_name_split(whole).function;
    /* Legacy Rust symbols hold dots of their own. */
    struct pk_span stem = pk_canonical_name(function, PK_CUT_KNOWN);
    stem = pk_legacy_rust_size(stem) ? stem : pk_name_stem(function);
    struct pk_span readable = pk_demangle(stem, &buffer);
    const struct pk_span spellings[] = {whole, function, stem, readable,
                                        pk_without_parameters(readable)};
    bool found = false;
    for (size_t i = 0; i < PK_COUNT_OF(spellings); i++) {
        if (i && pk_span_equal(spellings[i], spellings[i - 1]))
            continue;
        for (const struct pk_pattern *pattern = look_up(patterns, spellings[i]); pattern;
             pattern = pattern->shorter) {
            if (!matches(pattern->prefix.data, spellings[i]))
                continue;
            if (!visit)
                return true;
            visit(pattern->id, arg);
            found = true;
        }
    }
    return found;
}
