#include "formats/instr/text/items.h"

#include <strings.h>

const struct pk_text_header *pk_text_header_of(struct pk_span line) {
    for (size_t i = 0; i < PK_COUNT_OF(pk_text_headers); i++)
        if (line.size == strlen(pk_text_headers[i].word) &&
            strncasecmp(line.data, pk_text_headers[i].word, line.size) == 0)
            return &pk_text_headers[i];
    return NULL;
}

pk_error *pk_text_bad_item(const struct pk_text_items *in, const char *what, const char *fault) {
    if (!in->line.data)
        return pk_error_at_line(PK_ERROR_TRUNCATED, in->lines.number,
                                "the file is truncated before the %s", what);
    pk_error *error = pk_error_at_line(PK_ERROR_MALFORMED, in->lines.number, "%s %s: '%.*s'", what,
                                       fault, PK_SPAN_ARGS(in->line));
    if (pk_text_header_of(in->line))
        pk_error_advise(error, "headers come first, so remove the title above them or make it a "
                               "'#' comment");
    return error;
}

pk_error *pk_text_take_prefixed(struct pk_text_items *in, const char *what, uint64_t *value) {
    if (!pk_parse_prefixed(in->line, value))
        return pk_text_bad_item(in, what, "is not a valid integer");
    pk_text_advance(in);
    return NULL;
}

pk_error *pk_text_take_guid(struct pk_text_items *in, uint64_t *guid) {
    *guid = 0;
    if (in->guids.size && !pk_parse_prefixed(pk_split(&in->guids, ' '), guid))
        return pk_text_bad_item(in, "the comment before this line", "has a bad GUID");
    return NULL;
}
