/* Reading one input of a merge, and adding it to the result. */
#include "convert/merge/merger.h"
#include "support/os/file.h"
#include "support/os/mapping.h"

static bool was_meant_as_profile(const char *path, struct pk_span bytes) {
    const char *name = pk_base_name(path);
    /* macOS keeps a file's attributes in "._NAME" beside it. */
    if (strncmp(name, "._", 2) == 0 && bytes.size >= 4 && memcmp(bytes.data, "\0\5\26\7", 4) == 0)
        return false;
    if (pk_has_profile_name(name))
        return true;
    static const char lost_header[16];
    return pk_span_starts_with(bytes, "version https://git-lfs") ||
           (bytes.size >= sizeof lost_header &&
            memcmp(bytes.data, lost_header, sizeof lost_header) == 0);
}

static bool is_not_a_profile(const struct pk_load *load, enum pk_match match) {
    struct pk_span bytes = load->source.bytes;
    /* Programs lie beside their profiles, and one with an address map would pass for a profile. */
    if (pk_span_starts_with(bytes, "\177ELF"))
        return true;
    /* A text of nothing but comments is far more likely a README than an empty profile. */
    bool unknown = load->fault
                       ? pk_error_code_of(load->fault) == PK_ERROR_UNRECOGNIZED || !bytes.size
                       : match == PK_MATCH_LAST_RESORT && !load->profile->names.entries.count;
    return unknown && !was_meant_as_profile(load->input->path, bytes);
}

static pk_error *parse_raw(struct pk_load *load, pk_merger *merger,
                           const struct pk_reading *reading) {
    PK_TRY(pk_check_wanted_kinds(reading, PK_COUNTERS));
    load->form = PK_LOAD_RAW;
    return pk_raw_input_parse(&load->raw, &merger->cache, reading);
}

static struct pk_shared_sum shared_sum(const pk_merger *merger) {
    return (struct pk_shared_sum){merger->result, merger->result_lock};
}

static pk_error *parse_indexed(struct pk_load *load, const pk_merger *merger,
                               const struct pk_reading *reading) {
    if (reading->mapping)
        pk_mapping_populate(reading->mapping);
    PK_TRY(pk_profile_new(0, &load->profile));
    PK_TRY(pk_profile_note_origin(
        load->profile,
        &(struct pk_meta){reading->path, load->format->info.name, .row = load->format}));
    PK_TRY(pk_indexed_additions_find(&load->indexed, reading, shared_sum(merger), load->profile));
    load->form = load->indexed.record_count ? PK_LOAD_INDEXED : PK_LOAD_PROFILE;
    return NULL;
}

static pk_error *parse(struct pk_load *load, pk_merger *merger, bool as_profile,
                       enum pk_match *match) {
    struct pk_read_options options = merger->read;
    options.listener = pk_diag_log_listener(&load->log);
    struct pk_reading reading = pk_reading_of(&load->source, &options);
    reading.root_length = load->input->root_length;
    PK_TRY(pk_format_detect(&reading, &load->format, match));
    if (!as_profile && pk_format_is(load->format, PK_FORMAT_PLANNED))
        return parse_raw(load, merger, &reading);
    /* The first input becomes the result, so it is read whole. */
    if (!as_profile && !load->wants_whole_indexed &&
        pk_format_is(load->format, PK_FORMAT_INDEXED) &&
        load->input != merger->queue.inputs.items && !options.audit &&
        (!options.kinds || (options.kinds & PK_COUNTERS)))
        return parse_indexed(load, merger, &reading);
    return pk_read_detected(&reading, load->format, *match, &load->profile);
}

static void discard_parse(struct pk_load *load, pk_merger *merger) {
    if (load->form == PK_LOAD_RAW)
        pk_raw_input_close(&load->raw, &merger->cache);
    pk_diag_log_flush(&load->log, NULL);
    pk_error_free(load->fault);
    pk_profile_free(load->profile);
    pk_error_free(load->damage);
    load->fault = load->damage = NULL;
    load->profile = NULL;
    load->form = PK_LOAD_PROFILE;
    load->added = load->is_not_a_profile = false;
}

void pk_load_parse(struct pk_load *load, pk_merger *merger, bool as_profile) {
    discard_parse(load, merger);
    enum pk_match match = PK_MATCH_NO;
    load->fault = pk_source_verdict(&load->source, parse(load, merger, as_profile, &match));
    load->is_not_a_profile = load->input->found && is_not_a_profile(load, match);
}

static bool is_plausible(const struct pk_record *record, void *arg) {
    (void)arg;
    for (size_t i = 0; i < record->data.counter_count; i++)
        if (record->data.counts[i] > PK_PLAUSIBLE_COUNT)
            return false;
    return true;
}

void pk_load_salvage(struct pk_load *load, pk_merger *merger) {
    pk_error *fault = load->fault;
    if (!fault || pk_error_details(fault)->fault != PK_FAULT_COUNTER_IMPLAUSIBLE)
        return;
    pk_error_drop_advice(fault);
    load->fault = NULL;
    pk_load_parse(load, merger, true);
    if (load->fault) {
        pk_error_free(fault);
        return;
    }
    const struct pk_counters *counters = &load->profile->counters;
    for (size_t id = 0; id < counters->records.count; id++)
        if (!is_plausible(&counters->records.items[id], NULL))
            pk_error_set_function(
                fault, pk_name_text(&load->profile->names, counters->records.items[id].name));
    load->fault = pk_counters_retain(load->profile, is_plausible, NULL);
    *(load->fault || counters->records.count ? &load->damage : &load->fault) = fault;
}

bool pk_load_open(struct pk_load *load) {
    const struct pk_queued_input *input = load->input;
    load->fault =
        input->list_errno
            ? pk_error_system(input->list_errno, "list", input->path)
            : pk_source_open(&load->source, input->hidden_path ? input->hidden_path : input->path);
    if (input->hidden_path)
        load->source.path = input->path;
    load->size = load->source.bytes.size;
    return !load->fault;
}

pk_error *pk_load_check(const struct pk_load *load, const pk_merger *merger,
                        const struct pk_merge_step *step) {
    if (load->input->profile)
        return pk_profile_check_merge(merger->result, load->input->profile, step);
    /* A mapped file may have changed while it waited for its turn. */
    PK_TRY(pk_source_verdict(&load->source, NULL));
    if (load->form == PK_LOAD_RAW)
        return pk_raw_file_check(&load->raw.file, merger->result, step);
    PK_TRY(pk_profile_check_merge(merger->result, load->profile, step));
    const struct pk_counters *outline = &load->profile->counters;
    return load->form == PK_LOAD_INDEXED
               ? pk_counters_check_input(merger->result, outline->flags, &outline->producer, step)
               : NULL;
}

static pk_error *add_raw(struct pk_load *load, pk_merger *merger,
                         const struct pk_merge_step *step) {
    struct pk_meta meta = {load->source.path, load->format->info.name,
                           load->raw.file.runs.items[0].frame.layout.version, .row = load->format};
    pk_profile_forget_summaries(merger->result);
    PK_TRY(pk_profile_note_origin(merger->result, &meta));
    return pk_raw_input_commit(&load->raw, &merger->cache, merger->result, meta.origin, step);
}

static pk_error *add_indexed_records(const struct pk_load *load, pk_merger *merger,
                                     uint64_t weight) {
    const struct pk_counters *outline = &load->profile->counters;
    pk_counters_note_input(&merger->result->counters, outline->flags, &outline->producer, true);
    return pk_source_verdict(
        &load->source,
        pk_indexed_additions_apply(&load->indexed, shared_sum(merger), load->source.path, weight));
}

static pk_error *add_profile(struct pk_load *load, pk_merger *merger,
                             const struct pk_merge_step *step) {
    if (load->input->profile)
        return pk_profile_merge(merger->result, load->input->profile, step);
    if (merger->result->kinds || step->weight != 1 || load->form == PK_LOAD_INDEXED)
        return pk_profile_merge(merger->result, load->profile, step);
    pk_profile_replace(merger->result, load->profile);
    load->profile = NULL;
    return NULL;
}

pk_error *pk_load_add(struct pk_load *load, pk_merger *merger, const struct pk_merge_step *step) {
    if (load->form == PK_LOAD_INDEXED)
        PK_TRY(add_indexed_records(load, merger, step->weight));
    pthread_rwlock_wrlock(merger->result_lock);
    pk_error *error =
        load->form == PK_LOAD_RAW ? add_raw(load, merger, step) : add_profile(load, merger, step);
    pthread_rwlock_unlock(merger->result_lock);
    load->added = !error;
    return error;
}

pk_error *pk_load_close(struct pk_load *load, pk_merger *merger) {
    pk_error *error = NULL;
    /* Part of it is in the result by now, so a file that has changed can no longer be skipped. */
    if (load->form == PK_LOAD_RAW && load->added)
        error = pk_source_verdict(
            &load->source, pk_raw_input_sum(&load->raw, &merger->cache, load->input->weight));
    discard_parse(load, merger);
    pk_source_close(&load->source);
    load->is_output = load->is_in_use = false;
    return error;
}

void pk_load_release(struct pk_load *load) {
    pk_source_release(&load->source);
    pk_raw_input_release(&load->raw);
    pk_indexed_additions_release(&load->indexed);
}
