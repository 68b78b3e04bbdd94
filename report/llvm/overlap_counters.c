/* `overlap` of instrumentation profiles. */
#include "report/llvm/overlap.h"

struct lister {
    const struct pk_overlap_job *job;
    struct pk_sink functions; /* held back, since nothing is listed if a profile counts nothing */
};

static void put_sum(struct pk_sink *out, const char *label, double sum) {
    if (sum < 0x1p64)
        pk_put_figure(out, label, (uint64_t)sum, "\n");
    else
        pk_put_format(out, "%s%.0f\n", label, sum);
}

static void put_family(struct pk_sink *out, const struct pk_counter_overlap *overlap,
                       struct pk_span family, const struct pk_count_shares *shares) {
    pk_put_name(out, "  ", family, "");
    pk_put_share(out, " profile overlap: ", shares->common);
    if (overlap->mismatched) {
        pk_put_name(out, "  Mismatched count percentage (", family, "");
        pk_put_share(out, "): ", shares->mismatched);
    }
    if (overlap->test_only) {
        pk_put_name(out, "  Percentage of ", family, "");
        pk_put_share(out, " profile only in test_profile: ", shares->test_only);
    }
    pk_put_name(out, "  ", family, "");
    put_sum(out, " profile base count sum: ", shares->base_sum);
    pk_put_name(out, "  ", family, "");
    put_sum(out, " profile test count sum: ", shares->test_sum);
}

static void put_shares(struct pk_sink *out, const struct pk_counter_overlap *overlap) {
    static const char *const families[PK_VALUE_KIND_COUNT] = {"IndirectCall", "MemOP", "VTable"};
    put_family(out, overlap, pk_span_of("Edge"), &overlap->shares.edges);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++) {
        const struct pk_count_shares *shares = &overlap->shares.values[kind];
        if (shares->base_sum > 0 || shares->test_sum > 0)
            put_family(out, overlap, pk_span_of(families[kind]), shares);
    }
}

static void put_function(const struct pk_counter_pair *pair, void *arg) {
    struct lister *lister = arg;
    const struct pk_llvm_overlap_options *options = &lister->job->options;
    const pk_profile *test = lister->job->profiles[PK_TEST];
    const struct pk_record *record = &test->counters.records.items[pair->test_record];
    struct pk_span name = pk_name_text(&test->names, record->name);
    if (!(options->has_value_cutoff && pair->test_max >= options->value_cutoff) &&
        !pk_overlap_asks_for(options, name))
        return;
    struct pk_sink *out = &lister->functions;
    pk_put_name(out, "Function level:\n  Function: ", name, "");
    pk_put_figure(out, " (Hash=", record->data.hash, ")\n");
    pk_put_figure(out, "  # of edge counters overlap: ", record->data.counter_count, "\n");
    put_shares(out, &(struct pk_counter_overlap){.shares = pair->shares});
}

static void put_report(struct pk_sink *out, const struct lister *lister,
                       const struct pk_counter_overlap *overlap) {
    const struct pk_count_shares *edges = &overlap->shares.edges;
    if (edges->base_sum == 0 || edges->test_sum == 0) {
        pk_diagnose(&lister->job->listener, PK_WARN(PK_FAULT_ALL_ZERO_COUNTS, .file = NULL),
                    "Sum of edge counts for profile %s is 0.",
                    lister->job->paths[edges->base_sum == 0 ? PK_BASE : PK_TEST]);
        return;
    }
    pk_put_span(out, pk_sink_bytes(&lister->functions));
    pk_put_overlap_title(out, lister->job);
    pk_put_figure(out, "  # of functions overlap: ", overlap->matched, "\n");
    if (overlap->mismatched)
        pk_put_figure(out, "  # of functions mismatch: ", overlap->mismatched, "\n");
    if (overlap->test_only)
        pk_put_figure(out, "  # of functions only in test_profile: ", overlap->test_only, "\n");
    put_shares(out, overlap);
}

pk_error *pk_list_counter_overlap(struct pk_sink *out, void *arg) {
    const struct pk_overlap_job *job = arg;
    struct lister lister = {job};
    bool by_function = job->options.has_value_cutoff || job->options.function;
    struct pk_overlap_options options = {.size = sizeof options,
                                         .context_sensitive = job->options.context_sensitive,
                                         .visit_counters = by_function ? put_function : NULL,
                                         .arg = &lister};
    struct pk_counter_overlap overlap;
    pk_sink_fail(
        &lister.functions,
        pk_overlap_counters(job->profiles[PK_BASE], job->profiles[PK_TEST], &options, &overlap));
    pk_error *error = pk_sink_finish(&lister.functions);
    if (!error)
        put_report(out, &lister, &overlap);
    pk_sink_release(&lister.functions);
    return error;
}
