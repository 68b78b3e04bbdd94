/* The options of `convert` and `merge` that concern tracefiles. */
#ifndef CLI_OPTIONS_COVERAGE_OPTIONS_H
#define CLI_OPTIONS_COVERAGE_OPTIONS_H

#include "cli/options/options.h"

/* It fills a struct pk_coverage_options. */
extern const struct option_group coverage_options;

#endif
