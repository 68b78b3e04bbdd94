/* One program for every fuzz target. Built by AFL++ it fuzzes in persistent mode; built by any
 * other compiler it replays. */
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
    "Usage: fuzz list                    name the targets\n"
    "       fuzz replay                  run every seed and regression\n"
    "       fuzz seed TARGET DIRECTORY   write the target's seeds\n"
    "       fuzz run TARGET [FILE]...    run these files, or those of AFL++\n"
    "       fuzz sweep TARGET FILE...    run each file with many choices of options\n"
    "       fuzz nudge TARGET LENGTH LAST FILE...\n"
    "                                    run slight changes of the files; LAST gets each in turn.\n"
    "                                    LENGTH is in seconds, or with an x after it, in inputs\n";

/* A regression may depend on the options, which the table of formats renumbers as it grows. */
enum { SEED_CHOICES = 4, REGRESSION_CHOICES = 200 };

static size_t choice_for(struct pk_span bytes) {
    size_t sum = 0;
    for (size_t i = 0; i < bytes.size; i++)
        sum += (uint8_t)bytes.data[i];
    return sum;
}

#ifdef __AFL_COMPILER
#include <sanitizer/allocator_interface.h>

__AFL_FUZZ_INIT();

/* With the usual 256 MB, every allocation touches a fresh page. */
const char *__asan_default_options(void) {
    /* GCC 12's leak check can crash on the thread-local data of a library from dlopen. */
    return "intercept_tls_get_addr=0:quarantine_size_mb=16";
}

static size_t allocation_limit = SIZE_MAX;

static void check_allocation(const volatile void *block, size_t size) {
    (void)block;
    if (size > allocation_limit)
        fuzz_fail("an allocation of %zu bytes is more than the input justifies", size);
}

static void ignore_free(const volatile void *block) {
    (void)block;
}

static bool keeps_memory(const struct fuzz_target *target, struct pk_span bytes) {
    size_t before = __sanitizer_get_current_allocated_bytes();
    fuzz_run(target, bytes, choice_for(bytes));
    return __sanitizer_get_current_allocated_bytes() > before;
}

static void run_input(const struct fuzz_target *target, struct pk_span bytes) {
    /* Deflate expands a thousandfold, and each byte of that can become an entry in a table. */
    enum { BUFFERS = 4 << 20, PER_BYTE = 16 << 10 };
    static bool hooked;
    if (!hooked)
        hooked = __sanitizer_install_malloc_and_free_hooks(check_allocation, ignore_free);
    allocation_limit = target->expands ? SIZE_MAX : BUFFERS + PER_BYTE * bytes.size;
    /* What a library sets up on first use is kept once; a leak is kept every time. */
    for (int round = 0; keeps_memory(target, bytes); round++)
        if (round == 2)
            fuzz_fail("memory leaks");
}

static int serve_fuzzer(const struct fuzz_target *target) {
    __AFL_INIT();
    const char *bytes = (const char *)__AFL_FUZZ_TESTCASE_BUF;
    while (__AFL_LOOP(10000))
        run_input(target, (struct pk_span){bytes, __AFL_FUZZ_TESTCASE_LEN});
    return 0;
}
#else
static void run_input(const struct fuzz_target *target, struct pk_span bytes) {
    fuzz_run(target, bytes, choice_for(bytes));
}

static int serve_fuzzer(const struct fuzz_target *target) {
    fprintf(stderr, "name files for %s; this program was not built by AFL++\n", target->name);
    return 2;
}
#endif

static int run_files(const struct fuzz_target *target, char **paths) {
    for (; *paths; paths++) {
        struct pk_sink input = {0};
        fuzz_append_file(&input, *paths);
        run_input(target, pk_sink_bytes(&input));
        pk_sink_release(&input);
    }
    return 0;
}

static int nudge_files(const struct fuzz_target *target, const char *length, const char *last,
                       char **paths, size_t count) {
    int fd = open(last, O_WRONLY | O_CREAT, 0666);
    const char *seed = getenv("PROFKIT_FUZZ_SEED");
    srandom(seed ? (unsigned)strtoul(seed, NULL, 10) : (unsigned)getpid());
    char *unit;
    size_t runs = 0, limit = strtoul(length, &unit, 10);
    for (time_t start = time(NULL); (*unit ? runs : (size_t)(time(NULL) - start)) < limit; runs++) {
        struct pk_sink input = {0};
        fuzz_append_file(&input, paths[runs % count]);
        fuzz_nudge(&input);
        if (pwrite(fd, input.data, input.used, 0) < 0 || ftruncate(fd, (off_t)input.used) != 0)
            fuzz_fail("cannot write %s", last);
        run_input(target, pk_sink_bytes(&input));
        pk_sink_release(&input);
    }
    printf("%zu\n", runs);
    return close(fd);
}

struct tally {
    struct fuzz_target target;
    const char *directory;
    size_t seeds;
};

static void sweep(const struct fuzz_target *target, struct pk_span bytes, const char *name,
                  size_t choices) {
    /* The last line names the input that failed. */
    fprintf(stderr, "%s %s\n", target->name, name);
    for (size_t i = 0; i < choices; i++)
        fuzz_run(target, bytes, choice_for(bytes) + i);
}

static int sweep_files(const struct fuzz_target *target, char **paths) {
    for (; *paths; paths++) {
        struct pk_sink input = {0};
        fuzz_append_file(&input, *paths);
        sweep(target, pk_sink_bytes(&input), *paths, REGRESSION_CHOICES);
        pk_sink_release(&input);
    }
    return 0;
}

static void replay_seed(struct pk_span bytes, const char *origin, void *arg) {
    struct tally *tally = arg;
    sweep(&tally->target, bytes, origin + strlen(PK_CORPUS "/"),
          strstr(origin, "/regressions/") ? REGRESSION_CHOICES : SEED_CHOICES);
    tally->seeds++;
}

static int replay(void) {
    struct tally tally = {0};
    for (size_t i = 0; fuzz_target_at(i, &tally.target); i++) {
        tally.seeds = 0;
        fuzz_each_seed(&tally.target, replay_seed, &tally);
        if (!tally.seeds)
            fuzz_fail("the corpus has no seed for %s", tally.target.name);
    }
    return 0;
}

static void write_seed(struct pk_span bytes, const char *origin, void *arg) {
    struct tally *tally = arg;
    char path[4096];
    snprintf(path, sizeof path, "%s/%zu-%s", tally->directory, tally->seeds++,
             strrchr(origin, '/') + 1);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fclose(file) != 0)
        fuzz_fail("cannot write %s", path);
}

int main(int count, char **arguments) {
    const char *command = count > 1 ? arguments[1] : "";
    if (count == 2 && strcmp(command, "replay") == 0)
        return replay();
    bool listing = count == 2 && strcmp(command, "list") == 0;
    struct tally tally = {0};
    for (size_t i = 0; fuzz_target_at(i, &tally.target); i++) {
        if (listing)
            puts(tally.target.name);
        if (count < 3 || strcmp(tally.target.name, arguments[2]) != 0)
            continue;
        if (strcmp(command, "run") == 0)
            return count > 3 ? run_files(&tally.target, arguments + 3)
                             : serve_fuzzer(&tally.target);
        if (count > 3 && strcmp(command, "sweep") == 0)
            return sweep_files(&tally.target, arguments + 3);
        if (count > 5 && strcmp(command, "nudge") == 0)
            return nudge_files(&tally.target, arguments[3], arguments[4], arguments + 5,
                               (size_t)count - 5);
        if (count == 4 && strcmp(command, "seed") == 0) {
            tally.directory = arguments[3];
            fuzz_each_seed(&tally.target, write_seed, &tally);
            return 0;
        }
    }
    if (!listing)
        fputs(usage, stderr);
    return listing ? 0 : 2;
}
