/* What happens to one input of a merge. */
#include "convert/merge/merger.h"

/* The first input becomes the result, so it is read whole. */
static bool wants_outline(const struct pk_load *load, const pk_merger *merger,
                          const struct pk_format *format) {
    return format == &pk_format_indexed && load->input != merger->queue.inputs.items &&
           !merger->read.audit && (!merger->read.kinds || (merger->read.kinds & PK_COUNTERS));
}

static pk_error *read_outline(struct pk_load *load, const struct pk_reading *reading) {
    PK_TRY(pk_profile_new(0, &load->profile));
    PK_TRY(pk_profile_note_origin(load->profile,
                                  &(struct pk_meta){reading->path, pk_format_indexed.info.name}));
    return pk_indexed_read_outline(reading, load->profile, &load->records_in_file);
}

static pk_error *add_records_from_file(struct pk_load *load, pk_merger *merger, uint64_t weight) {
    const struct pk_counters *outline = &load->profile->counters;
    struct pk_reading reading = pk_reading_of(&load->source, &merger->read);
    pk_counters_note_input(&merger->result->counters, outline->flags, &outline->producer, true);
    return pk_source_verdict(&load->source,
                             pk_indexed_add_records(&reading, merger->result, weight));
}

static pk_error *check(const struct pk_load *load, const pk_profile *result,
                       const struct pk_merge_step *step) {
    if (load->is_raw)
        return pk_raw_file_check(&load->raw.file, result, step);
    PK_TRY(pk_profile_check_merge(result, load->profile, step));
    const struct pk_counters *outline = &load->profile->counters;
    return load->records_in_file
               ? pk_counters_check_input(result, outline->flags, &outline->producer, step)
               : NULL;
}

static pk_error *parse(struct pk_load *load, pk_merger *merger) {
    struct pk_read_options options = merger->read;
    options.listener = pk_diag_log_listener(&load->log);
    struct pk_reading reading = pk_reading_of(&load->source, &options);
    const struct pk_format *format = NULL;
    enum pk_match match = PK_MATCH_NO;
    pk_error *error = pk_format_detect(&reading, &format, &match);
    load->is_raw = !error && format == &pk_format_raw &&
                   !(error = pk_check_wanted_kinds(&reading, PK_COUNTERS));
    if (load->is_raw)
        return pk_raw_input_parse(&load->raw, &merger->cache, &reading);
    if (!error && wants_outline(load, merger, format))
        return read_outline(load, &reading);
    if (!error)
        error = pk_read_detected(&reading, format, match, &load->profile);
    bool is_blank = !error && match == PK_MATCH_LAST_RESORT && !load->profile->names.entries.count;
    load->is_not_a_profile = load->input->found &&
                             pk_is_not_a_profile(load->input->path, reading.bytes, error, is_blank);
    return error;
}

void pk_load_open(struct pk_load *load, pk_merger *merger, const struct pk_queued_input *input) {
    load->input = input;
    load->is_raw = load->is_not_a_profile = false;
    load->records_in_file = 0;
    load->fault = pk_source_open(&load->source, input->path);
    load->size = load->source.bytes.size;
    if (!load->fault)
        load->fault = pk_source_verdict(&load->source, parse(load, merger));
    if (!load->is_raw && !load->records_in_file)
        pk_source_close(&load->source);
}

/* Takes over `fault`, and gives it back if it ends the merge. */
static pk_error *skip(pk_merger *merger, const struct pk_load *load, pk_error *fault) {
    const struct pk_listener *listener = &merger->options.listener;
    enum pk_error_code code = pk_error_code_of(pk_error_in_file(fault, load->source.path));
    bool misfit =
        code == PK_ERROR_INCOMPATIBLE || code == PK_ERROR_LOSSY || code == PK_ERROR_NEEDS_INPUT;
    if (code == PK_ERROR_EMPTY && (merger->counts.queued > 1 || merger->options.allow_no_input)) {
        pk_diagnose(listener, PK_WARN("empty-input", .file = load->source.path),
                    "skipped, since it is empty; its process was probably killed");
        merger->counts.empty++;
    } else if (code != PK_ERROR_NO_MEMORY && code != PK_ERROR_USAGE &&
               merger->options.skip >= (misfit ? PK_SKIP_INCOMPATIBLE : PK_SKIP_DAMAGED)) {
        pk_diagnose(listener, PK_WARN("inputs-dropped", .cause = fault), "skipped %s",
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

static pk_error *add(struct pk_load *load, pk_merger *merger, const struct pk_merge_step *step) {
    pk_profile *result = merger->result;
    if (load->is_raw) {
        struct pk_meta meta = {load->source.path, pk_format_raw.info.name,
                               load->raw.file.runs.items[0].frame.layout.version};
        pk_profile_forget_summaries(result);
        PK_TRY(pk_profile_note_origin(result, &meta));
        return pk_raw_input_commit(&load->raw, &merger->cache, result, load->source.path, step);
    }
    if (load->records_in_file)
        PK_TRY(add_records_from_file(load, merger, step->weight));
    if (result->kinds || step->weight != 1 || load->records_in_file)
        return pk_profile_merge(result, load->profile, step);
    pk_profile_replace(result, load->profile);
    load->profile = NULL;
    return NULL;
}

static pk_error *commit(struct pk_load *load, pk_merger *merger) {
    const struct pk_listener *listener = &merger->options.listener;
    if (load->is_not_a_profile) {
        pk_diagnose(listener, PK_INFORM("not-a-profile", .file = load->input->path),
                    "skipped, since it is not a profile");
        merger->counts.ignored++;
        return NULL;
    }
    struct pk_merge_step step = pk_merger_step(merger, load->input->weight);
    pk_error *fault = load->fault;
    load->fault = NULL;
    if (!fault)
        fault = check(load, merger->result, &step);
    if (fault)
        return skip(merger, load, fault);
    pk_diag_log_flush(&load->log, listener);
    merger->counts.merged++;
    pk_error *error = add(load, merger, &step);
    load->added = !error;
    return error;
}

pk_error *pk_load_commit(struct pk_load *load, pk_merger *merger) {
    PK_TRY(commit(load, merger));
    if (merger->options.progress)
        merger->options.progress(&merger->counts, merger->options.listener.arg);
    return NULL;
}

pk_error *pk_load_close(struct pk_load *load, pk_merger *merger) {
    pk_error *error = NULL;
    /* Part of it is in the result by now, so a file that has shrunk can no longer be skipped. */
    if (load->is_raw && load->added)
        error = pk_source_verdict(
            &load->source, pk_raw_input_sum(&load->raw, &merger->cache, load->input->weight));
    if (load->is_raw)
        pk_raw_input_close(&load->raw, &merger->cache);
    pk_source_close(&load->source);
    pk_diag_log_flush(&load->log, NULL);
    pk_error_free(load->fault);
    pk_profile_free(load->profile);
    load->fault = NULL;
    load->profile = NULL;
    load->added = false;
    return error;
}

void pk_load_release(struct pk_load *load) {
    pk_source_release(&load->source);
    pk_raw_input_release(&load->raw);
}
