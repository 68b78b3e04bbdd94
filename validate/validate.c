/* The order of the checks, and the public entry points. */
#include "model/counters/hash_evidence.h"
#include "validate/build/build.h"
#include "validate/checks/checks.h"

static pk_check *const file_checks[] = {pk_check_stored_summary, pk_check_version,
                                        pk_check_uniq_flag, pk_check_scale, NULL};
static pk_check *const profile_checks[] = {pk_check_training, pk_check_dominance, NULL};
static pk_check *const sum_checks[] = {
    pk_check_form, pk_check_records, pk_check_names, pk_check_entry_counts, pk_check_samples,
    pk_check_flow, pk_check_fit,     pk_check_map,   pk_check_baseline,     pk_check_required,
    NULL};

static pk_error *run(pk_check *const *checks, const struct pk_subject *subject) {
    for (; *checks; checks++)
        PK_TRY((*checks)(subject));
    return NULL;
}

/* Front-end counters serve both purposes, but far more often coverage. */
enum pk_purpose pk_purpose_of(const pk_validation *validation) {
    if (validation->options.purpose)
        return validation->options.purpose;
    const struct pk_build *build = validation->build;
    bool built_for_pgo =
        build && build->has_code && build->instrumented.list.count && !build->has_coverage_map;
    bool pgo = validation->suits_pgo || !validation->has_profile;
    return pgo || (built_for_pgo && !validation->suits_only_coverage) ? PK_FOR_PGO
                                                                      : PK_FOR_COVERAGE;
}

static void note_purpose(pk_validation *validation, const pk_profile *profile) {
    unsigned flags = profile->counters.flags;
    bool front_end = profile->kinds == PK_COUNTERS && !(flags & PK_IR_LEVEL);
    if (flags & (PK_BYTE_COVERAGE | PK_FUNCTION_ENTRY_ONLY))
        validation->suits_only_coverage = true;
    else if (!front_end || validation->plan.mark_ir)
        validation->suits_pgo = true;
    else if (!validation->suits_only_coverage)
        validation->suits_only_coverage = pk_hash_evidence_of(profile).from_rust ||
                                          (pk_profile_uses(profile, PK_COUNTERS) & PK_USES_BITMAPS);
    validation->has_profile = true;
}

pk_error *pk_check_file(const struct pk_subject *subject) {
    note_purpose(subject->validation, subject->profile);
    return run(file_checks, subject);
}

pk_error *pk_check_profile(struct pk_subject *subject) {
    pk_error *error = pk_subject_weigh(subject);
    bool is_one = subject->file || !subject->validation->has_profile;
    if (!error && is_one)
        error = pk_check_file(subject);
    /* Inputs that are not raw have been judged one by one. */
    if (!error && (is_one || subject->any_raw))
        error = run(profile_checks, subject);
    if (!error && subject->is_sum)
        error = run(sum_checks, subject);
    free(subject->weights);
    subject->weights = NULL;
    return error;
}

static pk_error *begin(pk_validation *validation, const struct pk_validate_options *given) {
    static const pk_policy no_policy;
    struct pk_validate_options *options = &validation->options;
    pk_options_load(options, sizeof *options, given);
    pk_options_load(&validation->read, sizeof validation->read, options->read);
    validation->read.audit = true;
    validation->read.keep_repeats = false;
    validation->read.listener = (struct pk_listener){0};
    options->policy = options->policy ? options->policy : &no_policy;
    options->purpose = options->purpose ? options->purpose : options->policy->purpose;
    if ((unsigned)options->purpose > PK_FOR_COVERAGE)
        return pk_error_new(PK_ERROR_USAGE, "%u is not a purpose", (unsigned)options->purpose);
    return NULL;
}

/* Settling keeps the first of records that cannot be added. */
static void put_heaviest_conflicts_first(struct pk_counters *counters) {
    for (uint32_t id = 0; id < counters->records.count; id++) {
        struct pk_record *other = &counters->records.items[id];
        struct pk_record *first =
            &counters->records.items[pk_counters_first_with_key(counters, id)];
        if (first != other && pk_record_weight(&other->data) > pk_record_weight(&first->data)) {
            struct pk_record lighter = *first;
            *first = *other;
            *other = lighter;
        }
    }
}

static pk_error *settle(struct pk_subject *sum) {
    pk_validation *validation = sum->validation;
    struct pk_listener listener = pk_subject_listener(sum);
    struct pk_merge_step step = {.weight = 1, .lossy = true, .listener = &listener};
    pk_profile *profile = validation->owned;
    if (profile->counters.has_conflicts) {
        put_heaviest_conflicts_first(&profile->counters);
        /* The stored summary counts the conflicting records that settling removes. */
        pk_profile_forget_summaries(profile);
    }
    PK_TRY(pk_profile_settle(profile, &step));
    PK_TRY_ALLOC(pk_names_seal(&profile->names, validation->read.threads));
    validation->profile = profile;
    return NULL;
}

static pk_error *check_sum(struct pk_subject *sum) {
    pk_validation *validation = sum->validation;
    struct pk_validation_result *result = &validation->result;
    if (validation->owned)
        PK_TRY(settle(sum));
    const pk_profile *profile = sum->profile = validation->profile;
    if (profile && validation->options.against.count)
        PK_TRY(pk_build_read(validation));
    if (profile) {
        PK_TRY(pk_check_profile(sum));
        result->functions = profile->counters.records.count + profile->blocks.records.count +
                            (profile->kinds & PK_SAMPLES ? sum->summary.functions : 0);
        result->counts = sum->total;
    }
    result->purpose_guessed = profile && !validation->options.purpose && !validation->suits_pgo &&
                              !validation->suits_only_coverage;
    return pk_rank_findings(validation);
}

static pk_error *end(pk_error *error, pk_validation **out) {
    if (error) {
        pk_validation_free(*out);
        *out = NULL;
    }
    return error;
}

static pk_error *validate_files(pk_validation *validation, struct pk_strings paths) {
    struct pk_subject sum = {validation, .is_sum = true};
    struct pk_validation_result *result = &validation->result;
    PK_TRY(pk_read_inputs(&sum, paths));
    result->subject = paths.count == 1 ? pk_validation_text(validation, "%s", paths.items[0])
                                       : pk_validation_text(validation, "the sum of %zu profiles",
                                                            result->inputs);
    return check_sum(&sum);
}

pk_error *pk_validate_files(struct pk_strings paths, const struct pk_validate_options *options,
                            pk_validation **out) {
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    pk_error *error = begin(*out, options);
    return end(error ? error : validate_files(*out, paths), out);
}

static pk_error *validate_profile(pk_validation *validation, const pk_profile *profile) {
    bool is_raw = pk_came_as(profile, "raw");
    struct pk_subject sum = {validation, profile->meta.origin, .is_sum = true, .all_raw = is_raw};
    validation->result.subject = pk_profile_origin(profile);
    validation->result.inputs = 1;
    validation->profile = profile;
    PK_TRY_ALLOC(!sum.file || PK_ARRAY_PUSH(&validation->paths, sum.file));
    if (profile->counters.has_conflicts || profile->counters.keep_repeats ||
        profile->names.sealed < profile->names.entries.count)
        PK_TRY(pk_profile_copy(profile, &validation->owned));
    return check_sum(&sum);
}

pk_error *pk_validate(const pk_profile *profile, const struct pk_validate_options *options,
                      pk_validation **out) {
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    pk_error *error = begin(*out, options);
    return end(error ? error : validate_profile(*out, profile), out);
}

const struct pk_validation_result *pk_validation_result(const pk_validation *validation) {
    return &validation->result;
}

const pk_profile *pk_validation_profile(const pk_validation *validation) {
    return validation->profile;
}

const pk_profile *pk_validation_baseline(const pk_validation *validation) {
    return validation->baseline;
}

void pk_validation_free(pk_validation *validation) {
    if (!validation)
        return;
    pk_profile_free(validation->owned);
    pk_profile_free(validation->baseline);
    pk_build_free(validation->build);
    PK_ARRAY_FREE(&validation->paths);
    PK_ARRAY_FREE(&validation->found);
    PK_ARRAY_FREE(&validation->repairs);
    PK_ARRAY_FREE(&validation->plan.by_spelling);
    PK_ARRAY_FREE(&validation->plan.outliers);
    pk_names_release(&validation->plan.spellings);
    pk_names_release(&validation->functions);
    pk_arena_release(&validation->arena);
    free(validation);
}
