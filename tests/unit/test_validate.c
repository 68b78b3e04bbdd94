/* What only a caller of the library can do: validate and read a policy in memory. */
#include "unit.h"

#include <profkit/profkit.h>

static pk_profile *profile_of(const char *text, bool keep_repeats) {
    pk_profile *profile;
    struct pk_read_options options = {.size = sizeof options, .keep_repeats = keep_repeats};
    assert_ok(pk_read_memory(text, strlen(text), &options, &profile));
    return profile;
}

UNIT_TEST(a_policy_changes_the_verdict) {
    static const char yaml[] = "version: 1\nrules: {undertrained: error}";
    pk_profile *profile = profile_of(":ir\nmain\n1\n1\n1\n", false);
    pk_policy *policy;
    assert_ok(pk_policy_read_memory(yaml, strlen(yaml), &policy));
    for (int strict = 0; strict < 2; strict++) {
        pk_validation *validation;
        struct pk_validate_options options = {.size = sizeof options, .policy = policy};
        assert_ok(pk_validate(profile, strict ? &options : NULL, &validation));
        const struct pk_validation_result *result = pk_validation_result(validation);
        assert_int_equal(result->group_count, 1);
        assert_string_equal(result->groups->rule->id, "undertrained");
        assert_string_equal(result->verdict, strict ? "not fit for PGO, with 1 error"
                                                    : "fit for PGO, with 1 warning");
        assert_ptr_equal(pk_validation_profile(validation), profile);
        pk_validation_free(validation);
    }
    pk_policy_free(policy);
    pk_profile_free(profile);
}

UNIT_TEST(the_callers_profile_is_not_changed) {
    static const char rivals[] = ":ir\nf\n1\n1\n500\nf\n1\n2\n500\n400\nf\n1\n1\n300\n";
    for (int keep_repeats = 0; keep_repeats < 2; keep_repeats++) {
        pk_profile *profile = profile_of(rivals, keep_repeats);
        pk_validation *validation;
        assert_ok(pk_validate(profile, NULL, &validation));
        const struct pk_validation_result *result = pk_validation_result(validation);
        assert_string_equal(result->groups->rule->id, "counter-count-conflict");
        assert_int_equal(result->counts, 900);
        assert_int_equal(pk_counters_record_count(profile), 2 + keep_repeats);
        pk_validation_free(validation);
        pk_profile_free(profile);
    }
}

UNIT_TEST(a_bad_policy_gives_no_policy) {
    pk_policy *policy;
    assert_error(pk_policy_read_memory(NULL, 0, &policy), PK_ERROR_MALFORMED, "'version'");
    assert_null(policy);
    assert_error(pk_policy_read_memory("\xff\xfev\0", 4, &policy), PK_ERROR_UNRECOGNIZED, "UTF-16");
    assert_null(policy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_policy_changes_the_verdict),
        cmocka_unit_test(the_callers_profile_is_not_changed),
        cmocka_unit_test(a_bad_policy_gives_no_policy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
