/* `show` of an instrumentation profile. Records come in the order of the file. */
#include "report/llvm/counter_tally.h"
#include "report/overlap/hotness.h"
#include "support/io/ordered_output.h"

enum { RECORDS_PER_RANGE = 1024 };

struct lister {
    const struct pk_counter_listing *listing;
    struct pk_counter_tally *tally;
    struct pk_sink *out;
    bool owes_title; /* the title has yet to be put before the first function */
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

static inline void put_hex_digits(struct pk_sink *out, uint64_t value, size_t digits) {
    for (char *to = pk_sink_claim(out, digits); digits; value >>= 4)
        to[--digits] = "0123456789abcdef"[value & 15];
}

static void put_title(struct lister *lister) {
    if (lister->owes_title)
        pk_put_text(lister->out, "Counters:\n");
    lister->owes_title = false;
}

static void put_heading(struct lister *lister, struct pk_span name,
                        const struct pk_record_data *data) {
    struct pk_sink *out = lister->out;
    put_title(lister);
    pk_put_name(out, "  ", name, ":\n    Hash: 0x");
    put_hex_digits(out, data->hash, 16);
    pk_put_figure(out, "\n    Counters: ", data->counter_count, "");
}

static bool shows_sites(const struct lister *lister, const struct pk_record_data *data,
                        size_t row) {
    unsigned kind = site_headings[row].kind;
    return lister->listing->shows_kind[kind] &&
           (site_headings[row].even_without_sites || data->site_counts[kind]);
}

static void put_function(struct lister *lister, struct pk_span name,
                         const struct pk_record_data *data) {
    struct pk_sink *out = lister->out;
    bool has_entry = !(lister->listing->flags & PK_IR_LEVEL);
    put_heading(lister, name, data);
    pk_put_char(out, '\n');
    if (has_entry)
        pk_put_figure(out, "    Function count: ", data->counts[0], "\n");
    for (size_t row = 0; row < PK_COUNT_OF(site_headings); row++)
        if (shows_sites(lister, data, row))
            pk_put_figure(out, site_headings[row].count, data->site_counts[site_headings[row].kind],
                          "\n");
    if (lister->listing->options->counts) {
        pk_put_text(out, "    Block counts: [");
        pk_put_decimals(out, data->counts + has_entry, data->counter_count - has_entry, ", ");
        pk_put_text(out, "]\n");
    }
    for (size_t row = 0; row < PK_COUNT_OF(site_headings); row++) {
        if (!shows_sites(lister, data, row))
            continue;
        unsigned kind = site_headings[row].kind;
        pk_put_text(out, site_headings[row].results);
        pk_show_sites(lister->listing->profile, data, kind, out);
    }
}

static void put_below_cutoff(struct pk_sink *out, struct pk_span name,
                             const struct pk_record_data *data) {
    uint64_t sum = 0;
    for (size_t i = 0; i < data->counter_count; i++)
        sum += data->counts[i];
    pk_put_name(out, "  ", name, ": (Max = ");
    pk_put_decimal(out, pk_largest_count(data));
    pk_put_figure(out, " Sum = ", sum, ")\n");
}

static pk_error *put_record(void *arg, struct pk_span name, const struct pk_record_data *data) {
    struct lister *lister = arg;
    struct pk_sink *out = lister->out;
    enum pk_treatment treatment = pk_treatment_of(lister->listing, name, data);
    if (treatment == PK_LIST_IN_FULL) {
        put_function(lister, name, data);
    } else if (treatment == PK_LIST_AS_TEXT) {
        pk_text_show_record(lister->listing->profile, name, data, out);
    } else if (treatment == PK_LIST_NAME_ONLY) {
        pk_put_name(out, "", name, "\n");
    } else if (treatment == PK_LIST_BELOW_CUTOFF && lister->listing->options->below_cutoff) {
        put_below_cutoff(out, name, data);
    } else if (treatment == PK_LIST_PSEUDO) {
        put_heading(lister, name, data);
        pk_put_text(out,
                    data->counts[0] == PK_PSEUDO_HOT ? "    <PseudoHot>\n" : "    <PseudoWarm>\n");
    }
    return NULL;
}

static void put_range(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    struct lister lister = *(const struct lister *)arg;
    lister.out = out;
    pk_sink_fail(out,
                 pk_listing_visit(lister.listing, begin, end, put_record, &lister, &(uint64_t){0}));
}

/* Functions below the cutoff can precede the title, and then one thread has to find its place. */
static void put_records(struct lister *lister) {
    const struct pk_counter_listing *listing = lister->listing;
    if (!listing->options->below_cutoff)
        put_title(lister);
    size_t ranges = listing->record_count / RECORDS_PER_RANGE + 1;
    pk_put_in_parallel(lister->out, lister->owes_title ? 1 : listing->options->read->threads,
                       listing->place_count, listing->place_count / ranges + 1, put_range, lister);
}

static void put_overview(const struct lister *lister, const struct pk_summary *summary) {
    struct pk_sink *out = lister->out;
    const struct pk_llvm_show_options *options = lister->listing->options;
    unsigned flags = lister->listing->flags;
    if (flags & PK_IR_LEVEL)
        pk_put_format(out,
                      "Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
                      !!(flags & PK_ENTRY_FIRST), !!(flags & PK_LOOP_ENTRIES));
    else
        pk_put_text(out, "Instrumentation level: Front-end\n");
    if (options->all_functions || options->function)
        pk_put_figure(out, "Functions shown: ", lister->tally->shown, "\n");
    pk_put_summary(out, summary);
    if (options->value_cutoff) {
        pk_put_figure(out, "Number of functions with maximum count (< ", options->value_cutoff, "");
        pk_put_figure(out, "): ", lister->tally->below_cutoff, "\n");
        pk_put_figure(out, "Number of functions with maximum count (>= ", options->value_cutoff,
                      "");
        pk_put_figure(out, "): ", summary->functions - lister->tally->below_cutoff, "\n");
    }
}

static pk_error *put_hottest(struct lister *lister, const struct pk_summary *summary) {
    const struct pk_llvm_show_options *options = lister->listing->options;
    const struct pk_keyed *items = lister->tally->hottest.items;
    const struct pk_span *names = lister->tally->names.items;
    size_t count = lister->tally->hottest.count;
    PK_TRY_ALLOC(pk_sort_keyed(lister->tally->hottest.items, count));
    if (options->top)
        pk_put_figure(lister->out, "Top ", options->top,
                      " functions with the largest internal block counts: \n");
    for (size_t i = 0; i < count && i < options->top; i++) {
        pk_put_name(lister->out, "  ", names[items[i].value], "");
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
        pk_put_name(lister->out, "", names[items[i].value], "\n");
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

/* Of a raw file, the whole version word is shown. */
static uint64_t version_of(const pk_profile *profile) {
    bool is_raw = pk_format_is(profile->meta.row, PK_FORMAT_ONE_RUN);
    return profile->meta.version |
           (is_raw ? (uint64_t)profile->counters.flags << PK_FLAGS_SHIFT : 0);
}

static pk_error *put_closing(struct lister *lister) {
    const struct pk_llvm_show_options *options = lister->listing->options;
    put_overview(lister, &lister->tally->summary);
    PK_TRY(put_hottest(lister, &lister->tally->summary));
    for (size_t row = 0; lister->tally->shown && row < PK_COUNT_OF(site_headings); row++) {
        if (!lister->listing->shows_kind[site_headings[row].kind])
            continue;
        pk_put_text(lister->out, site_headings[row].statistics);
        pk_show_site_statistics(&lister->tally->statistics[site_headings[row].kind], lister->out);
    }
    if (options->detailed_summary)
        pk_put_cutoffs(lister->out, &lister->tally->summary);
    if (options->binary_ids)
        put_binary_ids(lister->listing->profile, lister->out);
    if (options->version)
        pk_put_figure(lister->out, "Profile version: ", version_of(lister->listing->profile), "\n");
    if (options->traces)
        put_traces(lister->listing->profile, lister->out);
    return NULL;
}

pk_error *pk_list_counters(const struct pk_counter_listing *listing, struct pk_counter_tally *tally,
                           struct pk_sink *out) {
    const struct pk_llvm_show_options *options = listing->options;
    struct lister lister = {listing, tally, out, .owes_title = tally->shown > 0};
    if (options->below_cutoff && !options->as_text)
        pk_put_figure(out, "The list of functions with the maximum counter less than ",
                      options->value_cutoff, ":\n");
    if (options->as_text && (listing->flags & PK_IR_LEVEL))
        pk_put_text(out, ":ir\n");
    if (tally->shown || options->as_text || options->covered || options->below_cutoff)
        put_records(&lister);
    return options->as_text || options->covered ? NULL : put_closing(&lister);
}
