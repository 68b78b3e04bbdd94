/* Options structs of programs that are older or newer than the library. */
#include "tests/unit/unit.h"

#include <profkit/profkit.h>

static const char text[] = "f:10:1\n 1: 10\n";

static pk_error *try_reading(const void *options) {
    pk_profile *profile;
    pk_error *error = pk_read_memory(text, strlen(text), options, &profile);
    pk_profile_free(profile);
    return error;
}

UNIT_TEST(an_older_struct_ends_where_it_says) {
    struct pk_read_options options = {sizeof options, .format = "sample-text", .kinds = PK_HEAP};
    assert_error(try_reading(&options), PK_ERROR_UNRECOGNIZED, "not heap");
    options.size = offsetof(struct pk_read_options, binary);
    assert_ok(try_reading(&options));

    /* A sanitizer sees any read past the end of this copy. */
    options.format = "no-such-format";
    void *exact = malloc(options.size);
    require(exact != NULL, "allocating");
    assert_error(try_reading(memcpy(exact, &options, options.size)), PK_ERROR_USAGE, "no-such");
    free(exact);
}

UNIT_TEST(a_newer_struct_passes_unless_it_sets_a_new_field) {
    struct {
        struct pk_read_options known;
        uint64_t added[2];
    } newer = {{sizeof newer}};
    assert_ok(try_reading(&newer));
    newer.added[1] = 1;
    assert_error(try_reading(&newer), PK_ERROR_USAGE, "unknown to profkit");
}

UNIT_TEST(a_struct_needs_its_size) {
    assert_error(try_reading(&(struct pk_read_options){0}), PK_ERROR_USAGE, "sizeof");
}

static void assert_refused(pk_error *error) {
    assert_error(error, PK_ERROR_USAGE, "unknown to profkit");
}

UNIT_TEST(every_function_checks_its_structs_and_those_within) {
    static const size_t words[256] = {sizeof words, [255] = 1};
    const void *newer = words;
    pk_profile *profile;
    pk_validation *validation, *refused;
    pk_merger *merger;
    assert_ok(pk_read_memory(text, strlen(text), NULL, &profile));
    assert_ok(pk_validate(profile, NULL, &validation));

    const struct pk_read_options reads[] = {{sizeof *reads, .samples = newer},
                                            {sizeof *reads, .blocks = newer}};
    for (size_t i = 0; i < PK_COUNT_OF(reads); i++) {
        assert_refused(try_reading(&reads[i]));
        assert_refused(pk_merger_new(
            &(struct pk_merge_options){sizeof(struct pk_merge_options), .read = &reads[i]},
            &merger));
    }
    const struct pk_write_options writes[] = {{sizeof *writes, .counters = newer},
                                              {sizeof *writes, .samples = newer},
                                              {sizeof *writes, .blocks = newer},
                                              {sizeof *writes, .heap = newer}};
    for (size_t i = 0; i < PK_COUNT_OF(writes); i++)
        assert_refused(pk_write_file(profile, "/dev/null", &writes[i], NULL));
    const struct pk_convert_options converts[] = {
        {sizeof *converts, .rename = newer},     {sizeof *converts, .samples = newer},
        {sizeof *converts, .supplement = newer}, {sizeof *converts, .blocks = newer},
        {sizeof *converts, .heap = newer},       {sizeof *converts, .target = writes}};
    for (size_t i = 0; i < PK_COUNT_OF(converts); i++)
        assert_refused(pk_convert(profile, &converts[i]));

    assert_refused(pk_convert(profile, newer));
    assert_refused(pk_merger_new(newer, &merger));
    assert_refused(pk_validate(profile, newer, &refused));
    assert_refused(pk_validation_write(validation, "/dev/null", newer));
    assert_refused(pk_write_html(validation, "/dev/null", newer));
    assert_refused(pk_show(profile, "/dev/null", newer));
    assert_refused(pk_diff(profile, profile, NULL, newer, NULL));
    assert_refused(pk_llvm_show("/dev/null", "/dev/null", newer));
    assert_refused(pk_llvm_show_program("/dev/null", "/dev/null", newer));
    assert_refused(pk_llvm_overlap("/dev/null", "/dev/null", "/dev/null", newer));
    pk_validation_free(validation);
    pk_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_older_struct_ends_where_it_says),
        cmocka_unit_test(a_newer_struct_passes_unless_it_sets_a_new_field),
        cmocka_unit_test(a_struct_needs_its_size),
        cmocka_unit_test(every_function_checks_its_structs_and_those_within),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
