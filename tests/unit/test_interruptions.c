/* Faults that have to strike at a chosen moment: a signal while an output is half written, and an
 * input that shrinks once it is mapped. */
#include "tests/unit/scratch.h"

#include "formats/format.h"
#include "support/io/output.h"
#include "support/io/source.h"

#include <profkit/profkit.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static pk_error *signal_halfway(struct pk_sink *out, void *number) {
    pk_put_repeated(out, 'a', 1 << 20);
    pk_put_repeated(out, 'b', 1 << 20);
    kill(getpid(), *(const int *)number);
    pk_put_repeated(out, 'c', 1 << 20);
    return NULL;
}

static int write_with_signal(int number, void (*disposition)(int)) {
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(number, disposition);
        _exit(pk_output_write("out", signal_halfway, &number) != NULL);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

UNIT_TEST(a_signal_kills_and_leaves_only_the_old_output) {
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,  SIGXCPU,
                                  SIGXFSZ, SIGALRM, SIGUSR1, SIGUSR2, SIGVTALRM};
    save_text("out", "old");
    for (size_t i = 0; i < PK_COUNT_OF(numbers); i++) {
        int status = write_with_signal(numbers[i], SIG_DFL);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == numbers[i]);
        assert_true(pk_span_is(load_small_file("out"), "old"));
        assert_int_equal(sweep_files(false), 1);
    }
}

UNIT_TEST(an_ignored_signal_does_not_stop_the_output) {
    assert_int_equal(write_with_signal(SIGHUP, SIG_IGN), 0);
    assert_true(pk_span_starts_with(load_small_file("out"), "aaa"));
}

static void write_large(const char *path, const char *format) {
    pk_profile *profile;
    assert_ok(pk_profile_new(PK_COUNTERS, &profile));
    uint64_t counts[64], seed = 1;
    for (uint64_t function = 0; function < 1500; function++) {
        char name[32];
        for (size_t i = 0; i < PK_COUNT_OF(counts); i++)
            counts[i] = next_random(&seed) >> 30;
        size_t length = (size_t)snprintf(name, sizeof name, "f%u", (unsigned)function);
        assert_ok(pk_counters_add(
            profile, name, length,
            &(struct pk_record_data){function, counts, .counter_count = PK_COUNT_OF(counts)}));
    }
    const struct pk_write_options options = {sizeof options, format};
    assert_ok(pk_write_file(profile, path, &options, NULL));
    pk_profile_free(profile);
}

UNIT_TEST(a_file_that_shrinks_before_parsing_is_an_error) {
    static const char *const formats[] = {"raw", "indexed", "text", "yaml"};
    for (size_t i = 0; i < 3 * PK_COUNT_OF(formats); i++) {
        write_large("in", formats[i / 3]);
        struct pk_source source = {0};
        assert_ok(pk_source_open(&source, "in"));
        assert_non_null(source.mapping);
        const size_t sizes[] = {0, source.bytes.size / 2, source.bytes.size - 1};
        assert_int_equal(truncate("in", (off_t)sizes[i % 3]), 0);
        const struct pk_read_options options = {sizeof options};
        pk_profile *profile;
        pk_error *error =
            pk_read_without_guids(&(struct pk_reading){source.bytes, "in", &options}, &profile);
        assert_error(pk_source_finish(&source, error), PK_ERROR_TRUNCATED, "shrank");
        pk_profile_free(profile);
    }
}

static void shrink_second(const struct pk_merge_counts *counts, void *arg) {
    (void)arg;
    if (counts->merged == 2)
        assert_int_equal(truncate("second", 100), 0);
}

UNIT_TEST(a_file_that_shrinks_after_its_check_ends_even_a_lenient_merge) {
    write_large("first", "raw");
    write_large("second", "raw");
    const struct pk_merge_options options = {sizeof options, .skip = PK_SKIP_DAMAGED, .threads = 1,
                                             .progress = shrink_second};
    pk_merger *merger;
    pk_profile *sum;
    assert_ok(pk_merger_new(&options, &merger));
    assert_ok(pk_merger_add_file(merger, "first", 1));
    assert_ok(pk_merger_add_file(merger, "second", 1));
    assert_error(pk_merger_finish(merger, &sum), PK_ERROR_TRUNCATED, "second: the file shrank");
    pk_merger_free(merger);
}

/* cmocka puts its own SIGBUS handler back around each test, so these two share one. */
UNIT_TEST(shrinking_files) {
    pk_map_large_inputs(true);
    a_file_that_shrinks_before_parsing_is_an_error(state);
    a_file_that_shrinks_after_its_check_ends_even_a_lenient_merge(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_signal_kills_and_leaves_only_the_old_output),
        SCRATCH_TEST(an_ignored_signal_does_not_stop_the_output),
        SCRATCH_TEST(shrinking_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
