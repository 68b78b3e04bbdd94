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
    struct pk_samples *samples = &profile->samples;
    struct pk_reshaping reshaping;
    pk_error *error = pk_reshaping_start(&reshaping, profile, step);
    for (size_t i = 0; !error && i < reshaping.count; i++) {
        struct pk_sample_record *record = &reshaping.records[i];
        if (record->nodes->total < cold) {
            error = pk_reshaping_shorten(&reshaping, record, frames);
            continue;
        }
        samples->contexts.items[record->context].record = (uint32_t)samples->records.count;
        samples->records.items[samples->records.count++] = *record;
        record->nodes = NULL;
    }
    return pk_reshaping_finish(&reshaping, error);
}

static pk_error *trim_cold(struct pk_samples *samples, uint64_t cold) {
    bool *keep = pk_allocate(samples->records.count, sizeof *keep);
    PK_TRY_ALLOC(keep);
    for (size_t i = 0; i < samples->records.count; i++)
        keep[i] = samples->records.items[i].nodes->total >= cold;
    pk_samples_keep(samples, keep);
    free(keep);
    return NULL;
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
    return options->trim_cold ? trim_cold(&profile->samples, cold) : NULL;
}
