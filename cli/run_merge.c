/* Runs a merge request: queue, merge, convert, write. */
#include "cli/merge_request.h"
#include "cli/progress.h"

#include <errno.h>
#include <stdlib.h>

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

static int queue_inputs(struct cli *cli, const struct merge_request *request,
                        struct pk_strings files, pk_merger *merger) {
    pk_error *error = NULL;
    for (size_t i = 0; !error && i < files.count; i++)
        error = pk_merger_add_file(merger, files.items[i], 1);
    for (size_t i = 0; !error && i < request->weighted.count; i++) {
        int status = queue_weighted(cli, merger, request->weighted.items[i]);
        if (status)
            return status;
    }
    for (size_t i = 0; !error && i < request->lists.count; i++)
        error = pk_merger_add_list(merger, request->lists.items[i]);
    return error ? cli_fail(cli, error) : 0;
}

static int link_options(struct cli *cli, struct merge_request *request) {
    struct pk_merge_options *merge = &request->merge;
    merge->read = &request->read;
    merge->output = request->output;
    merge->lossy = request->write.lossy;
    merge->skip = request->failure_mode != FAIL_ON_ANY ? PK_SKIP_INCOMPATIBLE
                  : request->skip_bad                  ? PK_SKIP_DAMAGED
                                                       : PK_SKIP_NOTHING;
    merge->progress = request->quiet ? NULL : progress_show;
    merge->listener = request->convert.listener = request->write.listener = cli_listener(cli);
    request->write.threads = merge->threads;
    request->write.counters = &request->counters;
    request->convert.target = &request->write;
    struct pk_read_options *read = &request->read;
    int status =
        sample_request_attach(cli, &request->samples, read, &request->convert, &request->write);
    if (!status)
        status =
            block_request_attach(cli, &request->blocks, read, &request->convert, &request->write);
    if (!status)
        status = heap_request_attach(cli, &request->heap, read, &request->convert, &request->write);
    return status;
}

static const char *format_of_encoding(enum encoding encoding, unsigned kinds) {
    static const char *const for_samples[] = {NULL, "sample-text", "sample-binary", "sample-ext",
                                              "gcc-afdo"};
    if ((kinds & PK_SAMPLES) || encoding == ENCODING_GCC)
        return for_samples[encoding];
    return encoding == ENCODING_TEXT ? "text" : NULL;
}

static pk_error *write_result(struct merge_request *request, pk_profile *profile,
                              struct pk_written *written) {
    struct pk_write_options *write = &request->write;
    if (!write->format)
        write->format = format_of_encoding(request->encoding, pk_profile_kinds(profile));
    pk_error *error = pk_output_format(profile, request->extension_decides ? request->output : NULL,
                                       write, &write->format);
    if (!error)
        error = pk_convert(profile, &request->convert);
    return error ? error : pk_write_file(profile, request->output, write, written);
}

static int merge_and_write(struct cli *cli, struct merge_request *request, pk_merger *merger) {
    pk_profile *profile;
    pk_error *error = pk_merger_finish(merger, &profile);
    progress_clear();
    if (error)
        return cli_fail(cli, error);
    const struct pk_merge_counts *counts = pk_merger_counts(merger);
    struct pk_written written;
    int status = 0;
    if (request->failure_mode == FAIL_ON_ALL && counts->skipped == counts->queued)
        status = cli_input_error(cli, "no profile can be merged");
    else if ((error = write_result(request, profile, &written)))
        status = cli_fail(cli, error);
    else if (!request->quiet)
        progress_conclude(cli, counts, profile, request->output, &written);
    pk_profile_free(profile);
    return status;
}

int run_merge(struct cli *cli, void *arg, struct pk_strings operands) {
    struct merge_request *request = arg;
    if (!operands.count && !request->weighted.count && !request->lists.count)
        return cli_usage_error(cli, "no input files specified");
    if (!request->output)
        return cli_usage_error(cli, "no output: name one with -o, or -o - for standard output");
    int status = link_options(cli, request);
    if (status)
        return status;
    pk_merger *merger;
    pk_error *error = pk_merger_new(&request->merge, &merger);
    if (error)
        return cli_fail(cli, error);
    status = queue_inputs(cli, request, operands, merger);
    if (!status)
        status = merge_and_write(cli, request, merger);
    pk_merger_free(merger);
    return status;
}
