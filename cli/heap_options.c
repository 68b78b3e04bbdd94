#include "cli/heap_options.h"

const struct option_group heap_options = {"Heap profiles", NULL, 0};

int heap_request_attach(struct cli *cli, struct heap_request *request, struct pk_read_options *read,
                        struct pk_convert_options *convert, struct pk_write_options *write) {
    (void)cli, (void)request, (void)read, (void)convert, (void)write;
    return 0;
}
