#include "tests/unit/unit.h"

#include "model/counters/hash_evidence.h"
#include "model/profile.h"
#include "model/summary.h"
#include <profkit/io.h>
#include <stdio.h>

UNIT_TEST(names_sort_bytewise_with_prefixes_and_nuls) {
    static pk_name_id ids[30000];
    struct pk_names names = {0};
    uint64_t seed = 3;
    while (names.entries.count < PK_COUNT_OF(ids)) {
        char text[40] = "_ZN4llvm12";
        size_t size = next_random(&seed) % sizeof text;
        for (size_t i = 10; i < size; i++)
            text[i] = "\0a\xff"[next_random(&seed) % 3];
        pk_name_id id = pk_names_add(&names, (struct pk_span){text, size});
        require(id != PK_NONE, "memory");
        ids[id] = id;
    }
    assert_true(pk_names_sort(&names, ids, PK_COUNT_OF(ids), 3));
    for (size_t i = 1; i < PK_COUNT_OF(ids); i++)
        assert_true(
            pk_span_compare(pk_name_text(&names, ids[i - 1]), pk_name_text(&names, ids[i])) < 0);
    pk_names_release(&names);
}

UNIT_TEST(a_guid_and_its_text_are_one_name_in_either_order) {
    struct pk_names names = {0};
    pk_name_id text_first = pk_names_add(&names, pk_span_of("main"));
    pk_name_id guid_first = pk_names_add_guid(&names, pk_guid("f", 1));
    assert_true(pk_guid("main", 4) == 0xdb956436e78dd5fa);
    assert_int_equal(pk_names_add_guid(&names, pk_guid("main", 4)), text_first);
    assert_int_equal(pk_names_add(&names, pk_span_of("f")), guid_first);
    assert_string_equal(pk_name_text(&names, guid_first).data, "f");
    pk_names_release(&names);
}

static int descending(const void *a, const void *b) {
    return PK_COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void assert_cutoffs(const struct pk_summary *summary, const uint64_t *sorted, size_t size) {
    uint64_t sum = 0, last = 0;
    size_t seen = 0;
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        const struct pk_cutoff *cutoff = &summary->cutoffs[i];
        while (seen < size &&
               sum <
                   pk_wide_quotient(pk_wide_product(summary->total, cutoff->per_million), 1000000))
            for (last = sorted[seen]; seen < size && sorted[seen] == last; seen++)
                sum += last;
        assert_int_equal(cutoff->min_count, last);
        assert_int_equal(cutoff->count, seen);
    }
}

UNIT_TEST(the_summary_equals_its_definition) {
    static uint64_t counts[3000];
    uint64_t seed = 4;
    for (unsigned round = 0; round < 200; round++) {
        struct pk_summary_builder builder = {0};
        size_t size = next_random(&seed) % PK_COUNT_OF(counts);
        for (size_t i = 0; i < size; i++) {
            counts[i] = next_random(&seed) >> round % 64 >> next_random(&seed) % (1 + round % 40);
            pk_summary_add(&builder, counts[i]);
        }
        struct pk_summary summary;
        assert_ok(pk_summary_finish(&builder, &summary));
        qsort(counts, size, sizeof *counts, descending);
        assert_int_equal(summary.counts, size);
        assert_cutoffs(&summary, counts, size);
    }
}

static pk_profile *built_profile(uint64_t calls) {
    pk_profile *profile;
    assert_ok(pk_profile_new(PK_COUNTERS, &profile));
    pk_counters_set_flags(profile, PK_IR_LEVEL);
    struct pk_value values[] = {{pk_guid("f", 1), calls}, {0, 9}};
    struct pk_record_data data = {.hash = 5,
                                  .counts = (uint64_t[]){1, 2},
                                  .counter_count = 2,
                                  .sites = &(struct pk_site){values, 2},
                                  .site_counts = {1}};
    assert_ok(pk_counters_add(profile, "f", 1, &data));
    return profile;
}

UNIT_TEST(a_built_profile_round_trips_and_differs_from_another) {
    static const char *const formats[] = {"raw", "indexed", "text"};
    pk_profile *built = built_profile(3), *other = built_profile(4);
    for (size_t i = 0; i < PK_COUNT_OF(formats); i++) {
        struct pk_write_options options = {sizeof options, .format = formats[i]};
        void *data;
        size_t size;
        pk_profile *read;
        bool equal;
        assert_ok(pk_write_memory(built, &options, &data, &size));
        assert_ok(pk_read_memory(data, size, NULL, &read));
        free(data);
        assert_string_equal(pk_profile_format(read), formats[i]);
        assert_ok(pk_profile_equal(built, read, &equal));
        assert_true(equal);
        assert_ok(pk_profile_equal(other, read, &equal));
        assert_false(equal);
        pk_profile_free(read);
    }
    pk_profile_free(built);
    pk_profile_free(other);
}

UNIT_TEST(a_hash_is_a_digest_if_any_code_is_not_from_1_to_32) {
    for (unsigned length = 1; length <= 10; length++)
        for (unsigned place = 0; place < length; place++)
            for (uint64_t code = 0; code < 64; code++) {
                uint64_t hash = 0;
                for (unsigned i = 0; i < length; i++)
                    hash |= (i == place ? code : i % 2 ? 1 : 32) << 6 * i;
                /* A zero at the top only makes the hash shorter. */
                bool is_digest = code > 32 || (!code && place + 1 < length);
                struct pk_hash_evidence evidence = {0};
                assert_int_equal(pk_hash_evidence_note(&evidence, hash, true), is_digest);
            }
}

static pk_profile *hashed_samples(const char *flags, const char *other_name) {
    char text[256];
    int size = snprintf(text, sizeof text,
                        "profkit: 1\nsamples:\n  flags: [%s]\n  functions:\n"
                        "    - {name: {guid: 7}, total: 1}\n    - {name: %s, total: 2}\n",
                        flags, other_name);
    pk_profile *profile;
    assert_ok(pk_read_memory(text, (size_t)size, NULL, &profile));
    return profile;
}

UNIT_TEST(the_uniq_flag_is_a_difference_unless_a_name_implies_it) {
    static const char *const names[] = {"f", "f.__uniq.1"};
    for (size_t implied = 0; implied < 2; implied++) {
        pk_profile *pair[] = {hashed_samples("md5", names[implied]),
                              hashed_samples("md5, uniq", names[implied])};
        for (size_t i = 0; i < 2; i++) {
            bool equal;
            assert_ok(pk_profile_equal(pair[i], pair[1 - i], &equal));
            assert_int_equal(equal, implied);
        }
        pk_profile_free(pair[0]);
        pk_profile_free(pair[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_sort_bytewise_with_prefixes_and_nuls),
        cmocka_unit_test(a_guid_and_its_text_are_one_name_in_either_order),
        cmocka_unit_test(a_hash_is_a_digest_if_any_code_is_not_from_1_to_32),
        cmocka_unit_test(the_uniq_flag_is_a_difference_unless_a_name_implies_it),
        cmocka_unit_test(the_summary_equals_its_definition),
        cmocka_unit_test(a_built_profile_round_trips_and_differs_from_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
