#include "formats/format.h"

#include "support/io/source.h"
#include "support/os/file.h"

static pk_error *not_a_profile_after_all(const struct pk_format *format, pk_error *failure) {
    const struct pk_error_details *details = pk_error_details(failure);
    if (details->code == PK_ERROR_NO_MEMORY)
        return failure;
    pk_error *error = pk_error_at_line(PK_ERROR_UNRECOGNIZED, details->line,
                                       "not a profile in any known format (as %s: %s)",
                                       format->info.name, details->cause);
    /* llvm-profdata takes any text that reaches a hash for a damaged instrumentation profile. */
    enum pk_fault fault = PK_FAULT_NOT_A_PROFILE;
    if ((format->info.kinds & PK_COUNTERS) && details->fault != PK_FAULT_TEXT_WITHOUT_HASH)
        fault = details->fault == PK_FAULT_UNKNOWN_TEXT_HEADER ? details->fault
                : details->code == PK_ERROR_TRUNCATED          ? PK_FAULT_TEXT_CUT
                                                               : PK_FAULT_TEXT_DAMAGED;
    pk_error_free(failure);
    return pk_error_with_fault(error, fault);
}

pk_error *pk_read_detected(const struct pk_reading *reading, const struct pk_format *format,
                           enum pk_match match, pk_profile **out) {
    PK_TRY(pk_profile_new(0, out));
    (*out)->counters.keep_repeats = reading->options->keep_repeats;
    pk_error *error = pk_profile_note_origin(
        *out,
        &(struct pk_meta){.origin = reading->path, .format = format->info.name, .row = format});
    if (!error)
        error = format->read(reading, *out);
    if (error && match == PK_MATCH_LAST_RESORT)
        error = not_a_profile_after_all(format, error);
    if (!error)
        error = pk_check_wanted_kinds(reading, (*out)->kinds);
    return pk_profile_drop_on_error(error, out);
}

pk_error *pk_read_without_guids(const struct pk_reading *reading, pk_profile **out) {
    const struct pk_format *format = NULL;
    enum pk_match match;
    *out = NULL;
    PK_TRY(pk_format_detect(reading, &format, &match));
    return pk_read_detected(reading, format, match, out);
}

pk_error *pk_read_finish(pk_profile *profile, const struct pk_read_options *options) {
    const struct pk_format *format;
    for (size_t i = 0; (format = pk_format_row(i)); i++)
        if (format->finish && (format->info.kinds & profile->kinds))
            PK_TRY(format->finish(profile, options));
    return NULL;
}

pk_error *pk_read_one_file(const char *path, size_t root_length,
                           const struct pk_read_options *options, pk_profile **out) {
    struct pk_source source = {0};
    PK_TRY(pk_source_open(&source, path));
    struct pk_reading reading = pk_reading_of(&source, options);
    reading.root_length = root_length;
    return pk_source_finish(&source, pk_read_without_guids(&reading, out));
}
