/* A raw heap profile has a listing of its own, with segments, symbols and histograms. */
#include "formats/debug_files.h"
#include "formats/heap/raw.h"
#include "formats/heap/yaml.h"
#include "report/llvm/show.h"

#include <inttypes.h>

struct listing {
    struct pk_raw_heap raw;
    pk_profile *profile;
};

static void put_frames(const pk_profile *profile, uint32_t stack, const char *opening,
                       struct pk_sink *out) {
    const struct pk_heap *heap = &profile->heap;
    for (; stack != PK_NONE; stack = heap->stacks.items[stack].caller) {
        struct pk_heap_frame frame = heap->frames.items[heap->stacks.items[stack].frame];
        pk_put_text(out, opening);
        pk_put_figure(out,
                      "      -\n        Function: ", pk_name_guid(&profile->names, frame.function),
                      "\n        SymbolName: ");
        pk_put_span(out, pk_name_text(&profile->names, frame.function));
        pk_put_figure(out, "\n        LineOffset: ", frame.line_offset, "\n");
        pk_put_figure(out, "        Column: ", frame.column, "\n");
        pk_put_figure(out, "        Inline: ", frame.inlined, "\n");
    }
}

static void put_allocation(const struct listing *listing,
                           const struct pk_heap_allocation *allocation, struct pk_sink *out) {
    struct pk_heap_info info = pk_heap_info_of(allocation);
    const uint64_t *histogram =
        listing->raw.contexts.items[info.values[PK_HEAP_HISTOGRAM]].histogram;
    info.values[PK_HEAP_HISTOGRAM] = 0;
    pk_put_text(out, "    -\n      Callstack:\n");
    put_frames(listing->profile, allocation->stack, "", out);
    pk_put_text(out, "      MemInfoBlock:\n");
    for (unsigned id = 1; id <= PK_HEAP_LAST_FIELD; id++) {
        pk_put_name(out, "        ", pk_span_of(pk_heap_fields[id].llvm_name), "");
        pk_put_figure(out, ": ", info.values[id], "\n");
    }
    for (uint64_t i = 0, count = info.values[PK_HEAP_HISTOGRAM_SIZE]; i < count; i++)
        pk_put_figure(out, i ? " " : "        AccessHistogramValues: ", histogram[i],
                      i + 1 < count ? "" : "\n");
}

static void put_header(const struct listing *listing, struct pk_sink *out) {
    const struct pk_heap *heap = &listing->profile->heap;
    const struct pk_raw_dump *dump = &listing->raw.dumps.items[listing->raw.dumps.count - 1];
    size_t allocations = 0, allocating = 0;
    for (size_t i = 0; i < heap->functions.count; i++) {
        allocations += heap->functions.items[i].allocations.count;
        allocating += heap->functions.items[i].allocations.count > 0;
    }
    pk_put_format(out,
                  "MemprofProfile:\n  Summary:\n    Version: %u\n    NumSegments: %zu\n"
                  "    NumMibInfo: %zu\n    NumAllocFunctions: %zu\n    NumStackOffsets: %zu\n"
                  "  Segments:\n",
                  dump->version, dump->segment_count, allocations, allocating,
                  listing->raw.symbolized);
    for (size_t i = 0; i < dump->segment_count; i++) {
        const struct pk_raw_segment *segment = &dump->segments[i];
        struct pk_build_id_text id = pk_build_id_text(segment->build_id);
        pk_put_format(out,
                      "  -\n    BuildId: %s\n    Start: 0x%" PRIX64 "\n    End: 0x%" PRIX64
                      "\n    Offset: 0x%" PRIX64 "\n",
                      *id.digits ? id.digits : "<None>", segment->start, segment->end,
                      segment->offset);
    }
}

static pk_error *put_listing(struct pk_sink *out, void *arg) {
    const struct listing *listing = arg;
    const pk_profile *profile = listing->profile;
    PK_TRY(pk_heap_yaml_print_summary(profile, out));
    put_header(listing, out);
    pk_put_text(out, "  Records:\n");
    for (size_t i = 0; i < profile->heap.functions.count; i++) {
        const struct pk_heap_function *function = &profile->heap.functions.items[i];
        pk_put_figure(out, "  -\n    FunctionGUID: ", pk_name_guid(&profile->names, function->name),
                      function->allocations.count ? "\n    AllocSites:\n" : "\n");
        for (size_t j = 0; j < function->allocations.count; j++)
            put_allocation(listing, &function->allocations.items[j], out);
        pk_put_text(out, function->calls.count ? "    CallSites:\n" : "");
        for (size_t j = 0; j < function->calls.count; j++)
            put_frames(profile, function->calls.items[j].stack, "    -\n", out);
    }
    return NULL;
}

static pk_error *load(struct listing *listing, struct pk_span bytes,
                      const struct pk_read_options *options) {
    PK_TRY(pk_profile_new(PK_HEAP, &listing->profile));
    PK_TRY(pk_raw_heap_parse(&listing->raw, bytes));
    PK_TRY(pk_raw_heap_symbolize(&listing->raw, options, listing->profile));
    PK_TRY_ALLOC(pk_names_index_guids(&listing->profile->names, options->threads));
    return NULL;
}

pk_error *pk_show_raw_heap(struct pk_span bytes, struct pk_destination to,
                           const struct pk_llvm_show_options *options) {
    struct listing listing = {.raw.links_histograms = true};
    pk_error *error = load(&listing, bytes, options->read);
    if (!error)
        error = pk_listing_write(to, options->escape, put_listing, &listing);
    pk_profile_free(listing.profile);
    pk_raw_heap_release(&listing.raw);
    return error;
}
