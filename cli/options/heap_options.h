/* The options of `convert` and `merge` that concern heap profiles. */
#ifndef CLI_OPTIONS_HEAP_OPTIONS_H
#define CLI_OPTIONS_HEAP_OPTIONS_H

#include "cli/options/options.h"

struct heap_request {
    struct pk_heap_write_options write;
    struct pk_heap_convert_options convert;
    bool random_hotness;
    unsigned seed;
};

extern const struct option_group heap_options;

/* Points the library's options at the request. */
void heap_request_attach(struct heap_request *request, struct pk_convert_options *convert,
                         struct pk_write_options *write);

#endif
