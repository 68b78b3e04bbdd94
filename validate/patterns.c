/* Function patterns. Only `*` is special: `?` and brackets occur in MSVC and Objective-C names. */
#include "validate/policy.h"

#include "model/canonical.h"
#include "support/md5.h"
#include "support/text/demangle.h"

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

static struct pk_span without_parameters(struct pk_span name) {
    const char *close = memrchr(name.data, ')', name.size);
    size_t depth = 0;
    for (size_t size = close ? (size_t)(close - name.data) + 1 : 0; size > 1; size--) {
        depth += name.data[size - 1] == ')';
        if (name.data[size - 1] == '(' && !--depth)
            return (struct pk_span){name.data, size - 1};
    }
    return name;
}

bool pk_patterns_match(const char *const *patterns, size_t count, const struct pk_name *name) {
    if (!name->text) {
        for (size_t i = 0; i < count; i++)
            if (pk_md5_low(pk_span_of(patterns[i])) == name->guid)
                return true;
        return false;
    }
    if (!count)
        return false;
    struct pk_demangled buffer;
    struct pk_span whole = {name->text, name->length}, function = pk_name_split(whole).function;
    struct pk_span readable = pk_demangle(pk_name_stem(function), &buffer);
    const struct pk_span spellings[] = {whole, function, pk_name_stem(function), readable,
                                        without_parameters(readable)};
    for (size_t i = 0; i < count; i++)
        for (size_t form = 0; form < PK_COUNT_OF(spellings); form++)
            if (matches(patterns[i], spellings[form]))
                return true;
    return false;
}
