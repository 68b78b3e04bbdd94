/* Laid out as LLVM lays it out, since its tests and its users' scripts compare the bytes. */
#include "formats/heap/section_layout.h"
#include "formats/heap/yaml.h"
#include "support/sort.h"
#include "support/text/yaml_text.h"

#include <inttypes.h>

enum { KEY_WIDTH = 16, WRAP_COLUMN = 80 };

struct printer {
    const pk_profile *profile;
    struct pk_sink *out;
    uint32_t fields;
    uint64_t line_start;
    uint64_t flow_column; /* of the bracket that is open */
};

static uint64_t column(const struct printer *printer) {
    return pk_sink_offset(printer->out) - printer->line_start;
}

/* A line is written with its newline before it, and not after it. */
static void put_line(struct printer *printer, size_t indent, const char *text) {
    pk_put_char(printer->out, '\n');
    printer->line_start = pk_sink_offset(printer->out);
    pk_put_repeated(printer->out, ' ', indent);
    pk_put_text(printer->out, text);
}

/* `key` may start with the dash of a list item. */
static void put_key(struct printer *printer, size_t indent, const char *key) {
    size_t size = strlen(key) - (key[0] == '-' ? 2 : 0);
    put_line(printer, indent, key);
    pk_put_char(printer->out, ':');
    pk_put_repeated(printer->out, ' ', size < KEY_WIDTH ? KEY_WIDTH - size : 1);
}

static void put_number(struct printer *printer, size_t indent, const char *key, uint64_t value) {
    put_key(printer, indent, key);
    pk_put_decimal(printer->out, value);
}

/* Starts an item inside brackets; `bracket` is given for the first. */
static void put_flow_item(struct printer *printer, const char *bracket, const char *text) {
    if (bracket)
        printer->flow_column = column(printer);
    pk_put_text(printer->out, bracket ? bracket : ", ");
    if (column(printer) > WRAP_COLUMN)
        put_line(printer, (size_t)printer->flow_column + 2, "");
    pk_put_text(printer->out, text);
}

static void put_guid(struct printer *printer, pk_name_id name) {
    pk_put_hex(printer->out, pk_name_guid(&printer->profile->names, name));
}

static void put_string(struct printer *printer, pk_name_id id) {
    pk_yaml_put_scalar(printer->out, pk_name_text(&printer->profile->heap.strings, id));
}

static void put_stack(struct printer *printer, const char *key, uint32_t stack) {
    const struct pk_heap *heap = &printer->profile->heap;
    if (stack == PK_NONE) {
        put_key(printer, 6, key);
        pk_put_text(printer->out, "[]");
        return;
    }
    put_line(printer, 6, key);
    pk_put_char(printer->out, ':');
    for (; stack != PK_NONE; stack = heap->stacks.items[stack].caller) {
        struct pk_heap_frame frame = pk_heap_top(heap, stack);
        put_line(printer, 10, "- ");
        put_flow_item(printer, "{ ", "Function: ");
        put_guid(printer, frame.function);
        put_flow_item(printer, NULL, "LineOffset: ");
        pk_put_decimal(printer->out, frame.line_offset);
        put_flow_item(printer, NULL, "Column: ");
        pk_put_decimal(printer->out, frame.column);
        put_flow_item(printer, NULL,
                      frame.inlined ? "IsInlineFrame: true }" : "IsInlineFrame: false }");
    }
}

static void put_function(struct printer *printer, const struct pk_heap_function *function) {
    put_key(printer, 2, "- GUID");
    put_guid(printer, function->name);
    if (function->allocations.count)
        put_line(printer, 4, "AllocSites:");
    for (size_t i = 0; i < function->allocations.count; i++) {
        const struct pk_heap_allocation *allocation = &function->allocations.items[i];
        put_stack(printer, "- Callstack", allocation->stack);
        put_line(printer, 8, "MemInfoBlock:");
        for (uint32_t rest = printer->fields; rest; rest &= rest - 1) {
            unsigned id = (unsigned)__builtin_ctz(rest);
            put_number(printer, 10, pk_heap_fields[id].llvm_name, pk_heap_value(allocation, id));
        }
    }
    if (function->calls.count)
        put_line(printer, 4, "CallSites:");
    for (size_t i = 0; i < function->calls.count; i++) {
        const struct pk_heap_call *call = &function->calls.items[i];
        put_stack(printer, "- Frames", call->stack);
        if (!call->callees.count)
            continue;
        put_key(printer, 8, "CalleeGuids");
        for (size_t j = 0; j < call->callees.count; j++) {
            put_flow_item(printer, j ? NULL : "[ ", "");
            put_guid(printer, call->callees.items[j]);
        }
        pk_put_text(printer->out, " ]");
    }
}

static void put_access(struct printer *printer, const struct pk_data_access *access) {
    if (access->key.symbol == PK_NONE) {
        put_number(printer, 4, "- Hash", access->key.hash);
    } else {
        put_key(printer, 4, "- Symbol");
        put_string(printer, access->key.symbol);
    }
    put_number(printer, 6, "AccessCount", access->count);
    if (access->locations.count)
        put_line(printer, 6, "Locations:");
    for (size_t i = 0; i < access->locations.count; i++) {
        put_key(printer, 8, "- FileName");
        put_string(printer, access->locations.items[i].file);
        put_number(printer, 10, "Line", access->locations.items[i].line);
    }
}

/* The most accessed first. */
static pk_error *put_accesses(struct printer *printer, struct pk_keyed *order) {
    const struct pk_heap *heap = &printer->profile->heap;
    for (size_t i = 0; i < heap->accesses.count; i++)
        order[i] = (struct pk_keyed){~heap->accesses.items[i].count, i};
    PK_TRY_ALLOC(pk_sort_keyed(order, heap->accesses.count));
    if (heap->accesses.count)
        put_line(printer, 2, "SampledRecords:");
    for (size_t i = 0; i < heap->accesses.count; i++)
        put_access(printer, &heap->accesses.items[order[i].value]);
    return NULL;
}

static pk_error *put_cold_data(struct printer *printer, pk_name_id *symbols,
                               struct pk_keyed *hashes) {
    const struct pk_heap *heap = &printer->profile->heap;
    size_t symbol_count = 0, hash_count = 0;
    for (size_t i = 0; i < heap->cold_data.count; i++)
        if (heap->cold_data.items[i].symbol == PK_NONE)
            hashes[hash_count++] = (struct pk_keyed){.key = heap->cold_data.items[i].hash};
        else
            symbols[symbol_count++] = heap->cold_data.items[i].symbol;
    PK_TRY_ALLOC(pk_names_sort(&heap->strings, symbols, symbol_count, 1) &&
                 pk_sort_keyed(hashes, hash_count));
    if (symbol_count)
        put_line(printer, 2, "KnownColdSymbols:");
    for (size_t i = 0; i < symbol_count; i++) {
        put_line(printer, 4, "- ");
        put_string(printer, symbols[i]);
    }
    if (hash_count)
        put_key(printer, 2, "KnownColdStrHashes");
    for (size_t i = 0; i < hash_count; i++) {
        put_flow_item(printer, i ? NULL : "[ ", "");
        pk_put_decimal(printer->out, hashes[i].key);
    }
    pk_put_text(printer->out, hash_count ? " ]" : "");
    return NULL;
}

static pk_error *put_data(struct printer *printer) {
    const struct pk_heap *heap = &printer->profile->heap;
    struct pk_keyed *order =
        pk_allocate(PK_MAX(heap->accesses.count, heap->cold_data.count), sizeof *order);
    pk_name_id *symbols = pk_allocate(heap->cold_data.count, sizeof *symbols);
    put_line(printer, 0, "DataAccessProfiles:");
    pk_error *error = order && symbols ? put_accesses(printer, order) : pk_error_no_memory();
    if (order && symbols && !error)
        error = put_cold_data(printer, symbols, order);
    free(order);
    free(symbols);
    return error;
}

pk_error *pk_heap_yaml_print_summary(const pk_profile *profile, struct pk_sink *out) {
    struct pk_heap_summary summary;
    PK_TRY(pk_heap_summarize(profile, &summary));
    pk_put_format(out,
                  "---\n# MemProfSummary:\n"
                  "#   Total contexts: %" PRIu64 "\n"
                  "#   Total cold contexts: %" PRIu64 "\n"
                  "#   Total hot contexts: 0\n"
                  "#   Maximum cold context total size: %" PRIu64 "\n"
                  "#   Maximum warm context total size: %" PRIu64 "\n"
                  "#   Maximum hot context total size: 0\n",
                  summary.contexts, summary.cold_contexts, summary.max_cold_size,
                  summary.max_warm_size);
    if (pk_heap_has_data(&profile->heap))
        pk_put_format(out,
                      "#   Num hot symbols and string literals: %" PRIu64 "\n"
                      "#   Num known cold symbols: %" PRIu64 "\n"
                      "#   Num known cold string literals: %" PRIu64 "\n",
                      summary.accessed_data, summary.cold_symbols, summary.cold_strings);
    return NULL;
}

static pk_error *print(const pk_profile *profile, uint32_t fields, struct pk_sink *out) {
    const struct pk_heap *heap = &profile->heap;
    PK_TRY(pk_heap_yaml_print_summary(profile, out));
    pk_put_text(out, "---");
    struct printer printer = {profile, out, fields};
    if (heap->functions.count || !pk_heap_has_data(heap))
        put_line(&printer, 0, heap->functions.count ? "HeapProfileRecords:" : "{}");
    for (size_t i = 0; i < heap->functions.count; i++)
        put_function(&printer, &heap->functions.items[i]);
    if (pk_heap_has_data(heap))
        PK_TRY(put_data(&printer));
    pk_put_text(out, "\n...\n");
    return NULL;
}

pk_error *pk_heap_yaml_print(const pk_profile *profile, struct pk_sink *out) {
    return print(profile, profile->heap.fields, out);
}

pk_error *pk_heap_yaml_write(const pk_profile *profile, const struct pk_writing *writing,
                             struct pk_sink *out) {
    const struct pk_names *strings = &profile->heap.strings;
    for (pk_name_id id = 0; id < strings->entries.count; id++)
        if (!pk_yaml_can_quote(pk_name_text(strings, id)))
            return pk_error_advise(pk_error_new(PK_ERROR_IMPOSSIBLE,
                                                "'%.*s' is not printable UTF-8",
                                                PK_SPAN_ARGS(pk_name_text(strings, id))),
                                   "the yaml format holds any name");
    return print(profile, pk_heap_chosen_fields(profile, writing->options), out);
}
