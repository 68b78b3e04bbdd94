#include "convert/merge/merger.h"
#include "convert/merge/journal.h"

#include "support/options.h"
#include "support/os/parallel.h"

static pk_error *open_output(pk_merger *merger) {
    const struct pk_merge_options *options = &merger->options;
    struct pk_merge_queue *queue = &merger->queue;
    PK_TRY(pk_stored_output_open(&merger->stored, options->output, options->consume));
    if (options->consume && merger->stored.files.files.count)
        PK_TRY(pk_queue_add_path(queue, options->output, 1));
    merger->stored_inputs = queue->inputs.count;
    queue->output = options->add_found_output && !options->consume ? NULL : options->output;
    queue->keep_unlisted = options->skip || options->consume;
    /* The hidden inputs of an earlier merge into this output will be queued. */
    if (!options->consume || !merger->stored.journal->entries.count)
        queue->listener = &options->listener;
    return NULL;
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
    merger->queue.threads = merger->options.threads;
    merger->read.keep_repeats = false;
    merger->callbacks = (struct pk_input_callbacks){pk_merge_open, pk_merge_commit};
    pk_error *error = pk_guard_new(&merger->guard);
    if (!error)
        error = open_output(merger);
    if (error) {
        pk_merger_free(merger);
        *out = NULL;
    }
    return error;
}

pk_error *pk_merger_add_file(pk_merger *merger, const char *path, uint64_t weight) {
    return pk_queue_add_path(&merger->queue, path, weight);
}

pk_error *pk_merger_add_list(pk_merger *merger, const char *path) {
    pk_input_guard *outer = pk_guard_enter(merger->guard);
    pk_error *error = pk_queue_add_list(&merger->queue, path);
    pk_guard_leave(outer);
    return error;
}

pk_error *pk_merger_add_profile(pk_merger *merger, const pk_profile *profile, uint64_t weight) {
    if (!weight)
        return pk_error_new(PK_ERROR_USAGE, "input weight must be a positive integer");
    PK_TRY_ALLOC(
        PK_ARRAY_PUSH(&merger->queue.inputs, (struct pk_queued_input){pk_profile_origin(profile),
                                                                      weight, .profile = profile}));
    return NULL;
}

const char *pk_merger_input(const pk_merger *merger, size_t index, uint64_t *weight) {
    if (index >= merger->queue.inputs.count)
        return NULL;
    *weight = merger->queue.inputs.items[index].weight;
    return merger->queue.inputs.items[index].path;
}

static pk_error *conclude(pk_merger *merger) {
    const struct pk_merge_counts *counts = &merger->counts;
    const pk_profile *sum = merger->result;
    bool holds_nothing =
        !sum->names.entries.count && !pk_blocks_have_slots(&sum->blocks) && !sum->gcov.units.count;
    /* Consuming may begin before the first program has finished. */
    bool may_be_empty = merger->options.consume
                            ? !counts->skipped
                            : merger->options.allow_no_input && counts->ignored < counts->queued;
    if ((holds_nothing && counts->skipped) || (!counts->merged && !may_be_empty))
        return pk_error_with_fault(
            pk_error_new(PK_ERROR_EMPTY,
                         "no profile can be merged: of %zu inputs, %zu are damaged, %zu empty "
                         "and %zu not profiles",
                         counts->queued, counts->skipped, counts->empty, counts->ignored),
            PK_FAULT_NO_INPUTS);
    if (!merger->result->kinds)
        merger->result->kinds = merger->read.kinds == PK_SAMPLES ? PK_SAMPLES : PK_COUNTERS;
    struct pk_merge_step step = pk_merger_step(merger, 1);
    struct pk_read_options read = merger->read;
    read.listener = merger->options.listener;
    PK_TRY(pk_read_finish(merger->result, &read));
    PK_TRY(pk_profile_settle(merger->result, &step));
    PK_TRY_ALLOC(pk_names_index_guids(&merger->result->names, merger->options.threads));
    return NULL;
}

pk_error *pk_merger_sum(pk_merger *merger) {
    merger->counts = (struct pk_merge_counts){.queued = merger->queue.inputs.count};
    if (!merger->counts.queued && !merger->options.consume)
        return pk_error_advise(
            pk_error_with_fault(pk_error_new(PK_ERROR_EMPTY, "no input files specified"),
                                PK_FAULT_NO_INPUTS),
            "the directories and lists that were named hold none");
    PK_TRY(pk_merger_run(merger));
    return conclude(merger);
}

const struct pk_merge_counts *pk_merger_counts(const pk_merger *merger) {
    return &merger->counts;
}

void pk_merger_free(pk_merger *merger) {
    if (!merger)
        return;
    pk_profile_free(merger->result);
    /* If the inputs do not get their names back now, they do in the next merge. */
    if (merger->has_journal)
        pk_error_free(pk_journal_recover(merger->stored.journal));
    pk_stored_output_close(&merger->stored);
    pk_input_guard_free(merger->guard);
    pk_queue_release(&merger->queue);
    free(merger);
}

struct leftovers {
    pk_merger *merger;
    pk_profile *sum;
};

static pk_error *free_one(void *arg, size_t task) {
    const struct leftovers *leftovers = arg;
    if (task == 0)
        pk_merger_free(leftovers->merger);
    else
        pk_profile_free(leftovers->sum);
    return NULL;
}

void pk_merger_free_with_sum(pk_merger *merger, pk_profile *sum) {
    enum { THREADS_FROM = 8192 };
    bool is_large =
        merger && merger->stored.file_lock.held && sum && sum->names.entries.count >= THREADS_FROM;
    pk_parallel_tasks(is_large ? merger->options.threads : 1, 2, free_one,
                      &(struct leftovers){merger, sum});
}
