/* Refusing, before any work, an output that is one of the named inputs. The guard that main sets up
 * also covers the files that a command finds by itself. */
#include "cli/cli.h"

#include <string.h>

bool cli_would_replace(const char *output, struct pk_strings inputs) {
    for (size_t i = 0; i < inputs.count; i++) {
        /* The guard knows only files that exist. Two devices or streams may share a name. */
        if (inputs.items[i] && strcmp(inputs.items[i], output) == 0 && strcmp(output, "-") != 0 &&
            strncmp(output, "/dev/", 5) != 0)
            return true;
        pk_error_free(pk_input_guard_add(inputs.items[i]));
    }
    pk_error *refusal = pk_input_guard_check(output);
    pk_error_free(refusal);
    return refusal != NULL;
}

int cli_protect_inputs(const struct cli *cli, const char *output, struct pk_strings inputs) {
    if (!cli_would_replace(output, inputs))
        return 0;
    return cli_usage_error(cli, "the output '%s' would replace an input; name another file",
                           output);
}
