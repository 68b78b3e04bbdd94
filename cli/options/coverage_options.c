/* The options of `convert` and `merge` that concern tracefiles. */
#include "cli/options/options.h"

#include <string.h>

#define AT(field) .offset = offsetof(struct pk_coverage_options, field), .format = "lcov"

static OPTION_SETTER(add_remapping) {
    if (!strchr(value, ',') || value[0] == ',')
        return cli_usage_error(cli, "%s takes two directories as OLD,NEW, and not '%s'", name,
                               value);
    return add_string(cli, row, name, value, field);
}

static const struct option_row rows[] = {
    {"ignore-filename-regex", NULL, "REGEX", .set = add_string, AT(exclude),
     .help = "leave out the source files that match"},
    {"include-filename-regex", NULL, "REGEX", .set = add_string, AT(include),
     .help = "keep only the source files that match"},
    {"skip-branches", NULL, .set = set_bool, AT(skip_branches), .help = "write no branches"},
    {"skip-functions", NULL, .set = set_bool, AT(skip_functions), .help = "write no functions"},
    {"summary-only", NULL, .set = set_bool, AT(summary_only),
     .help = "write only the totals of each file"},
    {"path-equivalence", NULL, "OLD,NEW", .set = add_remapping, AT(remappings),
     .help = "write the source files below OLD as if they were below NEW"},
    {"compilation-dir", NULL, "DIR", .set = set_string, AT(compilation_directory),
     .help = "resolve relative source paths against DIR"},
};

const struct option_group coverage_options = {"Coverage (--to lcov)", rows, COUNT_OF(rows),
                                              PK_COUNTERS};
