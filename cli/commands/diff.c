#include "cli/commands/commands.h"
#include "cli/commands/show_request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct request {
    struct show_request common;
    double min_similarity;
};

/* A bare 0.9 is taken for 90%, since a gate at 0.9% would let everything through. */
static OPTION_SETTER(set_similarity) {
    (void)row;
    char *end;
    double number = strtod(value, &end);
    bool has_sign = strcmp(end, "%") == 0;
    if (end == value || (*end && !has_sign) || !(number >= 0 && number <= 100))
        return cli_usage_error(cli, "--%s takes a share such as 90%% or 0.9, not '%s'", name,
                               value);
    /* Round to the nine decimals of a printed similarity, so that 99.9% meets 0.999. */
    *(double *)field = round(number * (has_sign || number > 1 ? 1e7 : 1e9)) / 1e9;
    return 0;
}

#define AT(field) .offset = offsetof(struct request, field)

static const struct option_row rows[] = {
    {"min-similarity", NULL, "SHARE", .set = set_similarity, AT(min_similarity),
     .help = "exit with 1 if the similarity is below this, such as 90% or 0.9"},
};

static const struct option_group group = {"Gate", rows, COUNT_OF(rows)};
static const struct option_use options[] = {{&group, 0}, SHOW_REQUEST_OPTIONS(struct request), {0}};

static int run(struct cli *cli, void *arg, struct pk_strings operands) {
    struct request *request = arg;
    struct show_request *common = &request->common;
    if (operands.count != 2)
        return cli_usage_error(cli, "'diff' takes two profiles: the old one and the new one");
    int status = cli_protect_inputs(cli, common->output, operands);
    if (status)
        return status;
    struct pk_diff_options diff = {.size = sizeof diff,
                                   .format = common->format,
                                   .heap = common->heap,
                                   .mangled = common->mangled,
                                   .top = show_request_rows(common),
                                   .width = show_request_width(common),
                                   .remedy_words = cli_all_remedy_words(cli)};
    pk_profile *before = NULL, *after = NULL;
    double similarity = 0;
    pk_error *error = show_request_read(cli, common, operands.items[0], &before);
    if (!error)
        error = show_request_read(cli, common, operands.items[1], &after);
    if (!error)
        error = pk_diff(before, after, common->output, &diff, &similarity);
    pk_profile_free(before);
    pk_profile_free(after);
    if (error)
        return cli_fail(cli, error);
    if (similarity < request->min_similarity)
        return cli_input_error(cli, "the similarity, %g%%, is below the minimum of %g%%",
                               floor(similarity * 1e6) / 1e4, request->min_similarity * 100);
    return 0;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW [OPTION]...",
    .summary = "Say how alike two profiles are, and what changed",
    .details = "Weights are compared as shares, so a longer run of the same work changes nothing.\n"
               "Profiles of different kinds are compared function by function.",
    .examples = "last-week.profdata app.profdata\n"
                "committed.profdata fresh.profdata --min-similarity 90%\n"
                "training.profdata production.afdo --top 20",
    .common = "min-similarity top all format output mangled binary",
    .others = "heap data, block profiles, input formats and debug files",
    .options = options,
    .request_size = sizeof(struct request),
    .prepare = show_request_prepare,
    .run = run,
};
