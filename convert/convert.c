#include "convert/steps.h"

#include "model/counters/hash_evidence.h"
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

static pk_error *note_hashes(pk_profile *profile, const struct pk_conversion *conversion) {
    struct pk_counters *counters = &profile->counters;
    if (counters->flags & PK_IR_LEVEL)
        return NULL;
    counters->for_coverage |= conversion->options->sparse;
    for (size_t id = 0; !counters->saw_wide_hash && id < counters->records.count; id++)
        counters->saw_wide_hash = counters->records.items[id].data.hash & PK_TOP_HASH_BITS;
    return NULL;
}

static pk_error *adapt_to_format(pk_profile *profile, const struct pk_conversion *conversion) {
    const struct pk_format *format = conversion->format;
    return format && format->adapt ? format->adapt(profile, conversion) : NULL;
}

static pk_convert_step *const steps[] = {
    note_hashes,           pk_step_rename,      pk_step_reshape_samples,
    pk_step_supplement,    pk_step_filter,      pk_step_sparse,
    drop_traces,           pk_step_join_blocks, pk_step_route,
    pk_step_finish_blocks, invent_hotness,      adapt_to_format,
    pk_step_size_limit,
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
