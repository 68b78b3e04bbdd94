#include "formats/instr/correlate.h"

pk_error *pk_correlation_read(const char *program, bool from_debug_info, unsigned raw_version,
                              struct pk_correlation *out) {
    (void)from_debug_info, (void)raw_version, (void)out;
    return pk_error_in_file(pk_error_new(PK_ERROR_VERSION, "programs are not read"), program);
}

void pk_correlation_release(struct pk_correlation *correlation) {
    PK_ARRAY_FREE(&correlation->functions);
    pk_arena_release(&correlation->arena);
}
