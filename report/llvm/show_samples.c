/* `show` of a sample profile: which records, and what follows them. */
#include "report/llvm/show.h"
#include "report/overlap/hotness.h"
#include "support/io/ordered_output.h"

enum { RECORDS_PER_RANGE = 16 };

/* Names lie all over memory, and waiting for each in turn would be most of the work. */
static void prefetch_names(const pk_profile *profile, const struct pk_sample_node *top, bool text) {
    const struct pk_name *names = profile->names.entries.items;
    PK_EACH_SAMPLE_NODE (node, top) {
        pk_prefetch(text ? names[node->name].text : (const void *)&names[node->name]);
        PK_EACH_SAMPLE_CELL (cell, node)
            if (cell->kind != PK_CELL_BODY)
                pk_prefetch(text ? names[cell->name].text : (const void *)&names[cell->name]);
    }
}

struct listing {
    const pk_profile *profile;
    const struct pk_sample_syntax *syntax;
    const uint32_t *order;
};

static void put_range(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    const struct listing *listing = arg;
    const pk_profile *profile = listing->profile;
    const struct pk_sample_record *records = profile->samples.records.items;
    struct pk_sample_printer printer = {profile, out};
    for (size_t i = begin; i < end; i++) {
        printer.record = &records[listing->order[i]];
        if (i + 1 < end)
            prefetch_names(profile, records[listing->order[i + 1]].nodes, false);
        prefetch_names(profile, printer.record->nodes, true);
        if (listing->syntax == &pk_sample_json)
            pk_put_char(out, i ? ',' : '[');
        pk_sample_walk(printer.record->nodes, listing->syntax->open, listing->syntax->close,
                       &printer);
    }
    PK_ARRAY_FREE(&printer.targets);
}

static pk_error *put_all(const pk_profile *profile, bool json, unsigned threads,
                         struct pk_sink *out) {
    size_t count = profile->samples.records.count;
    struct pk_sample_order order;
    PK_TRY(pk_sample_order_make(profile, threads, &order));
    struct listing listing = {profile, json ? &pk_sample_json : &pk_sample_prose, order.standard};
    pk_put_in_parallel(out, threads, count, RECORDS_PER_RANGE, put_range, &listing);
    if (json)
        pk_put_text(out, count ? "\n]\n" : "[]\n");
    pk_sample_order_release(&order);
    return NULL;
}

/* As in llvm-profdata, a name without a record gets an empty one. With contexts, no name has one.
 */
static void put_one(const pk_profile *profile, struct pk_span function, struct pk_sink *out) {
    const struct pk_samples *samples = &profile->samples;
    pk_name_id name = pk_names_find(&profile->names, function);
    if (name == PK_NONE)
        name = pk_names_find_guid(&profile->names, pk_md5_low(function));
    uint32_t context = (samples->flags & PK_SAMPLE_CONTEXTS)
                           ? PK_NONE
                           : pk_sample_context_find(samples, PK_NONE, 0, name);
    uint32_t id = context == PK_NONE ? PK_NONE : samples->contexts.items[context].record;
    struct pk_sample_node blank = {.cells = &(struct pk_sample_cell){0}, .size = 1};
    struct pk_sample_record none = {&blank, .context = PK_NONE};
    struct pk_sample_printer printer = {profile, out,
                                        id == PK_NONE ? &none : &samples->records.items[id]};
    pk_sample_walk(printer.record->nodes, pk_sample_prose.open, pk_sample_prose.close, &printer);
    PK_ARRAY_FREE(&printer.targets);
}

pk_error *pk_show_names(const struct pk_names *names, unsigned threads, struct pk_sink *out) {
    size_t count = names->entries.count;
    pk_name_id *order = pk_allocate(count, sizeof *order);
    for (pk_name_id id = 0; order && id < count; id++)
        order[id] = id;
    bool sorted = order && pk_names_sort(names, order, count, threads);
    for (size_t i = 0; sorted && i < count; i++) {
        pk_put_name_or_guid(out, names, order[i]);
        pk_put_char(out, '\n');
    }
    free(order);
    return sorted ? NULL : pk_error_no_memory();
}

pk_error *pk_show_samples(pk_profile *profile, const struct pk_llvm_show_options *options,
                          struct pk_sink *out) {
    if (options->syntax == PK_LISTING_YAML)
        return pk_error_new(PK_ERROR_USAGE, "YAML output is not supported for sample profiles");
    if (options->sections) {
        if (profile->samples.file.sections)
            pk_show_sections(&profile->samples.file, out);
        else
            pk_diagnose(&options->read->listener,
                        PK_WARN(PK_FAULT_NO_SECTIONS_TO_LIST, .file = NULL),
                        "only sample-ext has sections to list");
        return NULL;
    }
    if (profile->samples.flags & PK_SAMPLE_MD5)
        PK_TRY_ALLOC(pk_names_index_guids(&profile->names, options->read->threads));
    bool json = options->syntax == PK_LISTING_JSON;
    if (options->all_functions || !options->function)
        PK_TRY(put_all(profile, json, options->read->threads, out));
    else if (json)
        return pk_error_new(PK_ERROR_USAGE, "the JSON format is supported only when all functions "
                                            "are to be printed");
    else
        put_one(profile, pk_span_of(options->function), out);
    if (options->symbols) {
        pk_put_text(out, "======== Dump profile symbol list ========\n");
        PK_TRY(pk_show_names(&profile->samples.symbols, options->read->threads, out));
    }
    if (options->detailed_summary) {
        struct pk_summary summary;
        PK_TRY(pk_summary_as_read(profile, &summary));
        pk_put_summary(out, &summary);
        pk_put_cutoffs(out, &summary);
    }
    return options->hot_functions || options->top ? pk_show_hot_samples(profile, options, out)
                                                  : NULL;
}
