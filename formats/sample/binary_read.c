/* Reads the two encodings without sections: plain binary, and compact binary (up to LLVM 16). */
#include "formats/sample/binary.h"

#include <inttypes.h>

static pk_error *read_functions(struct pk_sample_decoder *decoder, struct pk_cursor *in,
                                uint64_t *count) {
    for (uint64_t key; pk_cursor_left(in); ++*count)
        PK_TRY(pk_decode_function(decoder, in, &key));
    return pk_cursor_check(in, "the functions");
}

static pk_error *read_plain(struct pk_sample_decoder *decoder, struct pk_cursor *in) {
    uint64_t count = 0;
    PK_TRY(pk_decode_start(decoder, in, PK_SAMPLE_BINARY_MAGIC));
    PK_TRY(pk_decode_summary(decoder, in));
    PK_TRY(pk_decode_names(decoder, in, PK_NAMES_AS_TEXT));
    PK_TRY(read_functions(decoder, in, &count));
    /* The functions have no count, so only the summary reveals a file that is cut between two of
     * them. */
    uint64_t stated = decoder->reader.profile->meta.stored_summary->functions;
    if (count < stated)
        return pk_error_at_offset(PK_ERROR_TRUNCATED, pk_cursor_offset(in),
                                  "truncated after %" PRIu64 " of %" PRIu64
                                  " functions: expected at least %" PRIu64
                                  " bytes, the file has %" PRIu64,
                                  count, stated, pk_cursor_offset(in) + 1, pk_cursor_offset(in));
    return NULL;
}

static pk_error *read_compact(struct pk_sample_decoder *decoder, struct pk_cursor *in) {
    uint64_t count = 0;
    PK_TRY(pk_decode_start(decoder, in, PK_SAMPLE_COMPACT_MAGIC));
    PK_TRY(pk_decode_summary(decoder, in));
    PK_TRY(pk_decode_names(decoder, in, PK_NAMES_AS_ULEB));
    uint64_t table = pk_take_u64(in), here = pk_cursor_offset(in);
    PK_TRY(pk_cursor_check_header(in));
    if (table < here)
        return pk_error_at_offset(PK_ERROR_MALFORMED, here, "the offset table is in the header");
    struct pk_cursor functions = pk_take_section(in, table - here);
    for (size_t left = 2 * pk_cursor_admit(in, pk_take_uleb(in), 2); left; left--)
        pk_take_uleb(in);
    PK_TRY(pk_cursor_check(in, "the functions and their offset table"));
    return read_functions(decoder, &functions, &count);
}

pk_error *pk_sample_binary_read(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_sample_decoder decoder = {pk_sample_reader_start(reading, profile)};
    struct pk_cursor in = pk_cursor_over(reading->bytes, PK_LITTLE_ENDIAN);
    return pk_decode_finish(&decoder, read_plain(&decoder, &in));
}

pk_error *pk_sample_compact_read(const struct pk_reading *reading, pk_profile *profile) {
    struct pk_sample_decoder decoder = {pk_sample_reader_start(reading, profile)};
    struct pk_cursor in = pk_cursor_over(reading->bytes, PK_LITTLE_ENDIAN);
    return pk_decode_finish(&decoder, read_compact(&decoder, &in));
}
