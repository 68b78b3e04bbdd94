/* The options of `convert` and `merge` that concern sample profiles. */
#ifndef CLI_OPTIONS_SAMPLE_OPTIONS_H
#define CLI_OPTIONS_SAMPLE_OPTIONS_H

#include "cli/options/options.h"

struct sample_request {
    struct pk_sample_read_options read;
    struct pk_sample_convert_options convert;
    struct pk_sample_write_options write;
};

extern const struct option_group sample_options;
/* For commands that only read; it fills a pk_sample_read_options. */
extern const struct option_group sample_read_options;

/* Points the library's options at the request. */
void sample_request_attach(struct sample_request *request, struct pk_read_options *read,
                           struct pk_convert_options *convert, struct pk_write_options *write);

#endif
