/* `show` of an instrumentation profile. Records come in the order of the file. */
#include "formats/instr/instr.h"
#include "report/llvm/show.h"
#include "report/overlap/hotness.h"
#include "support/io/ordered_output.h"
#include "support/os/parallel.h"

enum { RECORDS_PER_RANGE = 512, THREADS_FROM = 8192 };

enum treatment { OMITTED, AS_TEXT, NAME_ONLY, PSEUDO, BELOW_CUTOFF, RANKED, IN_FULL };

struct lister {
    const pk_profile *profile;
    const struct pk_llvm_show_options *options;
    struct pk_sink *out;
    bool ir_level;
    bool shows_kind[PK_VALUE_KIND_COUNT];
    size_t shown;
    const struct pk_record *first_shown;
    size_t below_cutoff;
    PK_ARRAY(struct pk_keyed) hottest; /* complemented largest count, and name */
    struct pk_site_statistics statistics[PK_VALUE_KIND_COUNT];
    struct pk_summary summary;
};

/* In the order of the listing. */
static const struct {
    unsigned kind;
    bool even_without_sites;
    const char *count, *results, *statistics;
} site_headings[] = {
    {PK_INDIRECT_CALL, true, "    Indirect Call Site Count: ", "    Indirect Target Results:\n",
     "Statistics for indirect call sites profile:\n"},
    {PK_VTABLE, true, "    Number of instrumented vtables: ", "    VTable Results:\n",
     "Statistics for vtable profile:\n"},
    {PK_MEMOP_SIZE, false,
     "    Number of Memory Intrinsics Calls: ", "    Memory Intrinsic Size Results:\n",
     "Statistics for memory intrinsic calls sizes profile:\n"},
};

static void put_name(const struct lister *lister, const char *before, uint64_t name,
                     const char *after) {
    pk_put_text(lister->out, before);
    pk_put_span(lister->out, pk_name_text(&lister->profile->names, (pk_name_id)name));
    pk_put_text(lister->out, after);
}

static void put_hex_digits(struct pk_sink *out, uint64_t value, size_t digits) {
    for (char *to = pk_sink_claim(out, digits); digits; value >>= 4)
        to[--digits] = "0123456789abcdef"[value & 15];
}

static void put_heading(const struct lister *lister, const struct pk_record *record) {
    if (record == lister->first_shown)
        pk_put_text(lister->out, "Counters:\n");
    put_name(lister, "  ", record->name, ":\n    Hash: 0x");
    put_hex_digits(lister->out, record->data.hash, 16);
    pk_put_figure(lister->out, "\n    Counters: ", record->data.counter_count, "");
}

static bool shows_sites(const struct lister *lister, const struct pk_record_data *data,
                        size_t row) {
    unsigned kind = site_headings[row].kind;
    return lister->shows_kind[kind] &&
           (site_headings[row].even_without_sites || data->site_counts[kind]);
}

static void put_function(const struct lister *lister, const struct pk_record *record) {
    struct pk_sink *out = lister->out;
    const struct pk_record_data *data = &record->data;
    put_heading(lister, record);
    pk_put_char(out, '\n');
    if (!lister->ir_level)
        pk_put_figure(out, "    Function count: ", data->counts[0], "\n");
    for (size_t row = 0; row < PK_COUNT_OF(site_headings); row++)
        if (shows_sites(lister, data, row))
            pk_put_figure(out, site_headings[row].count, data->site_counts[site_headings[row].kind],
                          "\n");
    if (lister->options->counts) {
        pk_put_text(out, "    Block counts: [");
        for (size_t i = !lister->ir_level; i < data->counter_count; i++) {
            pk_put_decimal(out, data->counts[i]);
            if (i + 1 < data->counter_count)
                pk_put_text(out, ", ");
        }
        pk_put_text(out, "]\n");
    }
    for (size_t row = 0; row < PK_COUNT_OF(site_headings); row++) {
        if (!shows_sites(lister, data, row))
            continue;
        unsigned kind = site_headings[row].kind;
        pk_put_text(out, site_headings[row].results);
        pk_show_sites(lister->profile, data, kind, out);
    }
}

static bool is_wanted(const struct lister *lister, const struct pk_record *record) {
    const char *part = lister->options->function;
    struct pk_span name = pk_name_text(&lister->profile->names, record->name);
    return lister->options->all_functions ||
           (part && memmem(name.data, name.size, part, strlen(part)));
}

static uint64_t max_of(const struct pk_record_data *data) {
    uint64_t max = 0;
    for (size_t i = 0; i < data->counter_count; i++)
        max = PK_MAX(max, data->counts[i]);
    return max;
}

static enum treatment treatment_of(const struct lister *lister, const struct pk_record *record) {
    const struct pk_llvm_show_options *options = lister->options;
    const struct pk_record_data *data = &record->data;
    if (lister->ir_level &&
        pk_record_is_cs(lister->profile->counters.flags, data) != options->context_sensitive)
        return OMITTED;
    bool wanted = data->counter_count && is_wanted(lister, record);
    if (wanted && options->as_text)
        return AS_TEXT;
    if (options->covered)
        return max_of(data) ? NAME_ONLY : OMITTED;
    if (pk_record_is_pseudo(data))
        return wanted ? PSEUDO : OMITTED;
    if (options->value_cutoff && max_of(data) < options->value_cutoff)
        return BELOW_CUTOFF;
    return options->below_cutoff ? OMITTED : wanted ? IN_FULL : RANKED;
}

/* Gathers the closing figures in a pass of its own, so that threads can format the records. */
static pk_error *tally(struct lister *lister, const struct pk_record *record) {
    enum treatment treatment = treatment_of(lister, record);
    lister->below_cutoff += treatment == BELOW_CUTOFF;
    if ((treatment == PSEUDO || treatment == IN_FULL) && !lister->shown++)
        lister->first_shown = record;
    if (treatment >= RANKED && (lister->options->top || lister->options->hot_functions))
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&lister->hottest,
                                   (struct pk_keyed){~max_of(&record->data), record->name}));
    for (unsigned kind = 0; treatment == IN_FULL && kind < PK_VALUE_KIND_COUNT; kind++)
        if (lister->shows_kind[kind])
            PK_TRY_ALLOC(pk_count_sites(&record->data, kind, &lister->statistics[kind]));
    return NULL;
}

static void put_below_cutoff(const struct lister *lister, const struct pk_record *record) {
    uint64_t sum = 0;
    for (size_t i = 0; i < record->data.counter_count; i++)
        sum += record->data.counts[i];
    put_name(lister, "  ", record->name, ": (Max = ");
    pk_put_decimal(lister->out, max_of(&record->data));
    pk_put_figure(lister->out, " Sum = ", sum, ")\n");
}

static void put_range(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    struct lister lister = *(const struct lister *)arg;
    lister.out = out;
    for (size_t id = begin; id < end; id++) {
        const struct pk_record *record = &lister.profile->counters.records.items[id];
        enum treatment treatment = treatment_of(&lister, record);
        if (treatment == IN_FULL) {
            put_function(&lister, record);
        } else if (treatment == AS_TEXT) {
            pk_text_show_record(lister.profile, record, out);
        } else if (treatment == NAME_ONLY) {
            put_name(&lister, "", record->name, "\n");
        } else if (treatment == BELOW_CUTOFF && lister.options->below_cutoff) {
            put_below_cutoff(&lister, record);
        } else if (treatment == PSEUDO) {
            put_heading(&lister, record);
            pk_put_text(out, record->data.counts[0] == PK_PSEUDO_HOT ? "    <PseudoHot>\n"
                                                                     : "    <PseudoWarm>\n");
        }
    }
}

static void put_overview(const struct lister *lister, const struct pk_summary *summary) {
    struct pk_sink *out = lister->out;
    const struct pk_llvm_show_options *options = lister->options;
    unsigned flags = lister->profile->counters.flags;
    if (lister->ir_level)
        pk_put_format(out,
                      "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                      !!(flags & PK_ENTRY_FIRST), !!(flags & PK_LOOP_ENTRIES));
    else
        pk_put_text(out, "Instrumentation level: Front-end\n");
    if (options->all_functions || options->function)
        pk_put_figure(out, "Functions shown: ", lister->shown, "\n");
    pk_put_summary(out, summary);
    if (options->value_cutoff) {
        pk_put_figure(out, "Number of functions with maximum count (< ", options->value_cutoff, "");
        pk_put_figure(out, "): ", lister->below_cutoff, "\n");
        pk_put_figure(out, "Number of functions with maximum count (>= ", options->value_cutoff,
                      "");
        pk_put_figure(out, "): ", summary->functions - lister->below_cutoff, "\n");
    }
}

static pk_error *put_hottest(struct lister *lister, const struct pk_summary *summary) {
    const struct pk_llvm_show_options *options = lister->options;
    const struct pk_keyed *items = lister->hottest.items;
    size_t count = lister->hottest.count;
    PK_TRY_ALLOC(pk_sort_keyed(lister->hottest.items, count));
    if (options->top)
        pk_put_figure(lister->out, "Top ", options->top,
                      " functions with the largest internal block counts: \n");
    for (size_t i = 0; i < count && i < options->top; i++) {
        put_name(lister, "  ", items[i].value, "");
        pk_put_figure(lister->out, ", max count = ", ~items[i].key, "\n");
    }
    if (!options->hot_functions)
        return NULL;
    uint64_t cutoff = options->hot.cutoff ? options->hot.cutoff : PK_HOT_CUTOFF;
    if (summary->cutoffs[summary->cutoff_count - 1].per_million < cutoff)
        return pk_error_new(PK_ERROR_USAGE,
                            "Desired percentile exceeds the maximum cutoff: hot functions need a "
                            "cutoff of at least %u",
                            (unsigned)cutoff);
    uint64_t threshold = pk_hot_threshold(summary, options->hot);
    pk_put_figure(lister->out, "# Hot count threshold: ", threshold, "\n");
    for (size_t i = 0; i < count && ~items[i].key >= threshold; i++)
        put_name(lister, "", items[i].value, "\n");
    return NULL;
}

static void put_binary_ids(const pk_profile *profile, struct pk_sink *out) {
    const struct pk_counters *counters = &profile->counters;
    if (counters->binary_ids.count || pk_format_is(profile->meta.row, PK_FORMAT_INDEXED))
        pk_put_text(out, "Binary IDs: \n");
    for (size_t i = 0; i < counters->binary_ids.count; i++) {
        for (size_t j = 0; j < counters->binary_ids.items[i].size; j++)
            put_hex_digits(out, (uint8_t)counters->binary_ids.items[i].data[j], 2);
        pk_put_char(out, '\n');
    }
}

static void put_traces(const pk_profile *profile, struct pk_sink *out) {
    const struct pk_counters *counters = &profile->counters;
    pk_put_figure(out, "Temporal Profile Traces (samples=", counters->traces.count, "");
    pk_put_figure(out, " seen=", counters->trace_stream_size, "):\n");
    for (size_t i = 0; i < counters->traces.count; i++) {
        const struct pk_trace *trace = &counters->traces.items[i];
        pk_put_figure(out, "  Temporal Profile Trace ", i, "");
        pk_put_figure(out, " (weight=", trace->weight, "");
        pk_put_figure(out, " count=", trace->length, "):\n");
        for (size_t j = 0; j < trace->length; j++) {
            pk_put_text(out, "    ");
            pk_put_name_of_guid(out, profile, trace->guids[j]);
            pk_put_char(out, '\n');
        }
    }
}

static pk_error *put_closing(struct lister *lister, uint64_t version) {
    const struct pk_llvm_show_options *options = lister->options;
    put_overview(lister, &lister->summary);
    PK_TRY(put_hottest(lister, &lister->summary));
    for (size_t row = 0; lister->shown && row < PK_COUNT_OF(site_headings); row++) {
        if (!lister->shows_kind[site_headings[row].kind])
            continue;
        pk_put_text(lister->out, site_headings[row].statistics);
        pk_show_site_statistics(&lister->statistics[site_headings[row].kind], lister->out);
    }
    if (options->detailed_summary)
        pk_put_cutoffs(lister->out, &lister->summary);
    if (options->binary_ids)
        put_binary_ids(lister->profile, lister->out);
    if (options->version)
        pk_put_figure(lister->out, "Profile version: ", version, "\n");
    if (options->traces)
        put_traces(lister->profile, lister->out);
    return NULL;
}

static pk_error *tally_or_summarize(void *arg, size_t task) {
    struct lister *lister = arg;
    const struct pk_llvm_show_options *options = lister->options;
    const struct pk_counters *counters = &lister->profile->counters;
    if (task == 1)
        return pk_counters_summarize(
            lister->profile,
            lister->ir_level && options->context_sensitive ? PK_SUMMARY_CS : PK_SUMMARY_MAIN,
            options->cutoff_count ? options->cutoffs : NULL, options->cutoff_count,
            &lister->summary);
    for (size_t id = 0; id < counters->records.count; id++)
        PK_TRY(tally(lister, &counters->records.items[id]));
    return NULL;
}

static pk_error *list(struct lister *lister, uint64_t version) {
    const struct pk_llvm_show_options *options = lister->options;
    const struct pk_counters *counters = &lister->profile->counters;
    if (options->below_cutoff && !options->as_text)
        pk_put_figure(lister->out, "The list of functions with the maximum counter less than ",
                      options->value_cutoff, ":\n");
    if (options->as_text && lister->ir_level)
        pk_put_text(lister->out, ":ir\n");
    PK_TRY(pk_parallel_tasks(counters->records.count < THREADS_FROM ? 1 : options->read->threads, 2,
                             tally_or_summarize, lister));
    if (lister->shown || options->as_text || options->covered || options->below_cutoff)
        pk_put_in_parallel(lister->out, options->read->threads, counters->records.count,
                           RECORDS_PER_RANGE, put_range, lister);
    return options->as_text || options->covered ? NULL : put_closing(lister, version);
}

pk_error *pk_show_counters(pk_profile *profile, const struct pk_llvm_show_options *options,
                           struct pk_sink *out) {
    if (options->syntax != PK_LISTING_TEXT)
        return pk_error_new(PK_ERROR_USAGE, "%s output is not supported for instr profiles",
                            options->syntax == PK_LISTING_JSON ? "JSON" : "YAML");
    if (options->call_targets || options->vtables || options->as_text || options->traces)
        PK_TRY_ALLOC(pk_names_index_guids(&profile->names, options->read->threads));
    /* Of a raw file, the whole version word is shown. */
    uint64_t version = profile->meta.version;
    if (pk_format_is(profile->meta.row, PK_FORMAT_ONE_RUN))
        version |= (uint64_t)profile->counters.flags << PK_FLAGS_SHIFT;
    struct lister lister = {profile, options, out, profile->counters.flags & PK_IR_LEVEL,
                            .shows_kind = {[PK_INDIRECT_CALL] = options->call_targets,
                                           [PK_MEMOP_SIZE] = options->memop_sizes,
                                           [PK_VTABLE] = options->vtables}};
    /* The hash alone says whether an IR record is context-sensitive, whatever the header says. */
    if (lister.ir_level)
        pk_counters_set_flags(profile, profile->counters.flags | PK_CONTEXT_SENSITIVE);
    pk_error *error = list(&lister, version);
    PK_ARRAY_FREE(&lister.hottest);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        PK_ARRAY_FREE(&lister.statistics[kind].by_size);
    return error;
}
