#include "formats/doc/schema.h"

static const struct pk_heap_words words = {
    .top = {"functions", "data", "memprof-version"},
    .function = {"name", "allocations", "calls"},
    .allocation = {"stack", "measured"},
    .call = {"stack", "callees"},
    .frame = {"function", "offset", "column", "inlined"},
    .data = {"accesses", "cold-symbols", "cold-literals"},
    .access = {"symbol", "literal", "count", "locations"},
    .location = {"file", "line"},
    .read_function = pk_doc_read_name,
    .read_symbol = pk_doc_read_spelled_name,
    .read_file = pk_doc_read_spelled_name,
};

void pk_doc_read_heap(struct pk_yaml *in, pk_profile *profile) {
    pk_heap_tree_read(in, &words, profile);
}

static void write_stack(struct pk_doc *doc, const pk_profile *profile, uint32_t stack) {
    const struct pk_heap *heap = &profile->heap;
    pk_doc_list(doc, "stack", PK_DOC_LINES);
    for (; stack != PK_NONE; stack = heap->stacks.items[stack].caller) {
        struct pk_heap_frame frame = pk_heap_top(heap, stack);
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        pk_doc_name(doc, "function", &profile->names, frame.function);
        pk_doc_number(doc, "offset", frame.line_offset);
        pk_doc_number(doc, "column", frame.column);
        if (frame.inlined)
            pk_doc_literal(doc, "inlined", "true");
        pk_doc_end_map(doc);
    }
    pk_doc_end_list(doc);
}

static void write_function(struct pk_doc *doc, const pk_profile *profile,
                           const struct pk_heap_function *function) {
    pk_doc_map(doc, NULL, PK_DOC_LINES);
    pk_doc_name(doc, "name", &profile->names, function->name);
    PK_DOC_EACH(doc, "allocations", PK_DOC_LINES, i, function->allocations.count) {
        const struct pk_heap_allocation *allocation = &function->allocations.items[i];
        pk_doc_map(doc, NULL, PK_DOC_LINES);
        write_stack(doc, profile, allocation->stack);
        pk_doc_map(doc, "measured", PK_DOC_LINES);
        for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++)
            if (allocation->fields & PK_HEAP_BIT(id))
                pk_doc_number(doc, pk_heap_fields[id].name, pk_heap_value(allocation, id));
        pk_doc_end_map(doc);
        pk_doc_end_map(doc);
    }
    PK_DOC_EACH(doc, "calls", PK_DOC_LINES, i, function->calls.count) {
        const struct pk_heap_call *call = &function->calls.items[i];
        pk_doc_map(doc, NULL, PK_DOC_LINES);
        write_stack(doc, profile, call->stack);
        PK_DOC_EACH(doc, "callees", PK_DOC_INLINE, j, call->callees.count) {
            pk_doc_name(doc, NULL, &profile->names, call->callees.items[j]);
        }
        pk_doc_end_map(doc);
    }
    pk_doc_end_map(doc);
}

static void write_data_key(struct pk_doc *doc, const char *key, const struct pk_heap *heap,
                           struct pk_data_key data) {
    if (data.symbol == PK_NONE)
        pk_doc_hex(doc, key, data.hash);
    else
        pk_doc_name(doc, key, &heap->strings, data.symbol);
}

static void write_data(struct pk_doc *doc, const struct pk_heap *heap) {
    pk_doc_map(doc, "data", PK_DOC_LINES);
    PK_DOC_EACH(doc, "accesses", PK_DOC_LINES, i, heap->accesses.count) {
        const struct pk_data_access *access = &heap->accesses.items[i];
        pk_doc_map(doc, NULL, PK_DOC_INLINE);
        write_data_key(doc, access->key.symbol == PK_NONE ? "literal" : "symbol", heap,
                       access->key);
        pk_doc_number(doc, "count", access->count);
        PK_DOC_EACH(doc, "locations", PK_DOC_INLINE, j, access->locations.count) {
            pk_doc_map(doc, NULL, PK_DOC_INLINE);
            pk_doc_name(doc, "file", &heap->strings, access->locations.items[j].file);
            pk_doc_number(doc, "line", access->locations.items[j].line);
            pk_doc_end_map(doc);
        }
        pk_doc_end_map(doc);
    }
    for (int literals = 0; literals < 2; literals++) {
        pk_doc_list(doc, literals ? "cold-literals" : "cold-symbols", PK_DOC_LINES);
        for (size_t i = 0; i < heap->cold_data.count; i++)
            if ((heap->cold_data.items[i].symbol == PK_NONE) == literals)
                write_data_key(doc, NULL, heap, heap->cold_data.items[i]);
        pk_doc_end_list(doc);
    }
    pk_doc_end_map(doc);
}

pk_error *pk_doc_write_heap(struct pk_doc *doc, const pk_profile *profile) {
    const struct pk_heap *heap = &profile->heap;
    if (heap->has_version)
        pk_doc_number(doc, "memprof-version", heap->version);
    pk_doc_list(doc, "functions", PK_DOC_LINES);
    for (size_t i = 0; i < heap->functions.count; i++)
        write_function(doc, profile, &heap->functions.items[i]);
    pk_doc_end_list(doc);
    if (pk_heap_has_data(heap))
        write_data(doc, heap);
    return NULL;
}
