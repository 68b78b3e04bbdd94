/* An order of functions for the linker, from temporal traces. A trace is cut into periods, each
 * twice as long as the last. A function has a feature for each period by whose end it had run. */
#include "report/llvm/listing.h"
#include "report/order/bisection.h"
#include "support/options.h"
#include "support/os/parallel.h"
#include "support/sort.h"
#include "support/text/lines.h"

enum { TRACES_PER_TASK = 4, CALLS_FOR_THREADS = 20000 };

/* There is one for each name of the profile. */
struct function {
    uint32_t earliest;   /* its lowest position in any trace */
    uint32_t last_trace; /* that it was seen in, counted from 1; 0 if it is not to be ordered */
    uint32_t feature_count;
    uint32_t place; /* in the order */
};

struct trace {
    pk_name_id *calls; /* PK_NONE in place of a function that has run before */
    size_t length;
    uint32_t first_feature, end_feature;
};

struct ordering {
    pk_profile *profile;
    const struct pk_llvm_order_options *options;
    unsigned threads;
    struct trace *traces;
    size_t training_traces;
    struct function *functions;
    size_t function_count; /* of those to be ordered */
    size_t feature_count;
    uint32_t *holders; /* how many functions have each feature */
    struct pk_order_item *items;
    struct pk_arena arena;
};

static uint32_t period_of(size_t position) {
    return position ? (uint32_t)(64 - __builtin_clzll(position)) : 0;
}

static void look_up_calls(void *arg, size_t begin, size_t end) {
    const struct ordering *ordering = arg;
    for (size_t index = begin; index < end; index++) {
        const struct pk_trace *trace = &ordering->profile->counters.traces.items[index];
        for (size_t i = 0; i < trace->length; i++)
            ordering->traces[index].calls[i] =
                pk_names_find_guid(&ordering->profile->names, trace->guids[i]);
    }
}

/* A traced function without a record gets a name that has only its GUID. */
static pk_error *name_calls(struct ordering *ordering) {
    const struct pk_trace *given = ordering->profile->counters.traces.items;
    size_t count = ordering->profile->counters.traces.count, total = 0;
    struct trace *traces = pk_arena_zeroed(&ordering->arena, count, sizeof *traces);
    for (size_t i = 0; i < count; i++)
        total += given[i].length;
    pk_name_id *calls = pk_arena_allocate(&ordering->arena, total, sizeof *calls);
    PK_TRY_ALLOC((ordering->traces = traces) && calls && total < PK_NONE);
    for (size_t i = 0; i < count; calls += given[i++].length)
        traces[i] = (struct trace){calls, given[i].length};
    pk_parallel_ranges(total < CALLS_FOR_THREADS ? 1 : ordering->threads, count, TRACES_PER_TASK,
                       look_up_calls, ordering);
    for (size_t index = 0; index < count; index++)
        for (size_t i = 0; i < traces[index].length; i++)
            if (traces[index].calls[i] == PK_NONE)
                PK_TRY_ALLOC((traces[index].calls[i] = pk_names_add_guid(
                                  &ordering->profile->names, given[index].guids[i])) != PK_NONE);
    return NULL;
}

static void note_first_calls(struct ordering *ordering, uint32_t index) {
    struct trace *trace = &ordering->traces[index];
    uint32_t *holders = ordering->holders + trace->first_feature;
    for (uint32_t i = 0, first_calls = 0; i < trace->length; i++) {
        struct function *function = &ordering->functions[trace->calls[i]];
        ordering->function_count += !function->last_trace;
        function->earliest = function->last_trace ? PK_MIN(function->earliest, i) : i;
        if (function->last_trace == index + 1)
            trace->calls[i] = PK_NONE;
        else
            first_calls++;
        function->last_trace = index + 1;
        holders[period_of(i)] = first_calls;
    }
}

/* A feature that most functions have would only blur the rest. Those end each trace. */
static void drop_common_features(struct ordering *ordering, struct trace *trace) {
    while (trace->end_feature > trace->first_feature &&
           ordering->holders[trace->end_feature - 1] > ordering->function_count / 2)
        ordering->holders[--trace->end_feature] = 0;
    uint32_t periods = trace->end_feature - trace->first_feature;
    trace->length = (size_t)PK_MIN(trace->length, (UINT64_C(1) << periods) / 2);
    for (size_t i = 0; i < trace->length; i++)
        if (trace->calls[i] != PK_NONE)
            ordering->functions[trace->calls[i]].feature_count += periods - period_of(i);
}

static pk_error *find_features(struct ordering *ordering) {
    for (size_t i = 0; i < ordering->training_traces; i++) {
        struct trace *trace = &ordering->traces[i];
        trace->first_feature = (uint32_t)ordering->feature_count;
        ordering->feature_count += trace->length ? period_of(trace->length - 1) + 1 : 0;
        trace->end_feature = (uint32_t)ordering->feature_count;
    }
    ordering->holders =
        pk_arena_zeroed(&ordering->arena, ordering->feature_count, sizeof *ordering->holders);
    ordering->functions = pk_arena_zeroed(&ordering->arena, ordering->profile->names.entries.count,
                                          sizeof *ordering->functions);
    PK_TRY_ALLOC(ordering->holders && ordering->functions);
    for (uint32_t i = 0; i < ordering->training_traces; i++)
        note_first_calls(ordering, i);
    for (size_t i = 0; i < ordering->training_traces; i++)
        drop_common_features(ordering, &ordering->traces[i]);
    return NULL;
}

/* They start in the order of their earliest calls, and then of their GUIDs. */
static pk_error *make_items(struct ordering *ordering) {
    const struct pk_names *names = &ordering->profile->names;
    struct function *functions = ordering->functions;
    size_t count = 0, total = 0;
    struct pk_keyed *keys =
        pk_arena_allocate(&ordering->arena, ordering->function_count, 2 * sizeof *keys);
    PK_TRY_ALLOC(keys);
    for (pk_name_id id = 0; id < names->entries.count; total += functions[id++].feature_count)
        if (functions[id].last_trace)
            keys[count++] = (struct pk_keyed){pk_name_guid(names, id), id};
    pk_sort_keyed_with(keys, count, keys + count);
    for (size_t i = 0; i < count; i++)
        keys[i].key = functions[keys[i].value].earliest;
    pk_sort_keyed_with(keys, count, keys + count);
    uint32_t *room = pk_arena_allocate(&ordering->arena, total, sizeof *room);
    ordering->items = pk_arena_allocate(&ordering->arena, count, sizeof *ordering->items);
    PK_TRY_ALLOC(room && ordering->items);
    for (uint32_t i = 0; i < count; i++) {
        struct function *function = &functions[keys[i].value];
        ordering->items[i] = (struct pk_order_item){(uint32_t)keys[i].value, 0, room};
        room += function->feature_count;
        function->place = i;
    }
    for (size_t index = 0; index < ordering->training_traces; index++) {
        struct trace trace = ordering->traces[index];
        for (size_t i = 0; i < trace.length; i++) {
            if (trace.calls[i] == PK_NONE)
                continue;
            struct pk_order_item *item = &ordering->items[functions[trace.calls[i]].place];
            uint32_t *next = item->features + item->feature_count;
            for (uint32_t at = trace.first_feature + period_of(i); at < trace.end_feature; at++)
                *next++ = at;
            item->feature_count = (uint32_t)(next - item->features);
        }
    }
    return NULL;
}

static pk_error *compute(struct ordering *ordering) {
    size_t traces = ordering->profile->counters.traces.count, held = ordering->options->test_traces;
    if (held && held >= traces)
        return pk_error_with_fault(pk_error_new(PK_ERROR_USAGE,
                                                "%zu test traces leave none of the %zu to order by",
                                                held, traces),
                                   PK_FAULT_TOO_MANY_TEST_TRACES);
    ordering->training_traces = traces - held;
    PK_TRY_ALLOC(pk_names_index_guids(&ordering->profile->names, ordering->threads));
    PK_TRY(name_calls(ordering));
    PK_TRY(find_features(ordering));
    if (!ordering->function_count)
        return NULL;
    PK_TRY(make_items(ordering));
    PK_TRY(pk_order_by_bisection(ordering->items, ordering->function_count, ordering->holders,
                                 ordering->feature_count, ordering->threads));
    for (uint32_t i = 0; i < ordering->function_count; i++)
        ordering->functions[ordering->items[i].id].place = i;
    return NULL;
}

/* Adds up, over every call of the test traces, how many pages its trace has touched so far. */
static pk_error *put_page_faults(struct ordering *ordering, struct pk_sink *out) {
    enum { FUNCTIONS_PER_PAGE = 32 };
    size_t *touched_by = pk_arena_zeroed(
        &ordering->arena, ordering->function_count / FUNCTIONS_PER_PAGE + 1, sizeof *touched_by);
    PK_TRY_ALLOC(touched_by);
    uint64_t area = 0;
    for (size_t trace = ordering->training_traces; trace < ordering->profile->counters.traces.count;
         trace++) {
        for (size_t i = 0, pages = 0; i < ordering->traces[trace].length; i++) {
            const struct function *function =
                &ordering->functions[ordering->traces[trace].calls[i]];
            if (!function->last_trace)
                continue;
            size_t *page = &touched_by[function->place / FUNCTIONS_PER_PAGE];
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
    pk_put_figure(out, "# Ordered ", ordering->function_count, " functions\n");
    if (ordering->options->test_traces)
        PK_TRY(put_page_faults(ordering, out));
    pk_put_text(out, "# Warning: Mach-O may prefix symbols with \"_\" depending on the linkage and "
                     "this output does not take that into account. Some post-processing may be "
                     "required before passing to the linker via -order_file.\n");
    for (size_t i = 0; i < ordering->function_count; i++) {
        pk_name_id id = ordering->items[i].id;
        bool has_text = pk_name_text(names, id).size;
        struct pk_span name = has_text ? pk_name_text(names, id) : pk_span_of(""), symbol = name;
        struct pk_span file = pk_split(&symbol, ';');
        if (symbol.size && file.size)
            pk_put_name(out, "# ", file, "\n");
        pk_put_name(out, "", symbol.size ? symbol : name, "\n");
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
    struct ordering ordering = {profile, &loaded, read.threads};
    pk_error *error = compute(&ordering);
    if (!error)
        error = pk_listing_write(to, loaded.escape, put_order, &ordering);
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
