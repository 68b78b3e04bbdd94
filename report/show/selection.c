#include "report/show/selection.h"

#include "model/names/demangle.h"
#include "model/names/name_filter.h"
#include "support/os/parallel.h"

#include <inttypes.h>
#include <stdio.h>

struct selecting {
    const struct pk_view *view;
    struct pk_strings patterns;
    bool *selected;
};

enum { NAMES_PER_TASK = 4096 };

/* A signature pasted from a ranking is full of characters that mean something in an expression. */
static bool is_spelled_out(struct pk_strings patterns, struct pk_span name) {
    for (size_t i = 0; i < patterns.count; i++)
        if (pk_span_is(name, patterns.items[i]))
            return true;
    return false;
}

static bool matches(struct pk_filter *filter, struct pk_strings patterns, struct pk_name name) {
    if (pk_filter_passes(&name, filter))
        return true;
    struct pk_demangled buffer;
    char text[sizeof buffer.text + 1];
    if (name.text) {
        struct pk_span readable = pk_demangle((struct pk_span){name.text, name.length}, &buffer);
        if (is_spelled_out(patterns, readable))
            return true;
        if (readable.data == name.text)
            return false;
        memcpy(text, readable.data, readable.size);
        text[readable.size] = '\0';
    } else {
        snprintf(text, sizeof text, "0x%" PRIx64, name.guid);
    }
    return pk_filter_passes(&(struct pk_name){text, strlen(text)}, filter);
}

/* Each task has a filter of its own, since regexec locks a compiled expression. */
static pk_error *select_some(void *arg, size_t task) {
    const struct selecting *selecting = arg;
    struct pk_filter *filter;
    PK_TRY(pk_filter_new(selecting->patterns, (struct pk_strings){0}, &filter));
    size_t end = PK_MIN((task + 1) * NAMES_PER_TASK, selecting->view->profile->names.entries.count);
    for (size_t id = task * NAMES_PER_TASK; id < end; id++)
        selecting->selected[id] =
            matches(filter, selecting->patterns, pk_view_name(selecting->view, (pk_name_id)id));
    pk_error *error = pk_filter_check(filter);
    pk_filter_free(filter);
    return error;
}

pk_error *pk_select_names(const struct pk_view *view, struct pk_strings patterns, bool **selected) {
    *selected = NULL;
    if (!patterns.count)
        return NULL;
    size_t count = view->profile->names.entries.count;
    PK_TRY_ALLOC(*selected = pk_allocate(count, sizeof **selected));
    PK_TRY(pk_parallel_tasks(0, count / NAMES_PER_TASK + 1, select_some,
                             &(struct selecting){view, patterns, *selected}));
    return memchr(*selected, true, count) ? NULL : pk_nothing_selected(view);
}

pk_error *pk_nothing_selected(const struct pk_view *view) {
    pk_error *error = pk_error_new(PK_ERROR_EMPTY, "no function matches");
    return pk_error_suggest(pk_error_in_file(error, pk_profile_origin(view->profile)),
                            PK_REMEDY_LIST_FUNCTIONS, "see which names there are");
}
