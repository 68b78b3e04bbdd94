/* The sample formats, and what their readers share. */
#ifndef PK_FORMATS_SAMPLE_FORMATS_H
#define PK_FORMATS_SAMPLE_FORMATS_H

#include "formats/format.h"
#include "model/samples/builder.h"
#include "support/text/lines.h"

enum pk_match pk_sample_text_probe(struct pk_span bytes);
pk_error *pk_sample_text_read(const struct pk_reading *reading, pk_profile *profile);
pk_error *pk_sample_text_negotiate(const pk_profile *profile, struct pk_writing *writing);
pk_error *pk_sample_text_write(const pk_profile *profile, const struct pk_writing *writing,
                               struct pk_sink *out);

/* LLVM writes nothing for a profile without records, and then cannot read it. */
#define PK_SAMPLE_TEXT_EMPTY "# sample profile with no records"

struct pk_sample_reader {
    const struct pk_reading *reading;
    pk_profile *profile;
    struct pk_sample_builder builder;
    size_t repeats; /* records whose key had occurred before */
    pk_name_id first_repeat;
};

struct pk_sample_reader pk_sample_reader_start(const struct pk_reading *reading,
                                               pk_profile *profile);
/* Counts a repeat if the context has a record already. */
void pk_sample_reader_note_key(struct pk_sample_reader *reader, uint32_t context);
/* Adds the builder's draft as a record of the file. */
pk_error *pk_sample_reader_commit(struct pk_sample_reader *reader, uint32_t context, uint64_t head);
/* Unless `outcome` is an error, completes the profile and applies the read options. */
pk_error *pk_sample_reader_finish(struct pk_sample_reader *reader, pk_error *outcome);
/* Reads whole records to the end of `lines`. With `until_repeat`, it stops once a key repeats. */
pk_error *pk_sample_text_parse(struct pk_sample_reader *reader, struct pk_lines *lines,
                               bool until_repeat);
/* The listener for faults that stop no reader. It is NULL unless the options ask for an audit. */
const struct pk_listener *pk_sample_auditor(const struct pk_reading *reading);

static inline struct pk_sample_write_options
pk_sample_write_options(const struct pk_writing *writing) {
    struct pk_sample_write_options options;
    pk_options_load(&options, sizeof options, writing->options->samples);
    return options;
}

/* Whether the output has to be read by an LLVM release before `release`. */
static inline bool pk_writing_before(const struct pk_writing *writing, unsigned release) {
    return writing->options->llvm && writing->options->llvm < release;
}

/* What an LLVM release cannot read in the file that `profile` came from; NULL if nothing. */
const char *pk_sample_file_obstacle(const pk_profile *profile, unsigned release);

PK_MAKES_ERROR pk_error *pk_sample_refuse_name(struct pk_span name, const char *format,
                                               const char *reason);
/* Refuses a profile with names that are known only by their MD5. */
pk_error *pk_sample_need_spelled_names(const struct pk_writing *writing, const char *format);

#define PK_SAMPLE_FRAME_RULE "a frame of a context cannot be empty, or hold ':' or ' @ '"
bool pk_sample_frame_can_be_spelled(struct pk_span name);

/* The `adapt` of LLVM's sample formats, and that of GCC's. */
pk_error *pk_sample_adapt(pk_profile *profile, const struct pk_conversion *conversion);
pk_error *pk_afdo_adapt(pk_profile *profile, const struct pk_conversion *conversion);

#endif
