/* Checking each input while the merge driver reads them on every core and adds them up. */
#include "convert/merge/merger.h"
#include "support/map.h"
#include "validate/checks/checks.h"

#include <stdatomic.h>

enum { GUESSES = 1024 };

struct digest {
    uint64_t hash; /* of its bytes and its size */
    const char *path;
};

struct reading {
    pk_validation *validation;
    struct pk_subject *sum;
    bool several;
    PK_MAP(struct digest) digests;
    size_t inputs, dropped;
    /* The first run of each program is read whole and checked; later ones take the fast path. Only
     * a commit knows which is first, so workers guess from the signatures that they have met. */
    struct pk_id_index checked;
    _Atomic uint64_t met[GUESSES];
};

static pk_error *check_repeat(struct reading *reading, const struct pk_subject *input,
                              const struct pk_load *load) {
    struct digest digest = {pk_mix(load->digest, load->size), input->file};
    uint32_t earlier = PK_MAP_FIND(&reading->digests, digest.hash);
    if (earlier != PK_NONE)
        pk_add_finding(input, PK_FINDING(DUPLICATE_INPUT, .name = NULL),
                       "it has the same bytes as %s", reading->digests.items[earlier].path);
    PK_TRY_ALLOC(earlier != PK_NONE || PK_MAP_ADD(&reading->digests, digest));
    return NULL;
}

/* Equal for raw files of one program; 0 for other files. */
static uint64_t raw_signature(struct pk_span bytes) {
    struct pk_cursor in = pk_cursor_over(bytes, PK_LITTLE_ENDIAN);
    struct pk_raw_frame frame;
    if (!pk_raw_starts_frame(bytes))
        return 0;
    pk_error *error = pk_raw_frame_take(&in, &frame);
    pk_error_free(error);
    return error ? 0 : pk_raw_frame_signature(&frame);
}

static void open_input(struct pk_load *load, pk_merger *merger) {
    struct reading *reading = merger->callbacks.arg;
    if (!pk_load_open(load))
        return;
    uint64_t signature = raw_signature(load->source.bytes);
    bool is_first =
        !signature || atomic_exchange(&reading->met[signature % GUESSES], signature) != signature;
    pk_load_parse(load, merger, is_first);
    load->digest = reading->several ? pk_hash_bytes(load->source.bytes) : 0;
    if (!signature && !load->fault &&
        !pk_names_index_guids(&load->profile->names, merger->read.threads))
        load->fault = pk_error_no_memory();
}

/* Parses again if the worker guessed wrong, so that the findings never depend on the threads. A run
 * with any fault goes to the full reader, which reports it or keeps it for the rules. */
static pk_error *choose_form(struct reading *reading, struct pk_load *load, pk_merger *merger) {
    uint64_t signature = raw_signature(load->source.bytes);
    if (!signature)
        return NULL;
    bool is_first = pk_index_first(&reading->checked, signature) == PK_NONE;
    PK_TRY_ALLOC(!is_first || pk_index_add(&reading->checked, signature, 0));
    bool is_fast = !is_first && reading->sum->any_raw;
    if (is_fast != (load->form == PK_LOAD_RAW))
        pk_load_parse(load, merger, !is_fast);
    if (is_fast && !load->fault)
        load->fault =
            pk_load_check(load, merger, &(struct pk_merge_step){.weight = 1, .lossy = true});
    if (is_fast && load->fault)
        pk_load_parse(load, merger, true);
    return NULL;
}

static void check_name_encoding(const struct pk_subject *input, const pk_profile *sum) {
    const struct pk_samples *ours = &input->profile->samples, *theirs = &sum->samples;
    if (ours->records.count && theirs->records.count &&
        ((ours->flags ^ theirs->flags) & PK_SAMPLE_MD5))
        pk_add_finding(input, PK_FINDING(MIXED_NAME_ENCODING, .repair = PK_REWRITE),
                       "its names are %s, unlike those of an earlier input",
                       ours->flags & PK_SAMPLE_MD5 ? "MD5 hashes" : "plain");
}

static pk_error *check_and_add(struct reading *reading, struct pk_subject *input,
                               struct pk_load *load, pk_merger *merger) {
    struct pk_listener listener = pk_subject_listener(input);
    struct pk_merge_step step = {
        .weight = 1, .lossy = true, .will_settle = true, .listener = &listener};
    bool is_tree = load->form != PK_LOAD_RAW && (load->profile->kinds & PK_GCOV);
    /* A tree may hold one file under several names, which is no second run. */
    if (is_tree && load->input->found)
        load->digest += pk_hash_bytes(pk_span_of(load->input->path + load->input->root_length));
    if (reading->several)
        PK_TRY(check_repeat(reading, input, load));
    if (load->form == PK_LOAD_RAW)
        return pk_load_add(load, merger, &step);
    input->profile = load->profile;
    reading->validation->purposes |= pk_purposes_of(input->profile);
    bool is_raw = pk_format_is(input->profile->meta.row, PK_FORMAT_ONE_RUN);
    /* One raw file may well hold no work, but a finished profile is checked on its own too. A
     * .gcda is only one object of its profile. */
    if (reading->several && !is_tree)
        PK_TRY(is_raw ? pk_check_file(input) : pk_check_profile(input));
    PK_TRY(pk_load_check(load, merger, &step));
    check_name_encoding(input, merger->result);
    reading->sum->all_raw &= is_raw;
    reading->sum->any_raw |= is_raw;
    return pk_load_add(load, merger, &step);
}

static pk_error *commit(struct pk_load *load, pk_merger *merger) {
    struct reading *reading = merger->callbacks.arg;
    pk_validation *validation = reading->validation;
    struct pk_subject input = {validation, pk_validation_text(validation, "%s", load->input->path)};
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&validation->paths, input.file));
    PK_TRY(choose_form(reading, load, merger));
    if (load->is_not_a_profile)
        return NULL;
    struct pk_listener listener = pk_subject_listener(&input);
    pk_diag_log_flush(&load->log, &listener);
    pk_error *error = load->fault ? load->fault : check_and_add(reading, &input, load, merger);
    load->fault = NULL;
    reading->inputs++;
    reading->dropped += error && pk_error_code_of(error) != PK_ERROR_EMPTY;
    merger->counts.merged += !error;
    return error && pk_error_is_shortage(error) ? error : pk_add_fault_finding(&input, error);
}

static void conclude(const struct reading *reading) {
    struct pk_subject *sum = reading->sum;
    pk_validation *validation = reading->validation;
    validation->result.inputs = reading->inputs;
    validation->findings->lost_data |= reading->dropped > 0;
    if (reading->dropped && reading->inputs > 1) {
        bool minor = pk_percent(reading->dropped, reading->inputs) <=
                     pk_threshold(sum, PK_INPUTS_DROPPED_PERCENT);
        pk_add_finding(sum, PK_FINDING(INPUTS_DROPPED, .severity = minor ? PK_NOTE : PK_ERROR),
                       "%zu of %zu inputs cannot be merged", reading->dropped, reading->inputs);
    }
    if (!validation->owned && !reading->dropped)
        pk_add_finding(sum, PK_FINDING(NO_FUNCTIONS, .name = NULL), "no input holds a profile");
}

pk_error *pk_read_inputs(pk_validation *validation, struct pk_subject *sum,
                         struct pk_strings paths) {
    pk_merger *merger;
    PK_TRY(pk_merger_new(&(struct pk_merge_options){.size = sizeof(struct pk_merge_options),
                                                    .skip = PK_SKIP_DAMAGED,
                                                    .read = &validation->read,
                                                    .threads = validation->read.threads},
                         &merger));
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < paths.count; i++)
        error = pk_merger_add_file(merger, paths.items[i], 1);
    const struct pk_merge_queue *queue = &merger->queue;
    struct reading reading = {validation, sum, .several = queue->inputs.count > 1};
    merger->callbacks = (struct pk_input_callbacks){open_input, commit, &reading};
    sum->all_raw = true;
    sum->from_directory = queue->inputs.count && queue->inputs.items[0].found;
    if (queue->inputs.count == 1)
        sum->file = pk_validation_text(validation, "%s", queue->inputs.items[0].path);
    if (!error)
        error = pk_merger_run(merger);
    if (merger->counts.merged) {
        validation->owned = merger->result;
        merger->result = NULL;
    }
    if (!error)
        conclude(&reading);
    pk_merger_free(merger);
    pk_index_release(&reading.checked);
    PK_MAP_FREE(&reading.digests);
    return error;
}
