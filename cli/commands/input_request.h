/* What `merge` and `runs` share: which inputs there are, and how much each counts. */
#ifndef CLI_COMMANDS_INPUT_REQUEST_H
#define CLI_COMMANDS_INPUT_REQUEST_H

#include "cli/options/options.h"

struct input_request {
    struct pk_strings weighted; /* WEIGHT,PATH */
    struct pk_strings shares;   /* SHARE,PATH */
    struct pk_strings lists;
    bool normalize;
    bool skip_bad;
};

/* It fills an input_request. */
extern const struct option_group input_options;

static inline bool input_request_has_any(const struct input_request *request,
                                         struct pk_strings operands) {
    return operands.count || request->weighted.count || request->shares.count ||
           request->lists.count;
}

/* Gives 0 or an exit code. */
int input_request_queue(struct cli *cli, const struct input_request *request,
                        struct pk_strings operands, pk_merger *merger);

#endif
