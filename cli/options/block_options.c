#include "cli/options/block_options.h"

#define SCALE "SCALE", .set = set_choice, .choices = "|relative|absolute|unscaled"
#define AT(field) .offset = offsetof(struct block_request, field)
#define IN_READ(field) .offset = offsetof(struct pk_block_read_options, field)

static const char module_help[] =
    "the textual IR that says what an llvmprof.out counts, or gives a CSV its entry counts";
static const char gcno_help[] = "a .gcno, or a directory of them, if not beside the .gcda files";

static const struct option_row rows[] = {
    {"graph", NULL, "FILE", .set = add_input, AT(convert.graphs),
     .help = "solve IR counters into block and entry counts, with a graph file or what clang "
             "printed under -mllvm -pgo-view-raw-counts=text; may be repeated"},
    {"probe", NULL, .set = set_bool, AT(convert.probe), .kinds = PK_COUNTERS,
     .help = "write a profile with made-up counts, with which clang dumps every function's graph"},
    {"scale", NULL, SCALE, AT(write.scale),
     .help = "relative, absolute or unscaled: the scale of a CSV output; it also overrides a guess "
             "about the input that would rule it out"},
    {"header", NULL, .set = set_bool, AT(write.header),
     .help = "start a CSV with column names, which keep its scale through a spreadsheet"},
    {"input-scale", NULL, SCALE, AT(read.scale),
     .help = "the scale of a CSV input, in place of the guess"},
    {"module", NULL, "FILE.ll", .set = set_input, AT(read.module), .help = module_help},
    {"gcno", NULL, "PATH", .set = set_input, AT(read.gcno), .kinds = PK_BLOCKS | PK_GCOV,
     .help = gcno_help},
};

static const struct option_row read_rows[] = {
    {"scale|input-scale", NULL, SCALE, IN_READ(scale),
     .help = "relative, absolute or unscaled: the scale of a CSV, in place of the guess"},
    {"module", NULL, "FILE.ll", .set = set_input, IN_READ(module), .help = module_help},
    {"gcno", NULL, "PATH", .set = set_input, IN_READ(gcno), .help = gcno_help},
};

const struct option_group block_options = {"Block profiles", rows, COUNT_OF(rows), PK_BLOCKS};
const struct option_group block_read_options = {"Block profiles", read_rows, COUNT_OF(read_rows)};

int block_request_attach(struct cli *cli, struct block_request *request,
                         struct pk_read_options *read, struct pk_convert_options *convert,
                         struct pk_write_options *write) {
    if (request->convert.probe && request->convert.graphs.count)
        return cli_usage_error(cli,
                               "--probe prepares the dump that --graph reads; use one of them");
    request->convert.module = request->read.module;
    request->convert.binary = read->binary;
    request->read.wanted_scale = request->write.scale;
    read->blocks = SIZED(&request->read);
    convert->blocks = SIZED(&request->convert);
    write->blocks = SIZED(&request->write);
    return 0;
}
