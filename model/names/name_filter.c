#include "model/names/name_filter.h"

#include <errno.h>
#include <regex.h>

struct pattern {
    struct pk_span source;
    uint64_t guid;
    bool literal;
    regex_t compiled;
};

typedef PK_ARRAY(struct pattern) pattern_list;

struct pk_filter {
    pattern_list include;
    pattern_list exclude;
    bool out_of_memory;
};

/* glibc's regexec costs microseconds a name, and most patterns are plain words. An MSVC name, with
 * its leading '?', is no valid expression and means itself. */
static bool is_literal(const char *source) {
    return source[0] == '?' || !strpbrk(source, "\\^$.|?*+()[]{}");
}

static pk_error *compile(struct pk_strings sources, pattern_list *patterns) {
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(patterns, sources.count));
    for (size_t i = 0; i < sources.count; i++, patterns->count++) {
        struct pattern *pattern = &patterns->items[i];
        pattern->source = pk_span_of(sources.items[i]);
        pattern->guid = pk_md5_low(pattern->source);
        pattern->literal = is_literal(sources.items[i]);
        int status = pattern->literal
                         ? 0
                         : regcomp(&pattern->compiled, sources.items[i], REG_EXTENDED | REG_NOSUB);
        PK_TRY_ALLOC(status != REG_ESPACE);
        if (status != 0) {
            char reason[128];
            regerror(status, &pattern->compiled, reason, sizeof reason);
            pk_error *error = pk_error_new(PK_ERROR_USAGE, "bad regular expression '%s': %s",
                                           sources.items[i], reason);
            pk_error_set_fault(error, PK_FAULT_BAD_PATTERN, (uint64_t)status);
            return error;
        }
    }
    return NULL;
}

static bool matches(const struct pattern *pattern, const struct pk_name *name,
                    bool *out_of_memory) {
    if (!name->text)
        return name->guid == pattern->guid;
    if (pattern->literal)
        return memmem(name->text, name->length, pattern->source.data, pattern->source.size) != NULL;
    /* glibc reports a failed allocation as no match. */
    errno = 0;
    int status = regexec(&pattern->compiled, name->text, 0, NULL, 0);
    *out_of_memory |= status == REG_ESPACE || (status && errno == ENOMEM);
    return status == 0;
}

static bool matches_any(const pattern_list *patterns, const struct pk_name *name,
                        bool *out_of_memory) {
    for (size_t i = 0; i < patterns->count; i++)
        if (matches(&patterns->items[i], name, out_of_memory))
            return true;
    return false;
}

static void release_patterns(pattern_list *patterns) {
    for (size_t i = 0; i < patterns->count; i++)
        if (!patterns->items[i].literal)
            regfree(&patterns->items[i].compiled);
    PK_ARRAY_FREE(patterns);
}

bool pk_filter_passes(const struct pk_name *name, void *filter) {
    struct pk_filter *patterns = filter;
    return (!patterns->include.count ||
            matches_any(&patterns->include, name, &patterns->out_of_memory)) &&
           !matches_any(&patterns->exclude, name, &patterns->out_of_memory);
}

pk_error *pk_filter_check(const struct pk_filter *filter) {
    return filter->out_of_memory ? pk_error_no_memory() : NULL;
}

pk_error *pk_filter_new(struct pk_strings include, struct pk_strings exclude,
                        struct pk_filter **out) {
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    pk_error *error = compile(include, &(*out)->include);
    if (!error)
        error = compile(exclude, &(*out)->exclude);
    if (error) {
        pk_filter_free(*out);
        *out = NULL;
    }
    return error;
}

void pk_filter_free(struct pk_filter *filter) {
    if (!filter)
        return;
    release_patterns(&filter->include);
    release_patterns(&filter->exclude);
    free(filter);
}
