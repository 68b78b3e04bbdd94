/* Scaling, replacing, renaming and removing records through the public API. */
#include "tests/unit/unit.h"

#include <profkit/profkit.h>

static pk_profile *parse(const char *text) {
    pk_profile *profile;
    assert_ok(pk_read_memory(text, strlen(text), NULL, &profile));
    return profile;
}

static pk_profile *load(const char *path) {
    pk_profile *profile;
    assert_ok(pk_read_file(path, NULL, &profile));
    return profile;
}

/* Frees `expected`. Both directions, since each side looks records up in the other's index. */
static void assert_same(const pk_profile *profile, pk_profile *expected) {
    bool forth, back;
    assert_ok(pk_profile_equal(profile, expected, &forth));
    assert_ok(pk_profile_equal(expected, profile, &back));
    assert_true(forth && back);
    pk_profile_free(expected);
}

static struct pk_renaming renaming(const char *from, const char *to) {
    return (struct pk_renaming){pk_name_from_text(from), pk_name_from_text(to)};
}

#define CALLS(target, count) "1\n0\n1\n1\n" target ":" #count "\n"
#define PSEUDO "p\n9\n1\n18446744073709551615\n"

UNIT_TEST(counters_scale_with_their_values_and_saturate) {
    pk_profile *profile = parse(":ir\nf\n1\n2\n100\n7\n" CALLS("g", 50) "g\n2\n1\n50\n" PSEUDO);
    assert_ok(pk_scale_record(profile, PK_COUNTERS, 0, 3, 2));
    assert_same(profile, parse(":ir\nf\n1\n2\n150\n10\n" CALLS("g", 75) "g\n2\n1\n50\n" PSEUDO));
    assert_ok(pk_scale_record(profile, PK_COUNTERS, PK_EVERY_RECORD, 1, 5));
    assert_same(profile, parse(":ir\nf\n1\n2\n30\n2\n" CALLS("g", 15) "g\n2\n1\n10\n" PSEUDO));
    assert_ok(pk_scale_record(profile, PK_COUNTERS, 1, UINT64_MAX, 1));
    assert_true(pk_counters_record(profile, 1, NULL)->counts[0] == UINT64_MAX - 2);
    assert_error(pk_scale_record(profile, PK_COUNTERS, 3, 1, 1), PK_ERROR_USAGE, "no record 3");
    assert_error(pk_scale_record(profile, PK_COUNTERS, 0, 1, 0), PK_ERROR_USAGE, "denominator");
    assert_error(pk_scale_record(profile, PK_SAMPLES, 0, 1, 1), PK_ERROR_USAGE, "no part");
    pk_profile_free(profile);
}

static const struct {
    const char *path;
    enum pk_kind_bit kind;
} every_kind[] = {{PK_CORPUS "/instr/clang22-ir.profdata", PK_COUNTERS},
                  {PK_CORPUS "/sample/contexts.proftext", PK_SAMPLES},
                  {PK_CORPUS "/sample/vtables.proftext", PK_SAMPLES},
#if PK_HAVE_ELF
                  {PK_CORPUS "/block/map22-v5-split.elf", PK_BLOCKS},
#endif
                  {PK_CORPUS "/heap/llvm19-v3.profdata", PK_HEAP}};

UNIT_TEST(scaling_by_a_whole_number_is_a_weighted_merge_and_can_be_undone) {
    for (size_t i = 0; i < PK_COUNT_OF(every_kind); i++) {
        pk_profile *profile = load(every_kind[i].path), *weighted;
        pk_merger *merger;
        assert_ok(pk_merger_new(NULL, &merger));
        assert_ok(pk_merger_add_file(merger, every_kind[i].path, 3));
        assert_ok(pk_merger_finish(merger, &weighted));
        pk_merger_free(merger);
        assert_ok(pk_scale_record(profile, every_kind[i].kind, PK_EVERY_RECORD, 6, 2));
        assert_same(profile, weighted);
        assert_ok(pk_scale_record(profile, every_kind[i].kind, PK_EVERY_RECORD, 1, 3));
        assert_same(profile, load(every_kind[i].path));
        pk_profile_free(profile);
    }
}

static void check_averages(const struct pk_heap_context *context, void *visits) {
    assert_int_equal(context->fields[PK_HEAP_ALLOCATIONS], 1);
    assert_int_equal(context->fields[PK_HEAP_TOTAL_SIZE], 64);
    assert_true(context->cold);
    ++*(int *)visits;
}

UNIT_TEST(a_scaled_allocation_context_keeps_its_averages) {
    pk_profile *profile;
    assert_ok(pk_profile_new(PK_HEAP, &profile));
    struct pk_heap_frame_info frame = {pk_name_from_text("f"), 1, 2};
    struct pk_heap_context context = {frame.function, &frame, 1};
    context.fields[PK_HEAP_ALLOCATIONS] = 4;
    context.fields[PK_HEAP_TOTAL_SIZE] = 256;
    context.fields[PK_HEAP_TOTAL_LIFETIME] = 1000000;
    assert_ok(pk_heap_add_context(profile, &context));
    assert_ok(pk_scale_record(profile, PK_HEAP, 0, 1, 1000));
    int visits = 0;
    assert_ok(pk_heap_each_context(profile, check_averages, &visits));
    assert_int_equal(visits, 1);
    pk_profile_free(profile);
}

UNIT_TEST(removing_takes_only_the_chosen_records) {
    pk_profile *profile = parse(":ir\nf\n1\n1\n10\nf\n2\n1\n20\ng\n3\n1\n30\nh\n4\n1\n40\n");
    assert_error(pk_remove_records(profile, PK_COUNTERS, (size_t[]){0, 4}, 2), PK_ERROR_USAGE, "4");
    assert_ok(pk_remove_records(profile, PK_COUNTERS, (size_t[]){2, 0, 2}, 3));
    assert_same(profile, parse(":ir\nf\n2\n1\n20\nh\n4\n1\n40\n"));
    pk_profile_free(profile);
    profile = parse("[f]:10:1\n 1: 10\n[g:1 @ f]:20:2\n 1: 20\n[g]:30:3\n 1: 30\n");
    assert_ok(pk_remove_records(profile, PK_SAMPLES, (size_t[]){2}, 1));
    assert_same(profile, parse("[f]:10:1\n 1: 10\n[g:1 @ f]:20:2\n 1: 20\n"));
    pk_profile_free(profile);
    for (size_t i = 0; i < PK_COUNT_OF(every_kind); i++) {
        profile = load(every_kind[i].path);
        size_t count = pk_record_count(profile, every_kind[i].kind);
        assert_ok(pk_remove_records(profile, every_kind[i].kind, (size_t[]){0}, 1));
        assert_int_equal(pk_record_count(profile, every_kind[i].kind), count - 1);
        pk_profile_free(profile);
    }
}

UNIT_TEST(renaming_reaches_targets_and_joins_records) {
    pk_profile *profile = parse(":ir\nf\n1\n1\n9\n" CALLS("g", 5) "g\n2\n1\n5\nh\n2\n1\n7\n");
    struct pk_renaming swap[] = {renaming("f", "g"), renaming("g", "f")};
    assert_ok(pk_rename_functions(profile, swap, 2));
    assert_same(profile, parse(":ir\ng\n1\n1\n9\n" CALLS("f", 5) "f\n2\n1\n5\nh\n2\n1\n7\n"));
    struct pk_renaming by_guid = {{.guid = pk_guid("f", 1)}, pk_name_from_text("h")};
    assert_ok(pk_rename_functions(profile, &by_guid, 1));
    assert_same(profile, parse(":ir\ng\n1\n1\n9\n" CALLS("h", 5) "h\n2\n1\n12\n"));
    pk_profile_free(profile);
    profile = parse("f:30:1\n 1: 10 g:10\n 2: g:20\n  1: 20\n");
    assert_ok(pk_rename_functions(profile, (struct pk_renaming[]){renaming("g", "h")}, 1));
    assert_same(profile, parse("f:30:1\n 1: 10 h:10\n 2: h:20\n  1: 20\n"));
    pk_profile_free(profile);
}

UNIT_TEST(a_refused_renaming_changes_nothing) {
    static const char text[] = ":ir\nf\n1\n1\n9\ng\n1\n2\n5\n6\n";
    pk_profile *profile = parse(text);
    struct pk_renaming list[] = {renaming("f", "g"), renaming("f", "h"), renaming("typo", "h")};
    assert_error(pk_rename_functions(profile, list, 1), PK_ERROR_LOSSY, "cannot be added");
    assert_error(pk_rename_functions(profile, list, 2), PK_ERROR_USAGE, "twice");
    assert_error(pk_rename_functions(profile, list + 1, 2), PK_ERROR_USAGE, "typo");
    assert_same(profile, parse(text));
    pk_profile_free(profile);
}

UNIT_TEST(a_counter_record_is_replaced_by_any_shape_and_hash) {
    pk_profile *profile = parse(":ir\nf\n1\n1\n10\nf\n2\n1\n20\ng\n3\n2\n30\n4\n" CALLS("f", 4));
    assert_ok(pk_counters_replace(profile, 1, pk_counters_record(profile, 2, NULL)));
    assert_error(pk_counters_replace(profile, 0, pk_counters_record(profile, 2, NULL)),
                 PK_ERROR_USAGE, "new hash");
    uint64_t count = 7;
    struct pk_record_data data = {.hash = 8, .counts = &count, .counter_count = 1};
    assert_ok(pk_counters_replace(profile, 0, &data));
    assert_ok(pk_counters_add(profile, "f", 1, &data));
    assert_ok(pk_counters_add(profile, "f", 1, pk_counters_record(profile, 1, NULL)));
    assert_same(profile, parse(":ir\nf\n8\n1\n14\nf\n3\n2\n60\n8\n" CALLS(
                             "f", 8) "g\n3\n2\n30\n4\n" CALLS("f", 4)));
    pk_profile_free(profile);
}

UNIT_TEST(sample_and_block_records_are_replaced) {
    pk_profile *profile = parse("f:10:1\n 1: 10\ng:25:2\n 3: 5\n 4: h:20\n  1: 20\n");
    for (size_t index = 0; index < 2; index++) {
        const struct pk_sample_node *nodes = pk_samples_record(profile, 1)->nodes;
        assert_ok(pk_samples_replace(profile, index, 9, nodes, nodes->size));
    }
    assert_same(profile, parse("f:25:9\n 3: 5\n 4: h:20\n  1: 20\n"
                               "g:25:9\n 3: 5\n 4: h:20\n  1: 20\n"));
    pk_profile_free(profile);
    profile = parse("f,0,1.0\nf,1,0.5\ng,0,1.0\ng,2,0.25\ng,3,4.5\n");
    struct pk_block_function function = *pk_blocks_function(profile, 1, NULL);
    assert_ok(pk_blocks_replace(profile, 0, &function));
    function.ids = NULL;
    assert_error(pk_blocks_replace(profile, 1, &function), PK_ERROR_MALFORMED, "missing");
    assert_same(profile, parse("f,0,1.0\nf,2,0.25\nf,3,4.5\ng,0,1.0\ng,2,0.25\ng,3,4.5\n"));
    pk_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_scale_with_their_values_and_saturate),
        cmocka_unit_test(scaling_by_a_whole_number_is_a_weighted_merge_and_can_be_undone),
        cmocka_unit_test(a_scaled_allocation_context_keeps_its_averages),
        cmocka_unit_test(removing_takes_only_the_chosen_records),
        cmocka_unit_test(renaming_reaches_targets_and_joins_records),
        cmocka_unit_test(a_refused_renaming_changes_nothing),
        cmocka_unit_test(a_counter_record_is_replaced_by_any_shape_and_hash),
        cmocka_unit_test(sample_and_block_records_are_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
