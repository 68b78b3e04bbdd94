/* The options of `convert` and `merge` that respell the names in a profile of any kind. */
#include "cli/options/options.h"

#define AT(field) .offset = offsetof(struct pk_rename_options, field)

static const struct option_row rows[] = {
    {"canonicalize", "canonicalize", "POLICY", .implied = "known", .set = set_choice, AT(suffixes),
     .choices = "none|selected|all|gcc|known",
     .help = "cut compiler-added suffixes from every name, and merge records that then meet: known "
             "(the default), selected, all, gcc or none"},
    {"remap", "remapping-file|r", "FILE", .set = set_input, AT(remap_file),
     .help = "rename functions by the OLD NEW lines of this file"},
    {"path-prefix", "path-prefix", "OLD=NEW", .set = add_string, AT(path_prefixes),
     .help = "replace the start of the path in the names of static functions"},
};

const struct option_group rename_options = {"Names", rows, COUNT_OF(rows)};
