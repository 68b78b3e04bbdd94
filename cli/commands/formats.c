#include "cli/commands/commands.h"

static int run(struct cli *cli, void *request, struct pk_strings operands) {
    (void)request;
    if (operands.count)
        return cli_usage_error(cli, "'formats' takes no files");
#define COLUMNS "%-15s %-9s %-10s %-10s %s"
    printf(COLUMNS "\n", "FORMAT", "HOLDS", "READ", "WRITTEN", "WHAT IT IS");
    const struct pk_format_info *format;
    for (size_t i = 0; (format = pk_format_at(i)); i++) {
        printf(COLUMNS, format->name,
               format->kinds == PK_ALL_KINDS ? "any" : pk_kind_id(format->kinds),
               format->reads ? format->reads : "-", format->writes ? format->writes : "-",
               format->summary);
        if (format->extensions)
            printf(" (%s)", format->extensions);
        putchar('\n');
    }
    return 0;
}

const struct command formats_command = {
    .name = "formats",
    .operands = "",
    .summary = "List the formats that are read and written",
    .details = "The names are those that --to and --from take. An input's format is detected from "
               "its content;\nthe extensions in brackets choose the format of an output.",
    .examples = "| grep samples",
    .run = run,
};
