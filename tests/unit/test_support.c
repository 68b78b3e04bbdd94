#include "tests/unit/unit.h"

#include "support/io/cursor.h"
#include "support/io/ordered_output.h"
#include "support/md5.h"
#include "support/os/parallel.h"
#include "support/sort.h"
#include "support/text/lines.h"
#include <inttypes.h>
#include <profkit/text.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

UNIT_TEST(numbers_of_every_length_round_trip) {
    uint64_t seed = 1;
    for (unsigned round = 0; round < 2000; round++) {
        uint64_t value = next_random(&seed) >> round % 64, parsed = 0;
        char expected[24];
        snprintf(expected, sizeof expected, "%" PRIu64, value);
        struct pk_sink out = {0};
        pk_put_decimal(&out, value);
        assert_true(pk_span_is(pk_sink_bytes(&out), expected));
        assert_true(pk_parse_decimal(pk_sink_bytes(&out), &parsed) && parsed == value);
        pk_sink_release(&out);
        pk_put_uleb(&out, value);
        struct pk_cursor in = pk_cursor_over(pk_sink_bytes(&out), PK_LITTLE_ENDIAN);
        assert_true(pk_take_uleb(&in) == value && !pk_cursor_left(&in));
        pk_sink_release(&out);
    }
}

UNIT_TEST(a_cursor_keeps_its_first_failure) {
    struct pk_cursor in = pk_cursor_over(pk_span_of("abcdef"), PK_BIG_ENDIAN);
    assert_int_equal(pk_take_u32(&in), 0x61626364);
    assert_int_equal(pk_take_u64(&in), 0);
    assert_int_equal(pk_take_u8(&in), 0);
    assert_error(pk_cursor_check(&in, "x"), PK_ERROR_TRUNCATED,
                 "at least 12 bytes, the file has 6");
    in = pk_cursor_over(pk_span_of("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"), PK_BIG_ENDIAN);
    assert_int_equal(pk_take_uleb(&in), 0);
    assert_error(pk_cursor_check(&in, "x"), PK_ERROR_MALFORMED, "64 bits");
}

UNIT_TEST(sorting_is_stable) {
    static struct pk_keyed items[5000];
    uint64_t seed = 2;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        for (size_t i = 0; i < PK_COUNT_OF(items); i++)
            items[i] = (struct pk_keyed){next_random(&seed) >> shift << shift / 2, i};
        assert_true(pk_sort_keyed(items, PK_COUNT_OF(items)));
        for (size_t i = 1; i < PK_COUNT_OF(items); i++)
            assert_true(items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].value < items[i].value));
    }
}

UNIT_TEST(md5_in_lanes_is_the_librarys) {
    enum { LONGEST = 600, TEXTS = 5000 };
    static char bytes[TEXTS + LONGEST];
    static struct pk_span texts[TEXTS];
    static uint64_t digests[TEXTS];
    uint64_t seed = 3;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)next_random(&seed);
    for (size_t i = 0; i < TEXTS; i++)
        texts[i] = (struct pk_span){bytes + i, i < LONGEST ? i : next_random(&seed) % LONGEST};
    for (size_t count = 1; count <= TEXTS; count = count * 3 + 1) {
        memset(digests, 0, sizeof digests);
        pk_md5_low_of_each(texts, count, digests);
        for (size_t i = 0; i < count; i++)
            assert_true(digests[i] == pk_md5_low(texts[i]));
    }
}

static void put_indexes(struct pk_sink *out, size_t begin, size_t end, void *arg) {
    (void)arg;
    for (; begin < end; begin++)
        pk_put_u32(out, (uint32_t)begin);
}

UNIT_TEST(parallel_output_arrives_in_order) {
    enum { COUNT = 100003 };
    struct pk_sink out = {.order = PK_BIG_ENDIAN};
    pk_put_in_parallel(&out, 5, COUNT, 100, put_indexes, NULL);
    assert_ok(pk_sink_finish(&out));
    struct pk_cursor in = pk_cursor_over(pk_sink_bytes(&out), PK_BIG_ENDIAN);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(pk_take_u32(&in), i);
    assert_int_equal(pk_cursor_left(&in), 0);
    pk_sink_release(&out);
}

#ifdef CPU_COUNT

struct meeting {
    pthread_barrier_t both;
    cpu_set_t cores[2];
};

static pk_error *note_cores(void *arg, size_t task) {
    struct meeting *meeting = arg;
    sched_getaffinity(0, sizeof(cpu_set_t), &meeting->cores[task]);
    pthread_barrier_wait(&meeting->both);
    return NULL;
}

UNIT_TEST(tasks_may_use_every_core_of_their_caller) {
    struct meeting meeting = {0};
    cpu_set_t cores;
    assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
    assert_int_equal(pthread_barrier_init(&meeting.both, NULL, 2), 0);
    assert_ok(pk_parallel_tasks(2, 2, note_cores, &meeting));
    pthread_barrier_destroy(&meeting.both);
    assert_true(CPU_EQUAL(&meeting.cores[0], &cores) && CPU_EQUAL(&meeting.cores[1], &cores));
}

#endif

UNIT_TEST(escaping_keeps_text_and_disarms_the_rest) {
    static const char name[] = "gr\xc3\xb6\xc3\x9f\x1b[0m\xc2\x9b\xff";
    char escaped[PK_ESCAPED_SIZE(sizeof name)];
    pk_escape(name, sizeof name - 1, escaped);
    assert_string_equal(escaped, "gr\xc3\xb6\xc3\x9f\\x1b[0m\\xc2\\x9b\\xff");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_length_round_trip),
        cmocka_unit_test(a_cursor_keeps_its_first_failure),
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(md5_in_lanes_is_the_librarys),
        cmocka_unit_test(parallel_output_arrives_in_order),
#ifdef CPU_COUNT
        cmocka_unit_test(tasks_may_use_every_core_of_their_caller),
#endif
        cmocka_unit_test(escaping_keeps_text_and_disarms_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
