/* Reading the inputs one by one, and adding them up as a merge would. */
#include "convert/merge/queue.h"
#include "convert/merge/raw.h"
#include "support/io/source.h"
#include "validate/checks/checks.h"

struct digest {
    uint64_t hash;
    size_t size;
    const char *path;
};

struct gathering {
    pk_validation *validation;
    struct pk_subject *sum;
    bool several;
    PK_ARRAY(struct digest) digests;
    struct pk_id_index digest_index;
    size_t inputs, dropped;
    /* Further runs of a program take the merger's fast path, as the first has been judged. */
    struct pk_id_index raw_signatures;
    struct pk_plan_cache plans;
    struct pk_raw_input raw;
};

static pk_error *check_repeat(struct gathering *gathering, const struct pk_subject *input,
                              struct pk_span bytes) {
    struct digest digest = {pk_hash_bytes(bytes), bytes.size, input->file};
    struct pk_probe probe = pk_index_probe(&gathering->digest_index, digest.hash);
    for (uint32_t id; (id = pk_index_next(&gathering->digest_index, &probe)) != PK_NONE;) {
        const struct digest *other = &gathering->digests.items[id];
        if (other->hash == digest.hash && other->size == digest.size) {
            pk_add_finding(input, PK_FINDING(DUPLICATE_INPUT, .name = NULL),
                           "it has the same bytes as %s", other->path);
            return NULL;
        }
    }
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&gathering->digests, digest) &&
                 pk_index_add(&gathering->digest_index, digest.hash, gathering->digests.count - 1));
    return NULL;
}

static bool resembles_earlier_run(struct gathering *gathering, struct pk_span bytes) {
    struct pk_cursor in = pk_cursor_over(bytes, PK_LITTLE_ENDIAN);
    struct pk_raw_frame frame;
    pk_error *error = pk_raw_frame_take(&in, &frame);
    pk_error_free(error);
    if (error)
        return false;
    uint64_t signature = pk_raw_frame_signature(&frame);
    struct pk_probe probe = pk_index_probe(&gathering->raw_signatures, signature);
    if (pk_index_next(&gathering->raw_signatures, &probe) != PK_NONE)
        return true;
    pk_index_add(&gathering->raw_signatures, signature, 0);
    return false;
}

/* A run with any fault is left to the full reader, which reports it or keeps it for the rules. */
static pk_error *add_further_run(struct gathering *gathering, struct pk_reading reading,
                                 bool *added) {
    pk_profile *sum = gathering->validation->owned;
    struct pk_read_options options = *reading.options;
    struct pk_merge_step step = {
        .weight = 1, .lossy = true, .listener = &reading.options->listener};
    struct pk_diag_log log = {0};
    options.listener = pk_diag_log_listener(&log);
    reading.options = &options;
    pk_error *error = pk_raw_input_parse(&gathering->raw, &gathering->plans, &reading);
    if (!error)
        error = pk_raw_file_check(&gathering->raw.file, sum, &step);
    pk_error_free(error);
    *added = !error;
    pk_diag_log_flush(&log, *added ? step.listener : NULL);
    error = *added
                ? pk_raw_input_commit(&gathering->raw, &gathering->plans, sum, reading.path, &step)
                : NULL;
    if (*added && !error)
        error = pk_raw_input_sum(&gathering->raw, &gathering->plans, 1);
    pk_raw_input_close(&gathering->raw, &gathering->plans);
    return error;
}

/* A file that a directory holds for another reason gives no profile and no error. */
static pk_error *read_bytes(struct gathering *gathering, const struct pk_reading *reading,
                            bool found, pk_profile **profile, bool *is_input) {
    if (gathering->several && resembles_earlier_run(gathering, reading->bytes) &&
        gathering->sum->any_raw) {
        PK_TRY(add_further_run(gathering, *reading, is_input));
        if (*is_input)
            return NULL;
    }
    pk_error *error = pk_read_unsealed(reading, profile);
    bool is_blank = !error && pk_came_as(*profile, "text") && !(*profile)->names.entries.count;
    if (found && pk_is_not_a_profile(reading->path, reading->bytes, error, is_blank)) {
        pk_error_free(error);
        pk_profile_free(*profile);
        *profile = NULL;
        return NULL;
    }
    *is_input = !error;
    return error;
}

static pk_error *read_input(struct gathering *gathering, struct pk_subject *input, bool found,
                            pk_profile **profile) {
    struct pk_read_options options = input->validation->read;
    options.listener = pk_subject_listener(input);
    struct pk_source source = {0};
    pk_error *error = pk_source_open(&source, input->file);
    struct pk_reading reading = pk_reading_of(&source, &options);
    bool is_input = false;
    if (!error)
        error = read_bytes(gathering, &reading, found, profile, &is_input);
    if (!error && is_input && gathering->several)
        error = check_repeat(gathering, input, source.bytes);
    gathering->inputs += error || is_input;
    return pk_source_finish(&source, error);
}

static void check_name_encoding(const struct pk_subject *input, const pk_profile *sum) {
    const struct pk_samples *ours = &input->profile->samples, *theirs = &sum->samples;
    if (ours->records.count && theirs->records.count &&
        ((ours->flags ^ theirs->flags) & PK_SAMPLE_MD5))
        pk_add_finding(input, PK_FINDING(MIXED_NAME_ENCODING, .repair = PK_REWRITE),
                       "its names are %s, unlike those of an earlier input",
                       ours->flags & PK_SAMPLE_MD5 ? "MD5 hashes" : "plain");
}

/* Takes over `*profile` if it is the first. */
static pk_error *add_to_sum(struct gathering *gathering, struct pk_subject *input,
                            pk_profile **profile) {
    pk_validation *validation = gathering->validation;
    struct pk_listener listener = pk_subject_listener(input);
    struct pk_merge_step step = {.weight = 1, .lossy = true, .listener = &listener};
    bool is_raw = pk_came_as(*profile, "raw");
    if (validation->owned) {
        PK_TRY(pk_profile_check_merge(validation->owned, *profile, &step));
        check_name_encoding(input, validation->owned);
        PK_TRY(pk_profile_merge(validation->owned, *profile, &step));
    } else {
        validation->owned = *profile;
        *profile = NULL;
    }
    gathering->sum->all_raw &= is_raw;
    gathering->sum->any_raw |= is_raw;
    return NULL;
}

/* One raw file may well hold no work, but a finished profile is judged on its own too. */
static pk_error *check_among_several(struct pk_subject *input, pk_profile *profile) {
    if (pk_came_as(profile, "raw"))
        return pk_check_file(input);
    PK_TRY_ALLOC(pk_names_seal(&profile->names, input->validation->read.threads));
    return pk_check_profile(input);
}

static pk_error *take_input(struct gathering *gathering, const struct pk_queued_input *queued) {
    pk_validation *validation = gathering->validation;
    struct pk_subject input = {validation, pk_validation_text(validation, "%s", queued->path)};
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&validation->paths, input.file));
    pk_profile *profile = NULL;
    pk_error *error = read_input(gathering, &input, queued->found, &profile);
    input.profile = profile;
    if (!error && profile)
        validation->purposes |= pk_purposes_of(profile);
    if (!error && profile && gathering->several)
        error = check_among_several(&input, profile);
    if (!error && profile)
        error = add_to_sum(gathering, &input, &profile);
    pk_profile_free(profile);
    gathering->dropped += error && pk_error_code_of(error) != PK_ERROR_EMPTY;
    return pk_add_fault_finding(&input, error);
}

static void conclude(const struct gathering *gathering) {
    struct pk_subject *sum = gathering->sum;
    pk_validation *validation = gathering->validation;
    validation->result.inputs = gathering->inputs;
    validation->findings->lost_data |= gathering->dropped > 0;
    if (gathering->dropped && gathering->inputs > 1) {
        bool minor = pk_percent(gathering->dropped, gathering->inputs) <=
                     pk_threshold(sum, PK_INPUTS_DROPPED_PERCENT);
        pk_add_finding(sum, PK_FINDING(INPUTS_DROPPED, .severity = minor ? PK_NOTE : PK_ERROR),
                       "%zu of %zu inputs cannot be merged", gathering->dropped, gathering->inputs);
    }
    if (!validation->owned && !gathering->dropped)
        pk_add_finding(sum, PK_FINDING(NO_FUNCTIONS, .name = NULL), "no input holds a profile");
}

pk_error *pk_read_inputs(pk_validation *validation, struct pk_subject *sum,
                         struct pk_strings paths) {
    struct pk_merge_queue queue = {0};
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < paths.count; i++)
        error = pk_queue_add_path(&queue, paths.items[i], 1);
    struct gathering gathering = {validation, sum, .several = queue.inputs.count > 1};
    pk_plan_cache_init(&gathering.plans, true);
    sum->all_raw = true;
    sum->from_directory = queue.inputs.count && queue.inputs.items[0].found;
    if (queue.inputs.count == 1)
        sum->file = pk_validation_text(validation, "%s", queue.inputs.items[0].path);
    for (size_t i = 0; !error && i < queue.inputs.count; i++)
        error = take_input(&gathering, &queue.inputs.items[i]);
    pk_plan_cache_drain(&gathering.plans, validation->owned);
    pk_raw_input_release(&gathering.raw);
    pk_index_release(&gathering.raw_signatures);
    if (!error)
        conclude(&gathering);
    pk_queue_release(&queue);
    PK_ARRAY_FREE(&gathering.digests);
    pk_index_release(&gathering.digest_index);
    return error;
}
