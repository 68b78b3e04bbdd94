/* The merger through the public calls alone. */
#include "tests/unit/scratch.h"

#include <profkit/profkit.h>
#include <signal.h>

static pk_profile *one_counter(uint64_t count, unsigned flags) {
    pk_profile *profile;
    assert_ok(pk_profile_new(PK_COUNTERS, &profile));
    pk_counters_set_flags(profile, flags);
    assert_ok(
        pk_counters_add(profile, "f", 1, &(struct pk_record_data){7, &count, .counter_count = 1}));
    return profile;
}

static void save_run(const char *path, uint64_t count) {
    pk_profile *profile = one_counter(count, 0);
    assert_ok(pk_write_file(profile, path, NULL, NULL));
    pk_profile_free(profile);
}

static uint64_t count_of(const pk_profile *profile) {
    return pk_counters_record(profile, 0, NULL)->counts[0];
}

UNIT_TEST(profiles_in_memory_are_merged_with_files_and_left_unchanged) {
    pk_profile *first = one_counter(1, 0), *misfit = one_counter(1, PK_IR_LEVEL), *sum;
    pk_merger *merger;
    save_run("run", 100);
    assert_ok(pk_merger_new(NULL, &merger));
    assert_ok(pk_merger_add_profile(merger, first, 1));
    assert_ok(pk_merger_add_file(merger, "run", 1));
    assert_ok(pk_merger_add_profile(merger, first, 10));
    assert_ok(pk_merger_finish(merger, &sum));
    assert_int_equal(count_of(sum), 111);
    assert_int_equal(count_of(first), 1);
    pk_merger_free(merger);
    pk_profile_free(sum);
    assert_ok(pk_merger_new(NULL, &merger));
    assert_ok(pk_merger_add_profile(merger, first, 1));
    assert_ok(pk_merger_add_profile(merger, misfit, 1));
    assert_error(pk_merger_finish(merger, &sum), PK_ERROR_INCOMPATIBLE, "");
    pk_merger_free(merger);
    pk_profile_free(first);
    pk_profile_free(misfit);
}

/* Without `write`, the caller is taken to write the sum itself. */
static pk_error *merge_here(struct pk_merge_options options, const char *list, bool write) {
    pk_merger *merger;
    pk_profile *sum = NULL;
    options.size = sizeof options;
    assert_ok(pk_merger_new(&options, &merger));
    assert_ok(list ? pk_merger_add_list(merger, list) : pk_merger_add_file(merger, ".", 1));
    pk_error *error = pk_merger_finish(merger, &sum);
    if (!error && write)
        error = pk_merger_write(merger, sum, NULL, NULL);
    pk_profile_free(sum);
    pk_merger_free(merger);
    return error;
}

UNIT_TEST(a_stored_output_keeps_its_counts) {
    save_run("all", 100);
    save_run("run", 1);
    assert_error(merge_here((struct pk_merge_options){.size = sizeof(struct pk_merge_options),
                                                      .output = "all"},
                            NULL, false),
                 PK_ERROR_INCOMPATIBLE, "the new sum lacks");
    const struct pk_merge_options consuming = {
        .size = sizeof consuming, .output = "all", .consume = true};
    assert_ok(merge_here(consuming, NULL, false));
    assert_int_equal(sweep_files(false), 2);
    assert_ok(merge_here(consuming, NULL, true));
    assert_int_equal(sweep_files(false), 1);
    pk_profile *stored;
    assert_ok(pk_read_file("all", NULL, &stored));
    assert_int_equal(count_of(stored), 101);
    pk_profile_free(stored);
}

UNIT_TEST(what_was_read_is_not_replaced) {
    save_run("run", 1);
    save_text("list", "run\n");
    assert_error(merge_here((struct pk_merge_options){.size = sizeof(struct pk_merge_options),
                                                      .output = "list"},
                            "list", true),
                 PK_ERROR_INCOMPATIBLE, "would replace an input");
    pk_input_guard *guard;
    pk_profile *profile;
    assert_ok(pk_input_guard_new(&guard));
    assert_ok(pk_read_file("run", NULL, &profile));
    assert_error(pk_write_file(profile, "run", NULL, NULL), PK_ERROR_INCOMPATIBLE, "would replace");
    pk_input_guard_free(guard);
    assert_ok(pk_write_file(profile, "run", NULL, NULL));
    pk_profile_free(profile);
}

static bool has_handler(const struct sigaction *expected) {
    struct sigaction now;
    sigaction(SIGBUS, NULL, &now);
    return now.sa_handler == expected->sa_handler;
}

UNIT_TEST(a_signal_handler_is_installed_only_on_request) {
    struct sigaction ours;
    sigaction(SIGBUS, NULL, &ours);
    save_text("large", "");
    assert_int_equal(truncate("large", 4 << 20), 0);
    pk_profile *profile;
    assert_error(pk_read_file("large", NULL, &profile), PK_ERROR_UNRECOGNIZED, "zero");
    assert_true(has_handler(&ours));
    pk_map_large_inputs(true);
    assert_false(has_handler(&ours));
    pk_map_large_inputs(false);
    assert_true(has_handler(&ours));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(profiles_in_memory_are_merged_with_files_and_left_unchanged),
        SCRATCH_TEST(a_stored_output_keeps_its_counts),
        SCRATCH_TEST(what_was_read_is_not_replaced),
        SCRATCH_TEST(a_signal_handler_is_installed_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
