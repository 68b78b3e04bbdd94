#include "convert/merge/merger.h"

#include "support/options.h"

enum { USUAL_MAX_TRACES = 100, USUAL_TRACE_LENGTH = 10000 };

static void parse(struct pk_load *load, pk_merger *merger) {
    pk_load_parse(load, merger, false);
    if (merger->options.skip)
        pk_load_salvage(load, merger);
    if (load->form == PK_LOAD_PROFILE)
        pk_source_close(&load->source);
}

pk_error *pk_merger_new(const struct pk_merge_options *options, pk_merger **out) {
    pk_merger checked = {0};
    *out = NULL;
    PK_TRY(PK_TAKE_OPTIONS(&checked.options, options));
    PK_TRY(pk_take_read_options(&checked.read, checked.options.read));
    pk_merger *merger = *out = malloc(sizeof *merger);
    PK_TRY_ALLOC(merger);
    *merger = checked;
    merger->read.threads = merger->options.threads;
    merger->read.keep_repeats = false;
    merger->callbacks = (struct pk_input_callbacks){parse, pk_merge_commit};
    merger->queue.output = merger->options.output;
    merger->queue.listener = &merger->options.listener;
    return NULL;
}

pk_error *pk_merger_add_file(pk_merger *merger, const char *path, uint64_t weight) {
    return pk_queue_add_path(&merger->queue, path, weight);
}

pk_error *pk_merger_add_list(pk_merger *merger, const char *path) {
    return pk_queue_add_list(&merger->queue, path);
}

const char *pk_merger_input(const pk_merger *merger, size_t index, uint64_t *weight) {
    if (index >= merger->queue.inputs.count)
        return NULL;
    *weight = merger->queue.inputs.items[index].weight;
    return merger->queue.inputs.items[index].path;
}

struct pk_merge_step pk_merger_step(const pk_merger *merger, uint64_t weight) {
    const struct pk_merge_options *options = &merger->options;
    return (struct pk_merge_step){
        .weight = weight,
        .lossy = options->lossy,
        .will_settle = true,
        .max_traces = options->max_traces ? options->max_traces : USUAL_MAX_TRACES,
        .trace_length = options->trace_length ? options->trace_length : USUAL_TRACE_LENGTH,
        .listener = &options->listener};
}

static pk_error *conclude(pk_merger *merger) {
    const struct pk_merge_counts *counts = &merger->counts;
    const pk_profile *sum = merger->result;
    bool holds_nothing = !sum->names.entries.count && !pk_blocks_have_slots(&sum->blocks);
    if ((holds_nothing && counts->skipped) ||
        (!counts->merged && (!merger->options.allow_no_input || counts->ignored == counts->queued)))
        return pk_error_with_fault(
            pk_error_new(PK_ERROR_EMPTY,
                         "no profile can be merged: of %zu inputs, %zu are damaged, %zu empty "
                         "and %zu not profiles",
                         counts->queued, counts->skipped, counts->empty, counts->ignored),
            PK_FAULT_NO_INPUTS);
    if (!merger->result->kinds)
        merger->result->kinds = merger->read.kinds == PK_SAMPLES ? PK_SAMPLES : PK_COUNTERS;
    struct pk_merge_step step = pk_merger_step(merger, 1);
    PK_TRY(pk_profile_settle(merger->result, &step));
    PK_TRY_ALLOC(pk_names_seal(&merger->result->names, merger->options.threads));
    return NULL;
}

pk_error *pk_merger_finish(pk_merger *merger, pk_profile **out) {
    *out = NULL;
    merger->counts = (struct pk_merge_counts){.queued = merger->queue.inputs.count};
    if (!merger->counts.queued)
        return pk_error_advise(
            pk_error_with_fault(pk_error_new(PK_ERROR_EMPTY, "no input files specified"),
                                PK_FAULT_NO_INPUTS),
            "the directories and lists that were named hold none");
    PK_TRY(pk_merger_run(merger));
    PK_TRY(conclude(merger));
    *out = merger->result;
    merger->result = NULL;
    return NULL;
}

const struct pk_merge_counts *pk_merger_counts(const pk_merger *merger) {
    return &merger->counts;
}

void pk_merger_free(pk_merger *merger) {
    if (!merger)
        return;
    pk_profile_free(merger->result);
    pk_queue_release(&merger->queue);
    free(merger);
}
