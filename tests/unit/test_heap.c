#include "tests/unit/unit.h"

#include "model/profile.h"
#include "support/io/source.h"
#include <profkit/io.h>

static pk_profile *load(const char *path) {
    pk_profile *profile;
    assert_ok(pk_read_file(path, NULL, &profile));
    return profile;
}

static bool are_equal(const pk_profile *a, const pk_profile *b) {
    bool equal;
    assert_ok(pk_profile_equal(a, b, &equal));
    return equal;
}

UNIT_TEST(equality_sees_content_and_not_the_version) {
    pk_profile *tables = load(PK_CORPUS "/heap/llvm19-v2.profdata");
    pk_profile *arrays = load(PK_CORPUS "/heap/llvm19-v3.profdata");
    assert_true(are_equal(tables, arrays));
    arrays->heap.frames.items[0].column++;
    assert_false(are_equal(tables, arrays));
    pk_profile_free(tables);
    pk_profile_free(arrays);
}

static struct pk_span respell_main(const struct pk_name *name, void *arg) {
    (void)arg;
    return name->guid == pk_guid("main", 4) ? pk_span_of("_Z4makei") : (struct pk_span){0};
}

static void check_context(const struct pk_heap_context *context, void *cold_count) {
    assert_string_equal(context->frames[context->frame_count - 1].function.text, "_Z4makei");
    assert_int_equal(context->fields[PK_HEAP_TOTAL_SIZE], context->cold ? 200 : 33);
    *(int *)cold_count += context->cold;
}

UNIT_TEST(renaming_reaches_frames_and_joins_functions) {
    pk_profile *profile = load(PK_CORPUS "/heap/everything.memprofyaml");
    assert_ok(pk_profile_rename(profile, respell_main, NULL, &(struct pk_merge_step){0}, NULL));
    assert_int_equal(profile->heap.functions.count, 2);
    assert_int_equal(profile->heap.functions.items[0].calls.count, 3);
    int cold_count = 0;
    assert_ok(pk_heap_each_context(profile, check_context, &cold_count));
    assert_int_equal(cold_count, 1);
    pk_profile_free(profile);
}

/* Gives whether the bytes were accepted, after checking that their heap data is then written. */
static bool survives(const char *bytes, size_t size, const char *format) {
    pk_profile *profile, *again;
    pk_error *error = pk_read_memory(bytes, size, NULL, &profile);
    if (error) {
        pk_error_free(error);
        return false;
    }
    void *written;
    error = pk_write_memory(
        profile,
        &(struct pk_write_options){.size = sizeof(struct pk_write_options), .format = format},
        &written, &size);
    if (!error) {
        assert_ok(pk_read_memory(written, size, NULL, &again));
        profile->kinds = again->kinds = PK_HEAP;
        assert_true(are_equal(profile, again));
        pk_profile_free(again);
        free(written);
    }
    pk_error_free(error);
    pk_profile_free(profile);
    return true;
}

UNIT_TEST(damaged_sections_are_refused_or_kept) {
    enum { SECTION_START = 520, ROUNDS = 1500 };
    const char *paths[] = {PK_CORPUS "/heap/llvm16-v0.profdata",
                           PK_CORPUS "/heap/llvm22-v2.profdata",
                           PK_CORPUS "/heap/llvm22-v4.profdata"};
    uint64_t seed = 1;
    for (size_t i = 0; i < PK_COUNT_OF(paths); i++) {
        struct pk_source source = {0};
        assert_ok(pk_source_open(&source, paths[i]));
        size_t size = source.bytes.size, accepted = 0;
        for (size_t cut = SECTION_START; cut < size; cut++)
            assert_false(survives(source.bytes.data, cut, "indexed"));
        char *changed = malloc(size);
        require(changed, "memory");
        for (int round = 0; round < ROUNDS; round++) {
            memcpy(changed, source.bytes.data, size);
            changed[SECTION_START + next_random(&seed) % (size - SECTION_START)] =
                (char)(next_random(&seed) >> round % 2 * 61);
            accepted += survives(changed, size, round % 3 ? "indexed" : "yaml");
        }
        assert_in_range(accepted, ROUNDS / 10, ROUNDS - ROUNDS / 10);
        free(changed);
        pk_source_release(&source);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equality_sees_content_and_not_the_version),
        cmocka_unit_test(renaming_reaches_frames_and_joins_functions),
        cmocka_unit_test(damaged_sections_are_refused_or_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
