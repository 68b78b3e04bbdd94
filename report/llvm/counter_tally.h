/* The first pass of `show` over instrumentation records. It gathers the closing figures and finds
 * any damage before a line is written. Threads share it, as they share the second pass. */
#ifndef PK_REPORT_LLVM_COUNTER_TALLY_H
#define PK_REPORT_LLVM_COUNTER_TALLY_H

#include "formats/instr/indexed_table.h"
#include "model/summary.h"
#include "report/llvm/show.h"

/* The records come from the model, or straight from an indexed file. They lie at numbered places,
 * which are the model's records or the file's buckets. */
struct pk_counter_listing {
    const pk_profile *profile;
    const struct pk_indexed_pass *file; /* NULL if the profile holds the records */
    const struct pk_llvm_show_options *options;
    size_t record_count, place_count;
    unsigned flags;
    bool shows_kind[PK_VALUE_KIND_COUNT];
};

struct pk_counter_listing pk_counter_listing_of(const pk_profile *profile,
                                                const struct pk_indexed_pass *file,
                                                const struct pk_llvm_show_options *options);
/* Visits the records at the places [begin, end), and adds a file's entries to `*seen`. */
pk_error *pk_listing_visit(const struct pk_counter_listing *listing, size_t begin, size_t end,
                           pk_record_visitor *visit, void *arg, uint64_t *seen);

enum pk_treatment {
    PK_LIST_NOT,
    PK_LIST_AS_TEXT,
    PK_LIST_NAME_ONLY,
    PK_LIST_PSEUDO,
    PK_LIST_BELOW_CUTOFF,
    PK_LIST_IF_HOT,
    PK_LIST_IN_FULL,
};

static inline uint64_t pk_largest_count(const struct pk_record_data *data) {
    uint64_t max = 0;
    for (size_t i = 0; i < data->counter_count; i++)
        max = PK_MAX(max, data->counts[i]);
    return max;
}

static inline enum pk_treatment pk_treatment_of(const struct pk_counter_listing *listing,
                                                struct pk_span name,
                                                const struct pk_record_data *data) {
    const struct pk_llvm_show_options *options = listing->options;
    if ((listing->flags & PK_IR_LEVEL) &&
        pk_record_is_cs(listing->flags, data) != options->context_sensitive)
        return PK_LIST_NOT;
    const char *part = options->function;
    bool wanted =
        data->counter_count &&
        (options->all_functions || (part && memmem(name.data, name.size, part, strlen(part))));
    if (wanted && options->as_text)
        return PK_LIST_AS_TEXT;
    if (options->covered)
        return pk_largest_count(data) ? PK_LIST_NAME_ONLY : PK_LIST_NOT;
    if (pk_record_is_pseudo(data))
        return wanted ? PK_LIST_PSEUDO : PK_LIST_NOT;
    if (options->value_cutoff && pk_largest_count(data) < options->value_cutoff)
        return PK_LIST_BELOW_CUTOFF;
    return options->below_cutoff ? PK_LIST_NOT : wanted ? PK_LIST_IN_FULL : PK_LIST_IF_HOT;
}

struct pk_counter_tally {
    size_t shown, below_cutoff;
    /* For the lists of hot functions: a complemented largest count, and an index of `names`. */
    PK_ARRAY(struct pk_keyed) hottest;
    PK_ARRAY(struct pk_span) names;
    struct pk_site_statistics statistics[PK_VALUE_KIND_COUNT];
    struct pk_summary summary;
};

/* Release the tally even after a failure. */
pk_error *pk_tally_counters(const struct pk_counter_listing *listing,
                            struct pk_counter_tally *tally);
void pk_counter_tally_release(struct pk_counter_tally *tally);

/* The second pass, and the closing figures. */
pk_error *pk_list_counters(const struct pk_counter_listing *listing, struct pk_counter_tally *tally,
                           struct pk_sink *out);

#endif
