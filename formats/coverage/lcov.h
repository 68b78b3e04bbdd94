/* The tracefiles of lcov, laid out as `llvm-cov export -format=lcov` lays them out. */
#ifndef PK_FORMATS_COVERAGE_LCOV_H
#define PK_FORMATS_COVERAGE_LCOV_H

#include "formats/coverage/coverage.h"

/* One view of one function. */
struct pk_view_in_file {
    const struct pk_covered_function *function;
    uint32_t view;
};

/* The views that lie in one source file, in the order of their functions. */
struct pk_source_file {
    struct pk_span path;
    struct pk_view_in_file *views;
    size_t view_count;
};

/* Writes the record of one file. A failure goes to the sink. */
void pk_lcov_put_file(struct pk_sink *out, const struct pk_source_file *file,
                      const struct pk_coverage_options *options);
/* Writes the record of each file that the options keep. */
pk_error *pk_lcov_put(struct pk_sink *out, const struct pk_coverage *coverage,
                      const struct pk_listener *listener);

#endif
