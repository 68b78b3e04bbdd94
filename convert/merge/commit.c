/* Whether a merge adds an input, goes on without it, or fails. */
#include "convert/merge/merger.h"

enum { USUAL_MAX_TRACES = 100, USUAL_TRACE_LENGTH = 10000 };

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

void pk_merge_open(struct pk_load *load, pk_merger *merger) {
    if (load->input->profile)
        return;
    load->source.may_be_replaced = merger->options.output != NULL;
    if (pk_load_open(load))
        pk_load_parse(load, merger, false);
    /* A damaged file is not consumed, so no part of it may be added. */
    if (merger->options.skip && !merger->options.consume)
        pk_load_salvage(load, merger);
    if (load->form == PK_LOAD_PROFILE)
        pk_source_close(&load->source);
    /* An output that cannot be opened has no status yet. */
    bool unopened = load->fault && !load->source.status.type;
    load->is_output = pk_file_set_has(
        &merger->stored.files, unopened ? pk_path_status(load->input->path) : load->source.status);
}

/* Going on without the output would lose the counts in it. */
static bool may_skip(const pk_merger *merger, const struct pk_load *load, const pk_error *fault) {
    return !load->is_output && !pk_error_is_shortage(fault) &&
           pk_error_code_of(fault) != PK_ERROR_USAGE &&
           (merger->counts.queued > 1 || merger->options.skip || merger->options.consume);
}

/* Takes over `fault`, and gives it back if it ends the merge. */
static pk_error *skip(pk_merger *merger, const struct pk_load *load, pk_error *fault) {
    const struct pk_listener *listener = &merger->options.listener;
    enum pk_error_code code =
        pk_error_code_of(pk_error_in_file(fault, load->input->profile ? NULL : load->source.path));
    /* A .gcda without its own .gcno is bad whatever the other inputs are. */
    bool misfit =
        pk_error_details(fault)->fault != PK_FAULT_GCNO_UNUSED &&
        (code == PK_ERROR_INCOMPATIBLE || code == PK_ERROR_LOSSY || code == PK_ERROR_NEEDS_INPUT);
    if (code == PK_ERROR_EMPTY && (merger->counts.queued > 1 || merger->options.allow_no_input)) {
        pk_diagnose(listener, PK_WARN(PK_FAULT_EMPTY_INPUT, .file = load->source.path),
                    "skipped, since it is empty; its process was probably killed");
        merger->counts.empty++;
    } else if (may_skip(merger, load, fault) &&
               (misfit ? merger->options.skip == PK_SKIP_INCOMPATIBLE
                       : merger->options.skip || merger->options.consume)) {
        pk_diagnose(listener, PK_WARN(PK_FAULT_INPUTS_DROPPED, .cause = fault), "skipped %s",
                    pk_error_message(fault));
        merger->counts.skipped++;
    } else {
        if (!misfit && code != PK_ERROR_EMPTY && may_skip(merger, load, fault))
            pk_error_suggest(fault, PK_REMEDY_SKIP_BAD_INPUTS, "remove it, or go on without it");
        return fault;
    }
    pk_error_free(fault);
    return NULL;
}

pk_error *pk_merge_commit(struct pk_load *load, pk_merger *merger) {
    const struct pk_listener *listener = &merger->options.listener;
    merger->stored.is_input |= load->is_output;
    /* An output that is a directory leaves the other files in it alone. */
    if (load->is_not_a_profile && load->is_output && load->size &&
        pk_path_status(merger->options.output).type != PK_DIRECTORY)
        return pk_error_advise(
            pk_error_in_file(
                pk_error_with_fault(
                    pk_error_new(
                        PK_ERROR_INCOMPATIBLE,
                        "the output would replace a file among the inputs that is not a profile"),
                    PK_FAULT_OUTPUT_IS_INPUT),
                load->input->path),
            "name another file");
    if (load->is_not_a_profile) {
        pk_diagnose(listener, PK_INFORM(PK_FAULT_NOT_A_PROFILE, .file = load->input->path),
                    "skipped, since it is not a profile");
        merger->counts.ignored++;
        return NULL;
    }
    struct pk_merge_step step = pk_merger_step(merger, load->input->weight);
    pk_error *fault = load->fault;
    load->fault = NULL;
    if (!fault)
        fault = pk_load_check(load, merger, &step);
    if (fault)
        return skip(merger, load, fault);
    pk_diag_log_flush(&load->log, listener);
    if (load->damage) {
        pk_error_set_file(load->damage, load->source.path);
        pk_diagnose(listener, PK_WARN(PK_FAULT_COUNTER_IMPLAUSIBLE, .cause = load->damage),
                    "left out the functions with impossible counts in %s",
                    pk_error_message(load->damage));
        merger->counts.partial++;
    }
    merger->counts.merged++;
    return pk_load_add(load, merger, &step);
}
