/* Keeping an output from replacing an input. */
#include "cli/cli.h"

#include <string.h>
#include <sys/stat.h>

bool cli_would_replace(const char *output, struct pk_strings inputs) {
    struct stat ours, other;
    if (strcmp(output, "-") == 0 || stat(output, &ours) != 0 || !S_ISREG(ours.st_mode))
        return false;
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.items[i] && stat(inputs.items[i], &other) == 0 && other.st_dev == ours.st_dev &&
            other.st_ino == ours.st_ino)
            return true;
    return false;
}

int cli_protect_inputs(const struct cli *cli, const char *output, const struct pk_strings *lists,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        if (cli_would_replace(output, lists[i]))
            return cli_usage_error(cli, "the output '%s' would replace an input; name another file",
                                   output);
    return 0;
}
