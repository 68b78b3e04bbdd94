#include "cli/commands/input_request.h"

#include <errno.h>
#include <stdlib.h>

#define AT(field) .offset = offsetof(struct input_request, field)

static const struct option_row rows[] = {
    {"list|f", "input-files|f", "FILE", .set = add_input, AT(lists),
     .help = "also merge the files listed here, one PATH or WEIGHT,PATH a line"},
    {"weighted-input|w", "weighted-input", "WEIGHT,PATH", .set = add_string, AT(weighted),
     .help = "also merge PATH, with its counts multiplied by WEIGHT"},
    {"share", NULL, "SHARE,PATH", .set = add_string, AT(shares),
     .help = "also merge PATH, scaled to a share of the result, such as 40%"},
    {"normalize", NULL, .set = set_bool, AT(normalize),
     .help = "give equal shares to the inputs or, if one directory is named, to the runs in it"},
    {"skip-bad", NULL, .set = set_bool, AT(skip_bad),
     .help = "go on past damaged inputs, and say how many there were"},
};

const struct option_group input_options = {"Inputs", rows, COUNT_OF(rows)};

static int queue_weighted(struct cli *cli, pk_merger *merger, const char *input) {
    char *comma;
    errno = 0;
    uint64_t weight = strtoull(input, &comma, 10);
    if (input[0] < '0' || input[0] > '9' || errno || !weight || *comma != ',' || !comma[1])
        return cli_usage_error(
            cli, "input weight must be a positive integer: '%s' is not WEIGHT,PATH", input);
    pk_error *error = pk_merger_add_file(merger, comma + 1, weight);
    return error ? cli_fail(cli, error) : 0;
}

/* A bare number below 1 is a fraction. A larger one might be meant as a weight. */
static int queue_share(struct cli *cli, pk_merger *merger, const char *input) {
    char *end;
    double number = strtod(input, &end);
    bool is_percentage = end != input && *end == '%';
    end += is_percentage;
    if (end == input || *end != ',' || !end[1] || (!is_percentage && number >= 1))
        return cli_usage_error(cli, "--share takes SHARE,PATH, such as 40%%,runs/, not '%s'",
                               input);
    pk_error *error = pk_merger_add_share(merger, end + 1, is_percentage ? number / 100 : number);
    return error ? cli_fail(cli, error) : 0;
}

int input_request_queue(struct cli *cli, const struct input_request *request,
                        struct pk_strings operands, pk_merger *merger) {
    pk_error *error = NULL;
    int status = 0;
    for (size_t i = 0; !error && i < operands.count; i++)
        error = pk_merger_add_file(merger, operands.items[i], 1);
    for (size_t i = 0; !error && !status && i < request->weighted.count; i++)
        status = queue_weighted(cli, merger, request->weighted.items[i]);
    for (size_t i = 0; !error && !status && i < request->shares.count; i++)
        status = queue_share(cli, merger, request->shares.items[i]);
    for (size_t i = 0; !error && !status && i < request->lists.count; i++)
        error = pk_merger_add_list(merger, request->lists.items[i]);
    return error ? cli_fail(cli, error) : status;
}
