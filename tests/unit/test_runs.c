/* Runs, shares and directories through the library, with profiles in memory among the inputs. */
#include "tests/unit/scratch.h"

#include <profkit/profkit.h>

#define SHORT_RUN PK_CORPUS "/instr/clang22-ir.profraw"
#define LONG_RUN PK_CORPUS "/instr/clang22-ir-long.profraw"

static void add_total(const struct pk_function *function, void *total) {
    *(uint64_t *)total += function->total;
}

static uint64_t total_of(const pk_profile *profile) {
    uint64_t total = 0;
    assert_ok(pk_profile_each_function(profile, add_total, &total));
    return total;
}

UNIT_TEST(a_share_beside_a_profile_in_memory) {
    pk_profile *longer, *sum;
    pk_merger *merger;
    assert_ok(pk_read_path(LONG_RUN, NULL, &longer));
    assert_ok(pk_merger_new(NULL, &merger));
    assert_error(pk_merger_add_share(merger, SHORT_RUN, 1.5), PK_ERROR_USAGE, "share");
    assert_ok(pk_merger_add_share(merger, SHORT_RUN, 0.75));
    assert_ok(pk_merger_add_profile(merger, longer, 1));
    assert_ok(pk_merger_finish(merger, &sum));
    uint64_t weight = 0;
    assert_non_null(pk_merger_input(merger, 1, &weight));
    assert_in_range(total_of(longer) * weight * 10000 / total_of(sum), 2497, 2503);
    pk_merger_free(merger);
    pk_profile_free(sum);
    pk_profile_free(longer);
}

UNIT_TEST(runs_of_files_and_profiles) {
    pk_profile *shorter;
    pk_merger *merger;
    char *text;
    struct pk_runs_options options = {sizeof options, PK_SHOW_CSV};
    assert_ok(pk_read_file(SHORT_RUN, NULL, &shorter));
    assert_ok(pk_merger_new(NULL, &merger));
    assert_ok(pk_merger_add_file(merger, SHORT_RUN, 3));
    assert_ok(pk_merger_add_profile(merger, shorter, 1));
    assert_ok(pk_show_runs_memory(merger, &options, &text, NULL));
    assert_non_null(strstr(text, "clang22-ir.profraw\",1,0.75,522822,0,0,true,1,1,\"input 2\"\n"));
    free(text);
    assert_error(pk_show_runs(merger, "again", &options), PK_ERROR_USAGE, "has not run");
    pk_merger_free(merger);
    pk_profile_free(shorter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_share_beside_a_profile_in_memory),
        cmocka_unit_test(runs_of_files_and_profiles),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
