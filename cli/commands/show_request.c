#include "cli/commands/show_request.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define AT(field) .offset = offsetof(struct show_request, field)

static OPTION_SETTER(set_rows) {
    int status = set_u64(cli, row, name, value, field);
    if (!status && !*(uint64_t *)field)
        return cli_usage_error(cli, "--top takes at least 1; --all lists everything");
    return status;
}

static const struct option_row rows[] = {
    {"top|n", NULL, "N", .set = set_rows, AT(top),
     .help = "list N rows; the default is a screenful of text, and all of JSON and CSV"},
    {"all|a", NULL, .set = set_bool, AT(all), .help = "list every row"},
    {"format", NULL, "STYLE", .set = set_choice, AT(format), .choices = "text|json|csv",
     .help = "write text (the default), json or csv"},
    {"output|o", NULL, "FILE", .set = set_string, AT(output),
     .help = "write to FILE instead of standard output"},
    {"mangled", NULL, .set = set_bool, AT(mangled), .help = "do not demangle names"},
};

static const struct option_row reading_rows[] = {
    {"heap", NULL, .set = set_bool, AT(heap),
     .help = "use the heap data of a profile that has counters too"},
    {"from", NULL, "FORMAT", .set = set_format, AT(read.format),
     .help = "the input format, in the rare case that the content leaves it open"},
    {"binary", NULL, "FILE", .set = set_input, AT(read.binary),
     .help = "the program behind the profile: for source files, a correlated raw profile, a block "
             "dump or a GCC tree"},
};

const struct option_group listing_options = {"Options", rows, COUNT_OF(rows)};
const struct option_group reading_options = {"Reading", reading_rows, COUNT_OF(reading_rows)};
const struct option_group profile_options = {"Reading", reading_rows + 1,
                                             COUNT_OF(reading_rows) - 1};

void show_request_prepare(const struct cli *cli, void *request) {
    (void)cli;
    ((struct show_request *)request)->output = "-";
}

pk_error *show_request_read(struct cli *cli, struct show_request *request, const char *path,
                            pk_profile **profile) {
    request->read.blocks = SIZED(&request->blocks);
    request->read.listener = cli_listener(cli);
    return pk_read_path(path, SIZED(&request->read), profile);
}

uint64_t show_request_rows(const struct show_request *request) {
    return request->all ? PK_ALL_ROWS : request->top;
}

unsigned show_request_width(const struct show_request *request) {
    struct winsize size;
    bool known = strcmp(request->output, "-") == 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
    return known ? size.ws_col : 0;
}
