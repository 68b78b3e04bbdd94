#include "formats/sample/sample_formats.h"

struct pk_sample_reader pk_sample_reader_start(const struct pk_reading *reading,
                                               pk_profile *profile) {
    profile->kinds = PK_SAMPLES;
    struct pk_merge_step step = {.listener = &reading->options->listener};
    struct pk_sample_reader reader = {reading, profile, pk_sample_builder_for(profile, &step)};
    reader.builder.combiner.join_attributes = true;
    return reader;
}

const struct pk_listener *pk_sample_auditor(const struct pk_reading *reading) {
    return reading->options->audit ? &reading->options->listener : NULL;
}

void pk_sample_reader_note_key(struct pk_sample_reader *reader, uint32_t context) {
    const struct pk_sample_context *key = &reader->profile->samples.contexts.items[context];
    if (key->record != PK_NONE && !reader->repeats++)
        reader->first_repeat = key->name;
}

pk_error *pk_sample_reader_commit(struct pk_sample_reader *reader, uint32_t context,
                                  uint64_t head) {
    pk_sample_reader_note_key(reader, context);
    return pk_sample_commit(&reader->builder, context, head);
}

/* The base discriminator has 8 bits, and each later pass adds 6. */
static pk_error *apply_options(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_sample_read_options options;
    pk_options_load(&options, sizeof options, reading->options->samples);
    profile->samples.summary_by_context = options.summary_by_context;
    if (options.flow_sensitive)
        profile->samples.flags |= PK_SAMPLE_FLOW_SENSITIVE;
    if (options.fs_pass < PK_FS_BASE || options.fs_pass > PK_FS_PASS_3 ||
        !(profile->samples.flags & PK_SAMPLE_FLOW_SENSITIVE))
        return NULL;
    unsigned bits = 8 + 6 * (options.fs_pass - PK_FS_BASE);
    return pk_samples_mask_discriminators(
        profile, (1U << bits) - 1,
        &(struct pk_merge_step){.listener = &reading->options->listener});
}

pk_error *pk_sample_reader_finish(struct pk_sample_reader *reader, pk_error *outcome) {
    outcome = pk_sample_builder_finish(&reader->builder, outcome);
    if (outcome && pk_error_code_of(outcome) == PK_ERROR_LOSSY) {
        const struct pk_error_details *details = pk_error_details(outcome);
        pk_error *error = pk_error_new(PK_ERROR_MALFORMED, "%s", details->cause);
        if (details->function)
            pk_error_set_function(error, pk_span_of(details->function));
        pk_error_free(outcome);
        return pk_error_advise(error, "the file has one record twice, with different checksums");
    }
    if (outcome)
        return outcome;
    if (reader->repeats)
        pk_diagnose(
            pk_sample_auditor(reader->reading),
            PK_WARN(PK_FAULT_DUPLICATE_KEY, .file = reader->reading->path,
                    .function = pk_name_text(&reader->profile->names, reader->first_repeat).data),
            "%zu record(s) repeat an earlier key; they are added up here, but some compilers keep "
            "only one",
            reader->repeats);
    return apply_options(reader->reading, reader->profile);
}
