/* The options that say what a profile is validated for, shared by `validate` and `report`. */
#ifndef CLI_OPTIONS_VALIDATE_OPTIONS_H
#define CLI_OPTIONS_VALIDATE_OPTIONS_H

#include "cli/options/options.h"

struct validate_request {
    struct pk_validate_options options;
    const char *policy_file;
    pk_policy *policy;
};

/* Fills a validate_request: --for, --llvm, --against, --baseline, --graph, --policy, --strict. */
extern const struct option_group validate_options;

/* Completes `request->options`, and reads the policy, which the caller frees. Gives 0 or an exit
 * code. */
int validate_request_attach(struct cli *cli, struct validate_request *request,
                            struct pk_read_options *read);

#endif
