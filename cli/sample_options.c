#include "cli/sample_options.h"

const struct option_group sample_options = {"Sample profiles", NULL, 0};

int sample_request_attach(struct cli *cli, struct sample_request *request,
                          struct pk_read_options *read, struct pk_convert_options *convert,
                          struct pk_write_options *write) {
    (void)cli, (void)request, (void)read, (void)convert, (void)write;
    return 0;
}
