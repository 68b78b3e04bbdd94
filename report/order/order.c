/* An order of functions for the linker, from temporal traces. A trace is cut into periods, each
 * twice as long as the last. A function has a feature for each period by whose end it had run. */
#include "report/llvm/show.h"
#include "report/order/bisection.h"
#include "support/options.h"
#include "support/sort.h"
#include "support/text/lines.h"

struct function {
    uint64_t guid;
    size_t earliest;   /* its lowest position in any trace */
    size_t last_trace; /* that it was seen in, counted from 1 */
    uint32_t feature_count;
    uint32_t place; /* in the order */
};

/* A function's first call in one trace, which gives it the features from `first` up to `end`. */
struct call {
    uint32_t function, first, end;
};

struct ordering {
    const pk_profile *profile;
    const struct pk_llvm_order_options *options;
    size_t training_traces;
    PK_ARRAY(struct function) functions;
    struct pk_id_index by_guid;
    PK_ARRAY(struct call) calls;
    size_t feature_count;
    uint32_t *holders; /* how many functions have each feature */
    struct pk_order_item *items;
    struct pk_arena arena;
};

static uint32_t find_function(const struct ordering *ordering, uint64_t guid) {
    PK_EACH_CANDIDATE (id, &ordering->by_guid, guid)
        if (ordering->functions.items[id].guid == guid)
            return id;
    return PK_NONE;
}

static uint32_t period_of(size_t position) {
    return position ? (uint32_t)(64 - __builtin_clzll(position)) : 0;
}

static pk_error *add_trace(struct ordering *ordering, size_t index) {
    const struct pk_trace *trace = &ordering->profile->counters.traces.items[index];
    size_t first_call = ordering->calls.count;
    uint32_t periods = trace->length ? period_of(trace->length - 1) + 1 : 0;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&ordering->calls, trace->length));
    for (size_t i = 0; i < trace->length; i++) {
        uint32_t id = find_function(ordering, trace->guids[i]);
        if (id == PK_NONE) {
            id = (uint32_t)ordering->functions.count;
            PK_TRY_ALLOC(
                PK_ARRAY_PUSH(&ordering->functions, (struct function){trace->guids[i], i}) &&
                pk_index_add(&ordering->by_guid, trace->guids[i], id));
        }
        struct function *function = &ordering->functions.items[id];
        function->earliest = PK_MIN(function->earliest, i);
        if (function->last_trace != index + 1) {
            ordering->calls.items[ordering->calls.count++] =
                (struct call){id, (uint32_t)ordering->feature_count + period_of(i)};
        }
        function->last_trace = index + 1;
    }
    ordering->feature_count += periods;
    for (size_t i = first_call; i < ordering->calls.count; i++)
        ordering->calls.items[i].end = (uint32_t)ordering->feature_count;
    return NULL;
}

/* A feature that most functions have would only blur the rest. Those end each trace. */
static pk_error *drop_common_features(struct ordering *ordering) {
    uint32_t *holders =
        pk_arena_zeroed(&ordering->arena, ordering->feature_count + 1, sizeof *holders);
    PK_TRY_ALLOC(ordering->holders = holders);
    for (size_t i = 0; i < ordering->calls.count; i++) {
        holders[ordering->calls.items[i].first]++;
        holders[ordering->calls.items[i].end]--;
    }
    for (size_t i = 1; i < ordering->feature_count; i++)
        holders[i] += holders[i - 1];
    for (size_t i = 0; i < ordering->feature_count; i++)
        holders[i] = holders[i] > ordering->functions.count / 2 ? 0 : holders[i];
    for (size_t i = 0; i < ordering->calls.count; i++) {
        struct call *call = &ordering->calls.items[i];
        while (call->end > call->first && !holders[call->end - 1])
            call->end--;
        ordering->functions.items[call->function].feature_count += call->end - call->first;
    }
    return NULL;
}

/* They start in the order of their earliest calls, and then of their GUIDs. */
static pk_error *make_items(struct ordering *ordering) {
    struct function *functions = ordering->functions.items;
    size_t count = ordering->functions.count;
    struct pk_keyed *keys = pk_arena_allocate(&ordering->arena, count, 2 * sizeof *keys);
    ordering->items = pk_arena_allocate(&ordering->arena, count, sizeof *ordering->items);
    PK_TRY_ALLOC(keys && ordering->items);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct pk_keyed){functions[i].guid, i};
    pk_sort_keyed_with(keys, count, keys + count);
    for (size_t i = 0; i < count; i++)
        keys[i].key = functions[keys[i].value].earliest;
    pk_sort_keyed_with(keys, count, keys + count);
    for (uint32_t i = 0; i < count; i++) {
        struct function *function = &functions[keys[i].value];
        uint32_t *room = pk_arena_allocate(&ordering->arena, function->feature_count, sizeof *room);
        PK_TRY_ALLOC(room);
        ordering->items[i] = (struct pk_order_item){(uint32_t)keys[i].value, 0, room};
        function->place = i;
    }
    for (size_t i = 0; i < ordering->calls.count; i++) {
        struct call call = ordering->calls.items[i];
        struct pk_order_item *item = &ordering->items[functions[call.function].place];
        while (call.first < call.end)
            item->features[item->feature_count++] = call.first++;
    }
    return NULL;
}

static pk_error *compute(struct ordering *ordering, unsigned threads) {
    size_t traces = ordering->profile->counters.traces.count, held = ordering->options->test_traces;
    if (held && held >= traces)
        return pk_error_with_fault(pk_error_new(PK_ERROR_USAGE,
                                                "%zu test traces leave none of the %zu to order by",
                                                held, traces),
                                   PK_FAULT_TOO_MANY_TEST_TRACES);
    ordering->training_traces = traces - held;
    for (size_t i = 0; i < ordering->training_traces; i++)
        PK_TRY(add_trace(ordering, i));
    if (!ordering->functions.count)
        return NULL;
    PK_TRY(drop_common_features(ordering));
    PK_TRY(make_items(ordering));
    PK_TRY(pk_order_by_bisection(ordering->items, ordering->functions.count, ordering->holders,
                                 ordering->feature_count, threads));
    for (uint32_t i = 0; i < ordering->functions.count; i++)
        ordering->functions.items[ordering->items[i].id].place = i;
    return NULL;
}

/* Adds up, over every call of the test traces, how many pages its trace has touched so far. */
static pk_error *put_page_faults(struct ordering *ordering, struct pk_sink *out) {
    enum { FUNCTIONS_PER_PAGE = 32 };
    const struct pk_counters *counters = &ordering->profile->counters;
    size_t *touched_by = pk_arena_zeroed(
        &ordering->arena, ordering->functions.count / FUNCTIONS_PER_PAGE + 1, sizeof *touched_by);
    PK_TRY_ALLOC(touched_by);
    uint64_t area = 0;
    for (size_t trace = ordering->training_traces; trace < counters->traces.count; trace++) {
        for (size_t i = 0, pages = 0; i < counters->traces.items[trace].length; i++) {
            uint32_t id = find_function(ordering, counters->traces.items[trace].guids[i]);
            if (id == PK_NONE)
                continue;
            size_t *page = &touched_by[ordering->functions.items[id].place / FUNCTIONS_PER_PAGE];
            pages += *page != trace;
            *page = trace;
            area += pages;
        }
    }
    pk_put_format(out, "# Total area under the page fault curve: %e\n", (double)(float)area);
    return NULL;
}

static pk_error *put_order(struct pk_sink *out, void *arg) {
    struct ordering *ordering = arg;
    const struct pk_names *names = &ordering->profile->names;
    pk_put_figure(out, "# Ordered ", ordering->functions.count, " functions\n");
    if (ordering->options->test_traces)
        PK_TRY(put_page_faults(ordering, out));
    pk_put_text(out, "# Warning: Mach-O may prefix symbols with \"_\" depending on the linkage and "
                     "this output does not take that into account. Some post-processing may be "
                     "required before passing to the linker via -order_file.\n");
    for (size_t i = 0; i < ordering->functions.count; i++) {
        pk_name_id id =
            pk_names_find_guid(names, ordering->functions.items[ordering->items[i].id].guid);
        bool has_text = id != PK_NONE && pk_name_text(names, id).size;
        struct pk_span name = has_text ? pk_name_text(names, id) : pk_span_of(""), symbol = name;
        struct pk_span file = pk_split(&symbol, ';');
        if (symbol.size && file.size) {
            pk_put_text(out, "# ");
            pk_put_span(out, file);
            pk_put_char(out, '\n');
        }
        pk_put_span(out, symbol.size ? symbol : name);
        pk_put_char(out, '\n');
    }
    return NULL;
}

static pk_error *order(const char *input, struct pk_destination to,
                       const struct pk_llvm_order_options *options) {
    struct pk_llvm_order_options loaded;
    struct pk_read_options read;
    PK_TRY(PK_TAKE_OPTIONS(&loaded, options));
    PK_TRY(pk_take_read_options(&read, loaded.read));
    read.kinds = PK_COUNTERS | PK_HEAP;
    pk_profile *profile;
    PK_TRY(pk_listing_read(input, &read, &profile));
    struct ordering ordering = {profile, &loaded};
    pk_error *error = pk_names_index_guids(&profile->names, read.threads)
                          ? compute(&ordering, read.threads)
                          : pk_error_no_memory();
    if (!error)
        error = pk_listing_write(to, loaded.escape, put_order, &ordering);
    PK_ARRAY_FREE(&ordering.functions);
    PK_ARRAY_FREE(&ordering.calls);
    pk_index_release(&ordering.by_guid);
    pk_arena_release(&ordering.arena);
    pk_profile_free(profile);
    return error;
}

pk_error *pk_llvm_order(const char *input, const char *output,
                        const struct pk_llvm_order_options *options) {
    return order(input, pk_to_file(output), options);
}

pk_error *pk_llvm_order_memory(const char *input, const struct pk_llvm_order_options *options,
                               char **text, size_t *size) {
    return order(input, pk_to_memory(text, size), options);
}
