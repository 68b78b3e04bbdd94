#include "convert/steps.h"

#include "support/options.h"
#include <profkit/rename.h>

static pk_error *drop_traces(pk_profile *profile, const struct pk_conversion *conversion) {
    if (conversion->options->drop_traces)
        pk_counters_drop_traces(&profile->counters);
    return NULL;
}

static pk_error *invent_hotness(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_heap_convert_options options;
    pk_options_load(&options, sizeof options, conversion->options->heap);
    return options.make_cold ? pk_heap_invent_hotness(profile, options.make_cold, options.arg)
                             : NULL;
}

static pk_convert_step *const steps[] = {
    pk_step_note_hashes,   pk_step_rename,      pk_step_reshape_samples,
    pk_step_supplement,    pk_step_filter,      pk_step_sparse,
    drop_traces,           pk_step_join_blocks, pk_step_route,
    pk_step_finish_blocks, invent_hotness,      pk_step_retarget_counters,
    pk_step_fit_samples,
};

pk_error *pk_convert(pk_profile *profile, const struct pk_convert_options *options) {
    struct pk_convert_options loaded;
    struct pk_write_options target;
    PK_TRY(PK_TAKE_OPTIONS(&loaded, options));
    PK_TRY(pk_take_write_options(&target, loaded.target));
    PK_TRY(PK_CHECK_OPTIONS(loaded.rename));
    PK_TRY(PK_CHECK_OPTIONS(loaded.samples));
    PK_TRY(PK_CHECK_OPTIONS(loaded.supplement));
    PK_TRY(PK_CHECK_OPTIONS(loaded.blocks));
    PK_TRY(PK_CHECK_OPTIONS(loaded.heap));
    struct pk_conversion conversion = {.options = &loaded, .target = &target};
    if (loaded.target)
        PK_TRY(pk_format_for_output(profile, NULL, &target, &conversion.format));
    pk_profile_forget_summaries(profile);
    for (size_t i = 0; i < PK_COUNT_OF(steps); i++) {
        PK_TRY(steps[i](profile, &conversion));
        PK_TRY_ALLOC(pk_names_index_guids(&profile->names, target.threads));
    }
    return NULL;
}
