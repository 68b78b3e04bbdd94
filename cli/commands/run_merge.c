/* Runs a merge request: queue, merge, convert, write. */
#include "cli/commands/merge_request.h"
#include "cli/commands/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { START_AGAIN = -1, MOST_RETRIES = 4 };

static bool fails_after_naming_faults(const struct merge_request *request) {
    return request->name_every_fault && request->failure_mode == FAIL_ON_ANY;
}

/* A file that cannot be opened is an error in its own right, and not a bad profile. */
static void receive_fault(const struct pk_diagnostic *diagnostic, void *arg) {
    struct cli *cli = arg;
    struct pk_diagnostic graded = *diagnostic;
    if (graded.cause && pk_error_details(graded.cause)->code == PK_ERROR_SYSTEM)
        graded.severity = PK_ERROR;
    /* Each input that fails the merge is named, however many there are. */
    if (graded.cause)
        cli->dialect->print_diagnostic(cli, &graded);
    else
        cli_listener(cli).receive(&graded, cli);
}

/* Then each .gcda is put on its graphs as it is read, and one that has none can be skipped. */
static bool output_needs_blocks(const struct merge_request *request) {
    const struct pk_write_options write = {sizeof write, .format = request->write.format};
    const char *name = NULL;
    pk_profile *tree = NULL;
    pk_error *error = pk_profile_new(PK_GCOV, &tree);
    if (!error)
        error = pk_output_format(tree, request->extension_decides ? request->output : NULL, &write,
                                 &name);
    pk_error_free(error);
    pk_profile_free(tree);
    const struct pk_format_info *format = format_named(name);
    return format && !(format->kinds & PK_GCOV) && (format->kinds & (PK_BLOCKS | PK_SAMPLES));
}

static int link_options(struct cli *cli, struct merge_request *request) {
    struct pk_merge_options *merge = &request->merge;
    merge->read = SIZED(&request->read);
    merge->output = request->output;
    merge->check_output_on_write = true;
    merge->consume &= !request->list_inputs;
    merge->normalize = request->inputs.normalize;
    merge->lossy = request->write.lossy;
    merge->skip = request->failure_mode != FAIL_ON_ANY || request->name_every_fault
                      ? PK_SKIP_INCOMPATIBLE
                  : request->inputs.skip_bad ? PK_SKIP_DAMAGED
                                             : PK_SKIP_NOTHING;
    merge->progress = request->quiet ? NULL : progress_show;
    merge->listener = request->convert.listener = request->write.listener = cli_listener(cli);
    if (fails_after_naming_faults(request))
        merge->listener.receive = receive_fault;
    request->convert.supplement = SIZED(&request->supplement);
    request->write.threads = merge->threads;
    request->write.counters = SIZED(&request->counters);
    request->write.coverage = SIZED(&request->coverage);
    request->convert.rename = SIZED(&request->rename);
    request->convert.target = SIZED(&request->write);
    sample_request_attach(&request->samples, &request->read, &request->convert, &request->write);
    heap_request_attach(&request->heap, &request->convert, &request->write);
    request->blocks.read.solve_gcda = output_needs_blocks(request);
    return block_request_attach(cli, &request->blocks, &request->read, &request->convert,
                                &request->write);
}

static const char *format_of_encoding(enum encoding encoding, unsigned kinds) {
    static const char *const for_samples[] = {NULL, "sample-text", "sample-binary", "sample-ext",
                                              "gcc-afdo"};
    if ((kinds & PK_SAMPLES) || encoding == ENCODING_GCC)
        return for_samples[encoding];
    return encoding == ENCODING_TEXT ? "text" : NULL;
}

static pk_error *convert(struct merge_request *request, pk_profile *profile) {
    pk_profile *samples = NULL;
    struct pk_read_options read = {.size = sizeof read,
                                   .threads = request->merge.threads,
                                   .kinds = PK_SAMPLES,
                                   .samples = request->read.samples,
                                   .listener = request->convert.listener};
    pk_error *error =
        request->supplement_path ? pk_read_file(request->supplement_path, &read, &samples) : NULL;
    request->supplement.samples = samples;
    if (!error)
        error = pk_convert(profile, SIZED(&request->convert));
    pk_profile_free(samples);
    return error;
}

static bool is_binary(const char *name) {
    const struct pk_format_info *format = format_named(name);
    return format && format->binary;
}

static bool would_garble_terminal(const struct merge_request *request) {
    return is_binary(request->write.format) && strcmp(request->output, "-") == 0 &&
           isatty(STDOUT_FILENO);
}

/* Text needs no -o. Only YAML holds the addresses that --binary adds. */
static void imply_output(struct merge_request *request) {
    const char **format = &request->write.format;
    bool no_file = !request->output || strcmp(request->output, "-") == 0;
    if (!*format && no_file && request->blocks.convert.graphs.count)
        *format = "csv";
    if (!*format && !request->output && request->read.binary)
        *format = "yaml";
    if (*format && !request->output && !is_binary(*format))
        request->output = "-";
}

static int write_result(struct cli *cli, struct merge_request *request, pk_merger *merger,
                        pk_profile *profile, struct pk_written *written) {
    struct pk_write_options *write = &request->write;
    if (!write->format)
        write->format = format_of_encoding(request->encoding, pk_profile_kinds(profile));
    pk_error *error = pk_output_format(profile, request->extension_decides ? request->output : NULL,
                                       write, &write->format);
    if (!error && would_garble_terminal(request))
        return cli_usage_error(cli, "cannot write a non-text format profile to the terminal; name "
                                    "a file with -o");
    unsigned kinds_read = pk_profile_kinds(profile);
    if (!error)
        error = convert(request, profile);
    if (!error && request->warn_of_ignored_options)
        options_warn_of_ignored(cli, kinds_read | pk_profile_kinds(profile), write->format);
    if (!error)
        error = pk_merger_write(merger, profile, write, written);
    if (error && pk_error_details(error)->fault == PK_FAULT_INPUT_IN_USE &&
        request->retries_left--) {
        pk_error_free(error);
        return START_AGAIN;
    }
    return error ? cli_fail(cli, error) : 0;
}

static int merge_and_write(struct cli *cli, struct merge_request *request, pk_merger *merger,
                           pk_profile **sum) {
    pk_error *error = pk_merger_finish(merger, sum);
    pk_profile *profile = *sum;
    progress_clear();
    const struct pk_merge_counts *counts = pk_merger_counts(merger);
    /* Each fault has been named by now, and scripts know llvm-profdata's closing line. */
    if (error && request->name_every_fault && counts->skipped &&
        pk_error_details(error)->fault == PK_FAULT_NO_INPUTS) {
        pk_error_free(error);
        return cli_input_error(cli, "no profile can be merged");
    }
    if (error)
        return cli_fail(cli, error);
    if (request->merge.consume && !counts->consumed) {
        if (!request->quiet)
            cli_listener(cli).receive(
                &(struct pk_diagnostic){.severity = PK_NOTE,
                                        .file = request->output,
                                        .message = "not written, since there is nothing to add"},
                cli);
        return 0;
    }
    bool failed = fails_after_naming_faults(request) && (counts->skipped || counts->partial);
    struct pk_written written;
    int status = failed ? cli_input_error(cli, "no profile can be merged")
                        : write_result(cli, request, merger, profile, &written);
    if (!status && !request->quiet) {
        cli_count_repeats(cli);
        progress_conclude(cli, counts, profile, request->output, &written);
    }
    return status;
}

static int list_inputs(struct cli *cli, const pk_merger *merger) {
    uint64_t weight;
    if (!pk_merger_input(merger, 0, &weight))
        return cli_input_error(cli, "no input files specified");
    const char *path;
    for (size_t i = 0; (path = pk_merger_input(merger, i, &weight)); i++)
        if (strcmp(path, "-") != 0 && access(path, F_OK) != 0)
            return cli_input_error(cli, "%s: %s", path, strerror(errno));
    bool escape = isatty(STDOUT_FILENO);
    for (size_t i = 0; (path = pk_merger_input(merger, i, &weight)); i++) {
        printf("%" PRIu64 ",", weight);
        if (escape)
            cli_put_escaped(stdout, path);
        puts(escape ? "" : path);
    }
    return 0;
}

static int run_once(struct cli *cli, struct merge_request *request, struct pk_strings operands) {
    pk_merger *merger;
    pk_error *error = pk_merger_new(SIZED(&request->merge), &merger);
    if (error)
        return cli_fail(cli, error);
    pk_profile *sum = NULL;
    int status = input_request_queue(cli, &request->inputs, operands, merger);
    if (!status)
        status = request->list_inputs ? list_inputs(cli, merger)
                                      : merge_and_write(cli, request, merger, &sum);
    pk_merger_free_with_sum(merger, sum);
    return status;
}

int run_merge(struct cli *cli, void *arg, struct pk_strings operands) {
    struct merge_request *request = arg;
    if (!input_request_has_any(&request->inputs, operands))
        return cli_usage_error(cli, "no input files specified");
    if (request->list_inputs && (request->inputs.shares.count || request->inputs.normalize))
        return cli_usage_error(cli, "--list-inputs reads no input, so it cannot give shares their "
                                    "weights; 'profkit runs' shows what they come to");
    imply_output(request);
    if (!request->output && !request->list_inputs)
        return cli_usage_error(cli, "no output: name one with -o, or -o - for standard output");
    /* A profile may be both input and output, so only the files of options are protected. */
    int status =
        request->output ? cli_protect_inputs(cli, request->output, (struct pk_strings){0}) : 0;
    if (!status)
        status = link_options(cli, request);
    if (status)
        return status;
    /* A list may be a pipe, which cannot be read again. */
    request->retries_left = request->inputs.lists.count ? 0 : MOST_RETRIES;
    do
        status = run_once(cli, request, operands);
    while (status == START_AGAIN);
    return status;
}
