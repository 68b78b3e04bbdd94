/* Options that several commands of llvm-profdata have. */
#include "cli/llvm/llvm.h"

#include <string.h>

OPTION_SETTER(set_kind) {
    (void)row, (void)name;
    unsigned kinds = strcmp(value, "sample") == 0   ? PK_SAMPLES
                     : strcmp(value, "memory") == 0 ? PK_HEAP
                                                    : PK_COUNTERS | PK_HEAP;
    *(unsigned *)field = kinds;
    cli->reads_samples = kinds == PK_SAMPLES;
    return 0;
}

static const struct option_row common_rows[] = {
    {NULL, "color|print-options|print-all-options|enable-name-compression", .set = set_nothing},
    {NULL, "max-debug-info-correlation-warnings", "N", .set = set_nothing},
};

const struct option_group llvm_common_options = {"", common_rows, COUNT_OF(common_rows)};
