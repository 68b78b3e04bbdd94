/* GCC's trees through the library, and the keys that repairs rest on. */
#include "tests/unit/unit.h"

#include "model/gcov/keys.h"
#include <profkit/profkit.h>

static pk_profile *read_corpus(const char *path) {
    pk_profile *profile;
    assert_ok(pk_read_file(path, NULL, &profile));
    return profile;
}

static void add_object_of(pk_profile *into, const pk_profile *from, const char *path) {
    enum { FUNCTIONS = 5 };
    struct pk_gcov_object object = *pk_gcov_object(from, 0);
    struct pk_gcov_function functions[FUNCTIONS];
    const char *names[FUNCTIONS];
    require(object.function_count == FUNCTIONS, "the corpus has changed");
    for (size_t i = 0; i < FUNCTIONS; i++) {
        struct pk_name name;
        functions[i] = *pk_gcov_function(from, 0, i, &name);
        names[i] = name.text;
    }
    object.path = path;
    assert_ok(pk_gcov_add(into, &object, functions, names));
}

static void assert_equal(const pk_profile *a, const pk_profile *b, bool wanted) {
    bool equal;
    assert_ok(pk_profile_equal(a, b, &equal));
    assert_int_equal(equal, wanted);
}

UNIT_TEST(a_tree_is_built_from_its_runs) {
    pk_profile *first = read_corpus(PK_CORPUS "/gcov/gcc8-first.gcda");
    pk_profile *second = read_corpus(PK_CORPUS "/gcov/gcc8-second.gcda");
    pk_profile *both = read_corpus(PK_CORPUS "/gcov/gcc8.gcda"), *built;
    assert_ok(pk_profile_new(PK_GCOV, &built));
    add_object_of(built, first, "sites.gcda");
    assert_equal(built, both, false);
    add_object_of(built, second, "sites.gcda");
    assert_equal(built, both, true);
    add_object_of(built, both, "other.gcda");
    assert_int_equal(pk_record_count(built, PK_GCOV), 10);
    struct pk_name name;
    assert_non_null(pk_gcov_function(built, 1, 0, &name));
    assert_string_equal(name.text, "main");
    assert_null(pk_gcov_function(built, 2, 0, NULL));
    pk_profile_free(first);
    pk_profile_free(second);
    pk_profile_free(both);
    pk_profile_free(built);
}

UNIT_TEST(the_builder_refuses_what_gcc_would_crash_on) {
    int64_t site[] = {10, 3, 7, 10};
    const struct pk_gcov_object object = {"a.gcda", 0x4232322a, .function_count = 1};
    const struct pk_gcov_function function = {1, .kinds = 1 << PK_GCOV_TOPN,
                                              .counters[PK_GCOV_TOPN] = {site, 4}};
    pk_profile *profile;
    assert_ok(pk_profile_new(PK_GCOV, &profile));
    assert_error(pk_gcov_add(profile, &object, &function, NULL), PK_ERROR_MALFORMED, "overrun");
    assert_null(pk_gcov_object(profile, 0));
    site[1] = 1;
    assert_ok(pk_gcov_add(profile, &object, &function, NULL));
    pk_profile_free(profile);
}

UNIT_TEST(records_are_scaled_by_whole_numbers_and_removed) {
    pk_profile *profile = read_corpus(PK_CORPUS "/gcov/gcc12.gcda");
    assert_error(pk_scale_record(profile, PK_GCOV, 0, 1, 3), PK_ERROR_IMPOSSIBLE, "whole number");
    assert_ok(pk_scale_record(profile, PK_GCOV, 1, 6, 2));
    assert_int_equal(pk_gcov_function(profile, 0, 1, NULL)->counters[PK_GCOV_TOPN].values[0], 9000);
    assert_ok(pk_remove_records(profile, PK_GCOV, (const size_t[]){0}, 1));
    assert_int_equal(pk_gcov_object(profile, 0)->function_count, 4);
    assert_int_equal(pk_blocks_function(profile, 0, NULL)->entry_count, 9000);
    pk_profile_free(profile);
}

UNIT_TEST(a_checksum_runs_backwards) {
    assert_int_equal(pk_gcov_public_ident(pk_span_of("main")), 108032747);
    for (uint64_t seed = 1, round = 0; round < 1000; round++) {
        uint64_t bytes = next_random(&seed);
        struct pk_span text = {(const char *)&bytes, round % 9};
        uint32_t start = (uint32_t)next_random(&seed);
        assert_int_equal(pk_gcov_crc_undo_string(pk_gcov_crc_string(start, text), text), start);
    }
}

UNIT_TEST(names_are_mangled_as_gcc_does) {
    struct pk_arena arena = {0};
    const char *mangled = pk_gcov_mangle(&arena, "/b/../o..d/./a.gcda");
    assert_string_equal(mangled, "#b#^#o..d#.#a.gcda");
    assert_string_equal(pk_gcov_plain_path(&arena, mangled), "o..d/a.gcda");
    pk_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_is_built_from_its_runs),
        cmocka_unit_test(the_builder_refuses_what_gcc_would_crash_on),
        cmocka_unit_test(records_are_scaled_by_whole_numbers_and_removed),
        cmocka_unit_test(a_checksum_runs_backwards),
        cmocka_unit_test(names_are_mangled_as_gcc_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
