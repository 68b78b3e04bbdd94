/* Merges and trims the contexts whose total is below the cold threshold. */
#include "model/samples/reshape/reshape.h"

static pk_error *find_threshold(const pk_profile *profile,
                                const struct pk_sample_convert_options *options, uint64_t *cold) {
    *cold = options->cold_count;
    if (options->has_cold_count)
        return NULL;
    if (options->cold_cutoff > PK_COLD_CUTOFF)
        return pk_error_new(PK_ERROR_USAGE, "the cold cutoff is in millionths, at most %d",
                            PK_COLD_CUTOFF);
    struct pk_summary summary;
    PK_TRY(pk_samples_summarize_at(profile, NULL, 0, &summary));
    *cold = pk_summary_threshold(&summary,
                                 options->cold_cutoff ? options->cold_cutoff : PK_COLD_CUTOFF);
    return NULL;
}

/* Warm records go back as they are. */
static pk_error *merge_cold(pk_profile *profile, uint64_t cold, size_t frames,
                            const struct pk_merge_step *step) {
    struct pk_reshaping reshaping;
    pk_error *error = pk_reshaping_start(&reshaping, profile, step);
    for (size_t i = 0; !error && i < reshaping.count; i++) {
        struct pk_sample_record *record = &reshaping.records[i];
        error = record->nodes->total < cold
                    ? pk_reshaping_shorten(&reshaping, record, frames)
                    : pk_sample_adopt(&reshaping.builder, record->context, record);
    }
    return pk_reshaping_finish(&reshaping, error);
}

pk_error *pk_samples_cut_cold(pk_profile *profile, const struct pk_sample_convert_options *options,
                              const struct pk_merge_step *step) {
    if (!(profile->samples.flags & PK_SAMPLE_CONTEXTS)) {
        pk_diagnose(step->listener, PK_INFORM(PK_FAULT_NO_CONTEXTS, .file = profile->meta.origin),
                    "the profile has no calling contexts, so none are merged or trimmed");
        return NULL;
    }
    uint64_t cold;
    PK_TRY(find_threshold(profile, options, &cold));
    if (options->merge_cold)
        PK_TRY(merge_cold(profile, cold, PK_MAX(options->cold_frames, 1), step));
    for (size_t i = 0; options->trim_cold && i < profile->samples.records.count; i++)
        if (profile->samples.records.items[i].nodes->total < cold)
            pk_sample_record_release(&profile->samples.records.items[i]);
    pk_samples_remove_released(&profile->samples);
    return NULL;
}
