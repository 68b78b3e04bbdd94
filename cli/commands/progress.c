#include "cli/commands/progress.h"

#include <time.h>
#include <unistd.h>

enum { FIRST_AFTER_MS = 300, EVERY_MS = 100 };

/* This state is static because a process has only one terminal. */
static long long next_due_ms;
static bool line_is_shown;

void progress_show_count(const char *activity, size_t done, size_t total, const char *things) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (!next_due_ms)
        next_due_ms = now_ms + FIRST_AFTER_MS;
    if (now_ms < next_due_ms)
        return;
    next_due_ms = now_ms + EVERY_MS;
    if (!isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "\r%s: %zu of %zu %s (%zu%%)", activity, done, total, things,
            100 * done / total);
    fflush(stderr);
    line_is_shown = true;
}

void progress_show(const struct pk_merge_counts *counts, void *cli) {
    (void)cli;
    size_t done =
        counts->merged + counts->skipped + counts->empty + counts->ignored + counts->in_use;
    progress_show_count("merging", done, counts->queued, "inputs");
}

void progress_clear(void) {
    if (line_is_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    line_is_shown = false;
}

static void count_function(const struct pk_function *function, void *count) {
    (void)function;
    ++*(size_t *)count;
}

void progress_conclude(const struct cli *cli, const struct pk_merge_counts *counts,
                       const pk_profile *profile, const char *output,
                       const struct pk_written *written) {
    size_t skipped = counts->skipped + counts->empty, functions = 0;
    if (!skipped && !isatty(STDERR_FILENO))
        return;
    pk_error_free(pk_profile_each_function(profile, count_function, &functions));
    fprintf(stderr, "%s: merged %zu input%s, skipped %zu; %zu function%s in ", cli->program,
            counts->merged, counts->merged == 1 ? "" : "s", skipped, functions,
            functions == 1 ? "" : "s");
    cli_put_escaped(stderr, output);
    fprintf(stderr, " (%s", written->format);
    if (written->version)
        fprintf(stderr, " version %u", written->version);
    fputs(")\n", stderr);
}
