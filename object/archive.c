/* The objects in a file: itself, or the members of an ar archive. */
#include "object/object.h"

#include "support/text/lines.h"

enum { MAGIC_SIZE = 8, HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_AT = 48, SIZE_SIZE = 10 };

static bool is_archive(struct pk_span bytes) {
    return pk_span_starts_with(bytes, "!<arch>\n");
}

bool pk_holds_objects(struct pk_span bytes) {
    return is_archive(bytes) || pk_object_format_of(bytes);
}

pk_error *pk_each_object(const struct pk_source *source, pk_object_visit *visit, void *arg) {
    struct pk_expansion expansion = {source->stored_size};
    bool has_members = is_archive(source->bytes);
    pk_error *error = NULL;
    for (size_t at = MAGIC_SIZE; !error && at < source->bytes.size;) {
        struct pk_span bytes = source->bytes, rest = pk_span_from(bytes, at);
        uint64_t size = rest.size;
        if (has_members) {
            if (rest.size < HEADER_SIZE ||
                !pk_parse_decimal(pk_trim((struct pk_span){rest.data + SIZE_AT, SIZE_SIZE}),
                                  &size) ||
                size > rest.size - HEADER_SIZE)
                return pk_error_at_offset(PK_ERROR_MALFORMED, at,
                                          "the archive is damaged or cut short");
            bytes = (struct pk_span){rest.data + HEADER_SIZE, size};
        }
        at += HEADER_SIZE + size + size % 2;
        struct pk_object object = {0};
        if (pk_object_format_of(bytes) &&
            !(error = pk_object_open_within(&object, bytes, &expansion)))
            error = visit(&object, arg);
        pk_object_close(&object);
    }
    return error;
}
