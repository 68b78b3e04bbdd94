/* Source-based coverage. Writing a profile in the format "lcov" joins its counters with the
 * coverage mappings in the programs that made them. docs/coverage.md describes the output. */
#ifndef PROFKIT_COVERAGE_H
#define PROFKIT_COVERAGE_H

#include <profkit/base.h>

/* The strings are needed only during the write. */
struct pk_coverage_options {
    size_t size;
    /* Programs, libraries, objects or archives, built with -fcoverage-mapping. */
    struct pk_strings binaries;
    /* What relative source paths start from, in place of the directory that the compiler ran in. */
    const char *compilation_directory;
    struct pk_strings remappings; /* OLD,NEW, for source directories; the first match wins */
    /* POSIX extended expressions. A source file stays if its remapped path matches some `include`
     * (or there is none) and no `exclude`. */
    struct pk_strings include;
    struct pk_strings exclude;
    bool skip_branches;
    bool skip_functions;
    bool summary_only; /* write only the totals of each file */
};

#endif
