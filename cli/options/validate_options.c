#include "cli/options/validate_options.h"

#define AT(field) .offset = offsetof(struct validate_request, field)

static const struct option_row rows[] = {
    {"against", NULL, "FILE", .set = add_input, AT(options.against),
     .help = "say how much applies to this build: instrumented objects, archives, programs, a "
             "directory of them, its graph file, or a profile of it; may be repeated"},
    {"llvm", NULL, "N", .set = set_unsigned, AT(options.llvm),
     .help = "the LLVM release that has to read the profile (or set PROFKIT_LLVM); the default is "
             "that of the build"},
    {"gcc", NULL, "N", .set = set_unsigned, AT(options.gcc),
     .help = "the GCC release that has to read an AutoFDO profile"},
    {"for", NULL, "PURPOSE", .set = set_choice, AT(options.purpose), .choices = "|pgo|coverage",
     .help = "judge the profile for pgo or for coverage; the default is coverage for front-end "
             "profiles, and otherwise pgo"},
    {"baseline", NULL, "OLD", .set = set_input, AT(options.baseline),
     .help = "check that the training has not shrunk since this profile"},
    {"graph", NULL, "FILE", .set = add_input, AT(options.graphs),
     .help = "check edge and entry counts, with the graph file of the training or what clang "
             "printed under -mllvm -pgo-view-raw-counts=text; may be repeated"},
    {"policy", NULL, "FILE.yaml", .set = set_input, AT(policy_file),
     .help = "read severities, thresholds, functions to ignore and functions that must be hot from "
             "this file"},
    {"strict", NULL, .set = set_bool, AT(options.strict), .help = "fail on warnings too"},
};

const struct option_group validate_options = {"Validation", rows, COUNT_OF(rows)};

int validate_request_attach(struct cli *cli, struct validate_request *request,
                            struct pk_read_options *read) {
    pk_error *error =
        request->policy_file ? pk_policy_read_file(request->policy_file, &request->policy) : NULL;
    if (error)
        return cli_fail(cli, error);
    request->options.size = sizeof request->options;
    request->options.policy = request->policy;
    request->options.read = SIZED(read);
    request->options.remedy_words = cli_all_remedy_words(cli);
    if (!request->options.llvm && !request->options.gcc)
        request->options.llvm = cli->llvm;
    return 0;
}
