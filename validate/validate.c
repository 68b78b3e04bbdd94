/* The public entry points: reading what the checks need, and running them. */
#include "formats/format.h"
#include "support/options.h"
#include "validate/build/build.h"
#include "validate/gcov/checks.h"
#include <profkit/merge.h>

static pk_error *begin(pk_validation *validation, const struct pk_validate_options *given) {
    static const pk_policy no_policy;
    struct pk_validate_options *options = &validation->options;
    PK_TRY_ALLOC(validation->findings = calloc(1, sizeof *validation->findings));
    PK_TRY(PK_TAKE_OPTIONS(options, given));
    PK_TRY(pk_take_read_options(&validation->read, options->read));
    validation->read.audit = true;
    validation->read.keep_repeats = false;
    validation->read.listener = (struct pk_listener){0};
    options->policy = options->policy ? options->policy : &no_policy;
    options->purpose = options->purpose ? options->purpose : options->policy->purpose;
    if ((unsigned)options->purpose > PK_FOR_COVERAGE)
        return pk_error_new(PK_ERROR_USAGE, "%u is not a purpose", (unsigned)options->purpose);
    if (options->llvm && options->gcc)
        return pk_error_new(PK_ERROR_USAGE,
                            "a profile is validated for LLVM or for GCC, not for both");
    pk_choose_target(validation);
    return NULL;
}

static pk_error *settle(pk_validation *validation, struct pk_subject *sum) {
    struct pk_listener listener = pk_subject_listener(sum);
    struct pk_merge_step step = {.weight = 1, .lossy = true, .listener = &listener};
    pk_profile *profile = validation->owned;
    pk_counters_put_heaviest_first(profile);
    struct pk_read_options read = validation->read;
    read.listener = listener;
    PK_TRY(pk_add_fault_finding(sum, pk_read_finish(profile, &read)));
    PK_TRY(pk_profile_settle(profile, &step));
    PK_TRY_ALLOC(pk_names_index_guids(&profile->names, validation->read.threads));
    validation->profile = profile;
    return NULL;
}

static pk_error *read_baseline(pk_validation *validation) {
    struct pk_read_options read = {.size = sizeof read,
                                   .threads = validation->read.threads,
                                   .samples = validation->read.samples,
                                   .blocks = validation->read.blocks};
    return pk_read_path(validation->options.baseline, &read, &validation->baseline);
}

static pk_error *check_sum(pk_validation *validation, struct pk_subject *sum) {
    struct pk_validation_result *result = &validation->result;
    if (validation->owned)
        PK_TRY(settle(validation, sum));
    const pk_profile *profile = sum->profile = validation->profile;
    if (profile && validation->options.against.count)
        PK_TRY(profile->kinds & PK_GCOV ? pk_gcda_build_read(validation)
                                        : pk_build_read(validation));
    else if (validation->options.against.count)
        PK_TRY(pk_build_explain_unreadable(validation));
    if (profile && validation->options.baseline)
        PK_TRY(pk_add_fault_finding_as(sum, PK_RULE_BASELINE_UNUSABLE, read_baseline(validation)));
    /* A text profile that lacks its ':ir' line is IR-level all the same. */
    for (size_t i = 0; profile && i < validation->findings->list.count; i++)
        if (validation->findings->list.items[i].repair == PK_MARK_IR)
            validation->purposes |= PK_SUITS_PGO;
    result->purpose = sum->purpose = pk_choose_purpose(validation, validation->purposes);
    result->purpose_guessed = !validation->options.purpose && validation->purposes == PK_SUITS_BOTH;
    pk_choose_target(validation);
    if (profile) {
        PK_TRY(pk_check_profile(sum));
        result->functions = sum->whole.functions;
        result->counts = sum->whole.total;
    }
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
    PK_TRY(pk_read_inputs(validation, &sum, paths));
    result->subject = paths.count == 1 ? pk_validation_text(validation, "%s", paths.items[0])
                                       : pk_validation_text(validation, "the sum of %zu profiles",
                                                            result->inputs);
    return check_sum(validation, &sum);
}

pk_error *pk_validate_files(struct pk_strings paths, const struct pk_validate_options *options,
                            pk_validation **out) {
    PK_TRY_ALLOC(*out = calloc(1, sizeof **out));
    pk_error *error = begin(*out, options);
    return end(error ? error : validate_files(*out, paths), out);
}

static pk_error *validate_profile(pk_validation *validation, const pk_profile *profile) {
    bool is_raw = pk_format_is(profile->meta.row, PK_FORMAT_ONE_RUN);
    struct pk_subject sum = {validation, profile->meta.origin, .is_sum = true, .all_raw = is_raw,
                             .from_memory = true};
    validation->result.subject = pk_profile_origin(profile);
    validation->result.inputs = 1;
    validation->profile = profile;
    validation->purposes = pk_purposes_of(profile);
    PK_TRY_ALLOC(!sum.file || PK_ARRAY_PUSH(&validation->paths, sum.file));
    if (profile->counters.has_conflicts || profile->counters.keep_repeats ||
        profile->names.with_guids < profile->names.entries.count)
        PK_TRY(pk_profile_copy(profile, &validation->owned));
    return check_sum(validation, &sum);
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
    pk_profile_free(validation->gcda_build);
    PK_ARRAY_FREE(&validation->paths);
    PK_ARRAY_FREE(&validation->repairs);
    if (validation->findings) {
        PK_ARRAY_FREE(&validation->findings->list);
        PK_ARRAY_FREE(&validation->findings->unchecked);
        pk_names_release(&validation->findings->names);
        pk_arena_release(&validation->findings->arena);
    }
    free(validation->findings);
    free(validation);
}
