/* Command lines for the user to copy, quoted for a POSIX shell. */
#ifndef CLI_OPTIONS_REPEAT_H
#define CLI_OPTIONS_REPEAT_H

#include "cli/options/options.h"

/* `command` with these operands, with each given option that it has too (but for -o and -j), and
 * with `ending` as it is. The caller frees it; NULL without memory. */
char *repeat_as(const struct cli *cli, const struct command *command, struct pk_strings operands,
                const char *ending);

/* What turns a `validate` command into one that repairs `profile`, which may be NULL. */
const char *validate_fix_words(const pk_profile *profile);

#endif
