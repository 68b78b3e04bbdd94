/* The options that concern block profiles. */
#ifndef CLI_OPTIONS_BLOCK_OPTIONS_H
#define CLI_OPTIONS_BLOCK_OPTIONS_H

#include "cli/options/options.h"

struct block_request {
    struct pk_block_read_options read;
    struct pk_block_convert_options convert;
    struct pk_block_write_options write;
};

/* For `convert` and `merge`; it fills a block_request. */
extern const struct option_group block_options;
/* For commands that only read; it fills a pk_block_read_options. */
extern const struct option_group block_read_options;

/* Points the library's options at the request. Gives 0 or an exit code. */
int block_request_attach(struct cli *cli, struct block_request *request,
                         struct pk_read_options *read, struct pk_convert_options *convert,
                         struct pk_write_options *write);

#endif
