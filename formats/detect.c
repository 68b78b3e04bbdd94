/* Telling the format from the content. */
#include "formats/format.h"

#include "support/io/foreign.h"

static pk_error *unrecognized(const char *cause) {
    return pk_error_with_fault(pk_error_at_offset(PK_ERROR_UNRECOGNIZED, 0, "%s", cause),
                               PK_FAULT_NOT_A_PROFILE);
}

static pk_error *damaged_magic(const struct pk_format *format, size_t size) {
    enum { LONGEST_MAGIC = 9 };
    if (size < LONGEST_MAGIC) {
        pk_error *error =
            pk_error_at_offset(PK_ERROR_TRUNCATED, 0,
                               "truncated in the header of a %s profile: expected at least %d "
                               "bytes, the file has %zu",
                               format->info.name, LONGEST_MAGIC, size);
        pk_error_set_fault(error, PK_FAULT_HEADER_CUT, format->info.kinds);
        return error;
    }
    return pk_error_with_fault(
        pk_error_at_offset(PK_ERROR_MALFORMED, 0,
                           "it looks like a %s profile with a damaged magic number",
                           format->info.name),
        PK_FAULT_BAD_MAGIC);
}

static pk_error *probe_all(struct pk_span bytes, const struct pk_format **format,
                           enum pk_match *best) {
    const struct pk_format *row, *other = NULL;
    *best = PK_MATCH_NO;
    for (size_t i = 0; *best != PK_MATCH_CERTAIN && (row = pk_format_row(i)); i++) {
        enum pk_match match = row->probe ? row->probe(bytes) : PK_MATCH_NO;
        other = match > *best ? NULL : match == *best ? row : other;
        if (match > *best) {
            *best = match;
            *format = row;
        }
    }
    if (*best == PK_MATCH_CERTAIN)
        return NULL;
    PK_TRY(pk_error_with_fault(pk_refuse_foreign(bytes), PK_FAULT_NOT_A_PROFILE));
    if (*best == PK_MATCH_NO)
        return unrecognized("not a profile in any known format");
    if (*best == PK_MATCH_DAMAGED)
        return damaged_magic(*format, bytes.size);
    if (*best == PK_MATCH_PLAUSIBLE && other)
        return pk_error_suggest(pk_error_new(PK_ERROR_MALFORMED, "it could be %s or %s",
                                             (*format)->info.name, other->info.name),
                                PK_REMEDY_CHOOSE_INPUT_FORMAT, "say which");
    return NULL;
}

pk_error *pk_check_wanted_kinds(const struct pk_reading *reading, unsigned kinds) {
    unsigned wanted = reading->options->kinds;
    if (!wanted || (wanted & kinds))
        return NULL;
    return pk_error_advise(pk_error_new(PK_ERROR_UNRECOGNIZED, "it holds %s data, not %s data",
                                        pk_kinds_name(kinds), pk_kinds_name(wanted)),
                           "leave out the option that names a kind");
}

pk_error *pk_format_detect(const struct pk_reading *reading, const struct pk_format **format,
                           enum pk_match *match) {
    enum pk_match unused;
    match = match ? match : &unused;
    if (!reading->bytes.size) {
        pk_error *error = pk_error_new(PK_ERROR_EMPTY, "the file is empty");
        pk_error_advise(error, "the process that should have written it was probably killed");
        return pk_error_with_fault(error, PK_FAULT_EMPTY_INPUT);
    }
    if (!reading->options->format)
        return probe_all(reading->bytes, format, match);
    *match = PK_MATCH_CERTAIN;
    PK_TRY(pk_format_named(reading->options->format, format));
    if (!(*format)->read)
        return pk_error_new(PK_ERROR_USAGE, "the format '%s' is written, not read",
                            (*format)->info.name);
    return pk_error_with_fault(pk_refuse_foreign(reading->bytes), PK_FAULT_NOT_A_PROFILE);
}
