/* The public calls that read one profile, from a file or from memory. */
#include "formats/format.h"
#include "support/options.h"

static pk_error *finish(pk_profile *profile, const struct pk_read_options *options) {
    PK_TRY(pk_read_finish(profile, options));
    return pk_profile_index_guids(profile, options->threads);
}

pk_error *pk_read_file(const char *path, const struct pk_read_options *given, pk_profile **out) {
    struct pk_read_options options;
    *out = NULL;
    PK_TRY(pk_take_read_options(&options, given));
    pk_error *error = pk_read_one_file(path, 0, &options, out);
    return pk_profile_drop_on_error(error ? error : finish(*out, &options), out);
}

pk_error *pk_read_memory(const void *data, size_t size, const struct pk_read_options *given,
                         pk_profile **out) {
    struct pk_read_options options;
    struct pk_source source = {0};
    *out = NULL;
    PK_TRY(pk_take_read_options(&options, given));
    PK_TRY(pk_source_open_memory(&source, (struct pk_span){data, size}, NULL));
    struct pk_reading reading = pk_reading_of(&source, &options);
    pk_error *error = pk_source_finish(&source, pk_read_without_guids(&reading, out));
    return pk_profile_drop_on_error(error ? error : finish(*out, &options), out);
}
