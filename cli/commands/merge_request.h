/* What `convert` and `merge` are asked to do, in either dialect: read, merge, change, write. */
#ifndef CLI_COMMANDS_MERGE_REQUEST_H
#define CLI_COMMANDS_MERGE_REQUEST_H

#include "cli/commands/input_request.h"
#include "cli/options/block_options.h"
#include "cli/options/heap_options.h"
#include "cli/options/sample_options.h"

/* llvm-profdata names an encoding and leaves the format to the kind of profile. */
enum encoding { ENCODING_DEFAULT, ENCODING_TEXT, ENCODING_BINARY, ENCODING_EXT, ENCODING_GCC };

enum failure_mode { FAIL_ON_ANY, FAIL_ON_ALL, FAIL_NEVER };

struct merge_request {
    struct input_request inputs;
    const char *output;
    const char *supplement_path;
    enum encoding encoding;
    enum failure_mode failure_mode;
    int correlate;          /* nonzero if llvm-profdata's option of that name was given */
    bool name_every_fault;  /* read all inputs before failing for a bad one */
    bool list_inputs;       /* and merge nothing */
    bool extension_decides; /* the output's extension can choose the format */
    bool warn_of_ignored_options;
    unsigned retries_left; /* for a consuming merge that meets a late writer */
    bool quiet;            /* no progress and no closing line */

    struct pk_read_options read;
    struct pk_merge_options merge;
    struct pk_convert_options convert;
    struct pk_write_options write;
    struct pk_counter_write_options counters;
    struct pk_supplement_options supplement;
    struct pk_rename_options rename;
    struct sample_request samples;
    struct block_request blocks;
    struct heap_request heap;
    struct pk_coverage_options coverage;
};

extern const struct option_use convert_options[], merge_options[];

/* `arg` is a merge_request. */
void merge_request_prepare(const struct cli *cli, void *arg);
int run_merge(struct cli *cli, void *arg, struct pk_strings operands);

#endif
