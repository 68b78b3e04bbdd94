/* Where the program behind a raw profile is found, if it is not named. */
#include "cli/options/options.h"

#define AT(field) .offset = offsetof(struct pk_read_options, field)

static const struct option_row rows[] = {
    {NULL, "profiled-binary", "FILE", .set = set_input, AT(profiled_binary),
     .help = "the program behind a raw heap profile"},
    {"debug-file-directory", "debug-file-directory", "DIR", .set = add_string,
     AT(debug_directories), .help = "look for it by build id, as DIR/.build-id/XX/REST.debug"},
    {"debuginfod", "debuginfod", .set = set_bool, AT(debuginfod),
     .help = "download it by build id from the servers in DEBUGINFOD_URLS"},
};

const struct option_group debug_file_options = {"The program behind a raw profile", rows,
                                                COUNT_OF(rows), PK_COUNTERS | PK_HEAP};
