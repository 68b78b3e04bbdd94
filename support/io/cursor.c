#include "support/io/cursor.h"

#include <inttypes.h>

pk_error *pk_cursor_error(const struct pk_cursor *in, const char *what) {
    uint64_t expected = pk_saturating_add(in->fault_offset, in->fault_needed);
    uint64_t actual = (uint64_t)(in->end - in->origin);
    if (in->fault == PK_CURSOR_BAD_NUMBER)
        return pk_error_at_offset(PK_ERROR_MALFORMED, in->fault_offset,
                                  "%s holds a number of more than 64 bits", what);
    if (in->nested)
        return pk_error_at_offset(PK_ERROR_MALFORMED, in->fault_offset,
                                  "%s runs to offset %" PRIu64 ", past the end of its section at "
                                  "%" PRIu64,
                                  what, expected, actual);
    return pk_error_at_offset(PK_ERROR_TRUNCATED, in->fault_offset,
                              "truncated in %s: expected at least %" PRIu64 " bytes, the file has "
                              "%" PRIu64,
                              what, expected, actual);
}
