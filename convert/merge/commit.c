/* Whether a merge adds an input, goes on without it, or fails. */
#include "convert/merge/merger.h"

/* Takes over `fault`, and gives it back if it ends the merge. */
static pk_error *skip(pk_merger *merger, const struct pk_load *load, pk_error *fault) {
    const struct pk_listener *listener = &merger->options.listener;
    enum pk_error_code code = pk_error_code_of(pk_error_in_file(fault, load->source.path));
    bool misfit =
        code == PK_ERROR_INCOMPATIBLE || code == PK_ERROR_LOSSY || code == PK_ERROR_NEEDS_INPUT;
    if (code == PK_ERROR_EMPTY && (merger->counts.queued > 1 || merger->options.allow_no_input)) {
        pk_diagnose(listener, PK_WARN(PK_FAULT_EMPTY_INPUT, .file = load->source.path),
                    "skipped, since it is empty; its process was probably killed");
        merger->counts.empty++;
    } else if (code != PK_ERROR_NO_MEMORY && code != PK_ERROR_USAGE &&
               merger->options.skip >= (misfit ? PK_SKIP_INCOMPATIBLE : PK_SKIP_DAMAGED)) {
        pk_diagnose(listener, PK_WARN(PK_FAULT_INPUTS_DROPPED, .cause = fault), "skipped %s",
                    pk_error_message(fault));
        merger->counts.skipped++;
    } else {
        if (!misfit && code != PK_ERROR_USAGE && code != PK_ERROR_EMPTY &&
            merger->counts.queued > 1)
            pk_error_advise(fault, "remove it, or pass --skip-bad to go on without it");
        return fault;
    }
    pk_error_free(fault);
    return NULL;
}

static pk_error *commit(struct pk_load *load, pk_merger *merger) {
    const struct pk_listener *listener = &merger->options.listener;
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

pk_error *pk_merge_commit(struct pk_load *load, pk_merger *merger) {
    PK_TRY(commit(load, merger));
    if (merger->options.progress)
        merger->options.progress(&merger->counts, merger->options.listener.arg);
    return NULL;
}
