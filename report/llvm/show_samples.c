/* `show` of a sample profile: which records, and what follows them. */
#include "report/llvm/show.h"
#include "report/overlap/hotness.h"
#include "support/io/ordered_output.h"

enum { RECORDS_PER_RANGE = 16 };

struct walker {
    struct pk_sample_printer printer;
    const struct pk_sample_syntax *syntax;
    PK_ARRAY(const struct pk_sample_node *) open; /* outermost first */
};

static const struct pk_sample_node *innermost(const struct walker *walker) {
    return walker->open.count ? walker->open.items[walker->open.count - 1] : NULL;
}

static void close_to(struct walker *walker, size_t depth) {
    while (walker->open.count > depth) {
        const struct pk_sample_node *node = walker->open.items[--walker->open.count];
        walker->syntax->close(&walker->printer, node, innermost(walker));
    }
}

static pk_error *put_record(struct walker *walker, const struct pk_sample_record *record) {
    walker->printer.record = record;
    PK_EACH_SAMPLE_NODE (node, record->nodes) {
        close_to(walker, node->depth);
        walker->syntax->open(&walker->printer, node, innermost(walker));
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&walker->open, node));
    }
    close_to(walker, 0);
    return NULL;
}

static void release(struct walker *walker) {
    PK_ARRAY_FREE(&walker->open);
    PK_ARRAY_FREE(&walker->printer.targets);
}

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
    struct walker walker; /* each range starts from a copy */
    const uint32_t *order;
};

static void put_range(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    const struct listing *listing = arg;
    struct walker walker = listing->walker;
    const pk_profile *profile = walker.printer.profile;
    const struct pk_sample_record *records = profile->samples.records.items;
    walker.printer.out = out;
    for (size_t i = begin; i < end; i++) {
        if (i + 1 < end)
            prefetch_names(profile, records[listing->order[i + 1]].nodes, false);
        prefetch_names(profile, records[listing->order[i]].nodes, true);
        if (walker.syntax == &pk_sample_json)
            pk_put_char(out, i ? ',' : '[');
        pk_sink_fail(out, put_record(&walker, &records[listing->order[i]]));
    }
    release(&walker);
}

static pk_error *put_all(const struct walker *walker, unsigned threads) {
    const pk_profile *profile = walker->printer.profile;
    size_t count = profile->samples.records.count;
    struct pk_sample_order order;
    PK_TRY(pk_sample_order_make(profile, threads, &order));
    pk_put_in_parallel(walker->printer.out, threads, count, RECORDS_PER_RANGE, put_range,
                       &(struct listing){*walker, order.standard});
    if (walker->syntax == &pk_sample_json)
        pk_put_text(walker->printer.out, count ? "\n]\n" : "[]\n");
    pk_sample_order_release(&order);
    return NULL;
}

/* As in llvm-profdata, a name without a record gets an empty one. With contexts, no name has one.
 */
static pk_error *put_one(struct walker *walker, struct pk_span function) {
    const pk_profile *profile = walker->printer.profile;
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
    return put_record(walker, id == PK_NONE ? &none : &samples->records.items[id]);
}

static pk_error *put_records(const pk_profile *profile, const struct pk_llvm_show_options *options,
                             struct pk_sink *out) {
    bool json = options->syntax == PK_LISTING_JSON;
    bool all = options->all_functions || !options->function;
    if (json && !all)
        return pk_error_new(PK_ERROR_USAGE, "the JSON format is supported only when all functions "
                                            "are to be printed");
    struct walker walker = {{profile, out}, json ? &pk_sample_json : &pk_sample_prose};
    pk_error *error = all ? put_all(&walker, options->read->threads)
                          : put_one(&walker, pk_span_of(options->function));
    release(&walker);
    return error;
}

pk_error *pk_show_names(const struct pk_names *names, struct pk_sink *out) {
    size_t count = names->entries.count;
    pk_name_id *order = pk_allocate(count, sizeof *order);
    for (pk_name_id id = 0; order && id < count; id++)
        order[id] = id;
    bool sorted = order && pk_names_sort(names, order, count, 0);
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
    PK_TRY(put_records(profile, options, out));
    if (options->symbols) {
        pk_put_text(out, "======== Dump profile symbol list ========\n");
        PK_TRY(pk_show_names(&profile->samples.symbols, out));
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
