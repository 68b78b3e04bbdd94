/* Writes plain binary: a summary, the names and the functions. */
#include "formats/sample/binary.h"

pk_error *pk_sample_binary_negotiate(const pk_profile *profile, struct pk_writing *writing) {
    (void)profile;
    PK_TRY(pk_sample_need_spelled_names(writing, "sample-binary"));
    return pk_sample_choose_version(writing);
}

pk_error *pk_sample_binary_write(const pk_profile *profile, const struct pk_writing *writing,
                                 struct pk_sink *out) {
    struct pk_sample_encoder encoder;
    pk_put_text(out, PK_SAMPLE_BINARY_MAGIC);
    pk_put_uleb(out, PK_SAMPLE_VERSION);
    PK_TRY(pk_encode_summary(profile, out));
    pk_error *error =
        pk_encoder_start(&encoder, profile, writing->options->threads, PK_NAMES_VTABLE);
    pk_put_uleb(out, encoder.name_count);
    if (!error)
        error = pk_encode_names(&encoder, out);
    for (size_t i = 0; !error && i < profile->samples.records.count; i++)
        pk_encode_function(&encoder, encoder.order.standard[i], out);
    pk_encoder_release(&encoder);
    return error;
}
