/* What the reporting commands share: how profiles are read, and how the listing looks. */
#ifndef CLI_COMMANDS_SHOW_REQUEST_H
#define CLI_COMMANDS_SHOW_REQUEST_H

#include "cli/options/block_options.h"

struct show_request {
    const char *output;
    enum pk_show_format format;
    uint64_t top;
    bool all;
    bool heap;
    bool mangled;
    struct pk_read_options read;
    struct pk_block_read_options blocks;
};

/* These fill a show_request. The last lacks only --heap. */
extern const struct option_group listing_options, reading_options, profile_options;

/* The option groups of `show` and `diff`, for a request whose member `common` is a show_request. */
// clang-format off
#define SHOW_REQUEST_OPTIONS(type) \
    {&listing_options, offsetof(type, common)}, \
    {&reading_options, offsetof(type, common)}, \
    {&debug_file_options, offsetof(type, common.read)}, \
    {&block_read_options, offsetof(type, common.blocks)}
// clang-format on

void show_request_prepare(const struct cli *cli, void *request);
pk_error *show_request_read(struct cli *cli, struct show_request *request, const char *path,
                            pk_profile **profile);
uint64_t show_request_rows(const struct show_request *request);
/* The width of the terminal that the output goes to, or 0. */
unsigned show_request_width(const struct show_request *request);

#endif
