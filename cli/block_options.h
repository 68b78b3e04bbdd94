/* The options of `convert` and `merge` that concern block profiles. */
#ifndef CLI_BLOCK_OPTIONS_H
#define CLI_BLOCK_OPTIONS_H

#include "cli/options.h"

struct block_request {
    bool unused;
};

extern const struct option_group block_options;

/* Points the library's options at the request. Gives 0 or an exit code. */
int block_request_attach(struct cli *cli, struct block_request *request,
                         struct pk_read_options *read, struct pk_convert_options *convert,
                         struct pk_write_options *write);

#endif
