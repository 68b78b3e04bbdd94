/* The steps of the analysis, and its public functions. */
#include "report/runs/runs.h"

#include "support/io/destination.h"
#include "support/options.h"

static pk_error *rank(struct pk_runs *runs) {
    const struct pk_run_counts *counts = runs->training.runs;
    size_t count = runs->training.run_count;
    PK_TRY_ALLOC((runs->rows = pk_allocate_zeroed(count, sizeof *runs->rows)) &&
                 (runs->order = pk_allocate(count, 2 * sizeof *runs->order)));
    double *factors = pk_allocate(count, sizeof *factors);
    PK_TRY_ALLOC(factors);
    for (size_t i = 0; i < count; i++) {
        runs->order[i] = (struct pk_keyed){~counts[i].total, i};
        runs->total = pk_saturating_add(runs->total, counts[i].total);
        factors[i] = pk_count_share(1, counts[i].total);
    }
    pk_sort_keyed_with(runs->order, count, runs->order + count);
    pk_round_factors(factors, count);
    for (size_t i = 0; i < count; i++)
        runs->rows[i].equal_weight = factors[i];
    free(factors);
    return NULL;
}

pk_error *pk_runs_compute(pk_merger *merger, const struct pk_runs_options *options,
                          struct pk_runs *runs) {
    if (merger->options.consume || merger->result || (unsigned)options->by > PK_BY_DIRECTORY)
        return pk_error_new(PK_ERROR_USAGE, "runs are listed by a known grouping, from a merger "
                                            "that has not run and does not consume");
    PK_TRY(pk_training_read(merger, options, &runs->training));
    PK_TRY(pk_view_open(merger->result, false, &runs->view));
    PK_TRY(rank(runs));
    PK_TRY(pk_find_sole_reach(runs));
    PK_TRY(pk_sketch_runs(runs, merger->options.threads));
    PK_TRY(pk_find_twins(runs, merger->options.threads));
    return pk_find_smallest_set(runs);
}

void pk_runs_release(struct pk_runs *runs) {
    pk_training_release(&runs->training);
    pk_view_release(&runs->view);
    PK_ARRAY_FREE(&runs->sole);
    free(runs->rows);
    free(runs->order);
    free(runs->sketches);
    *runs = (struct pk_runs){0};
}

struct request {
    struct pk_runs_options options;
    struct pk_runs runs;
};

static pk_error *produce(struct pk_sink *out, void *arg) {
    const struct request *request = arg;
    const struct pk_runs_options *options = &request->options;
    struct pk_printer printer = {out, (enum pk_style)options->format, options->width,
                                 options->mangled, options->remedy_words};
    pk_printer_start(&printer);
    pk_print_runs(&printer, &request->runs, options->top);
    pk_printer_finish(&printer);
    return NULL;
}

static pk_error *show_runs(pk_merger *merger, struct pk_destination to,
                           const struct pk_runs_options *options) {
    struct request request = {0};
    PK_TRY(PK_TAKE_OPTIONS(&request.options, options));
    PK_TRY(pk_check_format(request.options.format));
    pk_input_guard *outer = pk_guard_enter(merger->guard);
    pk_error *error = pk_runs_compute(merger, &request.options, &request.runs);
    if (!error)
        error = pk_write_to(to, produce, &request);
    pk_guard_leave(outer);
    pk_runs_release(&request.runs);
    return error;
}

pk_error *pk_show_runs(pk_merger *merger, const char *path, const struct pk_runs_options *options) {
    return show_runs(merger, pk_to_file(path), options);
}

pk_error *pk_show_runs_memory(pk_merger *merger, const struct pk_runs_options *options, char **text,
                              size_t *size) {
    return show_runs(merger, pk_to_memory(text, size), options);
}
