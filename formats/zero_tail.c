#include "formats/zero_tail.h"

pk_error *pk_check_zero_tail(struct pk_span bytes, uint64_t offset) {
    if (offset >= bytes.size)
        return NULL;
    size_t start = bytes.size;
    while (start && !bytes.data[start - 1])
        start--;
    if (start > offset)
        return NULL;
    pk_error *error =
        pk_error_at_offset(PK_ERROR_TRUNCATED, start,
                           "its last %zu bytes are zero where data should be", bytes.size - start);
    pk_error_advise(error, "a crash or a full disk leaves such files, so produce it again");
    return pk_error_with_fault(error, PK_FAULT_ZERO_FILLED);
}
