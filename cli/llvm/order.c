/* llvm-profdata's `order`, which the native command line has too. */
#include "cli/llvm/llvm.h"

#include <string.h>
#include <unistd.h>

struct order_request {
    const char *output;
    struct pk_read_options read;
    struct pk_llvm_order_options order;
};

#define AT(field) .offset = offsetof(struct order_request, field)

static const struct option_row rows[] = {
    {"output|o", "output|o", "FILE", .set = set_string, AT(output),
     .help = "where to write, in place of standard output"},
    {"test-traces", "num-test-traces", "N", .set = set_unsigned, AT(order.test_traces),
     .help = "keep the last N traces back, and rate the order by their page faults"},
    {"jobs|j", NULL, "N", .set = set_unsigned, AT(read.threads),
     .help = "use N threads (default: one for each core)"},
};

static const struct option_group group = {"Options", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&group, 0}, {&llvm_common_options, 0}, {0}};

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct order_request *request = arg;
    if (operands.count != 1)
        return cli_usage_error(cli, "'order' takes one profile");
    const char *output = request->output ? request->output : "-";
    int status = cli_protect_inputs(cli, output, operands);
    if (status)
        return status;
    request->read.listener = cli_listener(cli);
    request->order.read = SIZED(&request->read);
    request->order.escape = strcmp(output, "-") == 0 && isatty(STDOUT_FILENO);
    pk_error *error = pk_llvm_order(operands.items[0], output, SIZED(&request->order));
    return error ? cli_fail(cli, error) : 0;
}

const struct command order_command = {
    .name = "order",
    .operands = "FILE [OPTION]...",
    .summary = "Order functions for a quick start-up, from temporal traces",
    .examples = "app.profdata -o app.order",
    .options = options,
    .request_size = sizeof(struct order_request),
    .run = run,
};
