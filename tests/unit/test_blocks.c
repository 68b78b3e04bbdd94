#include "unit.h"

#include "formats/block/csv/number.h"
#include "formats/block/module.h"
#include "formats/gcov/gcov.h"
#include "formats/gcov/notes.h"
#include "formats/graph/graph_dump.h"
#include "model/blocks/flow.h"
#include "support/io/source.h"

#include <stdio.h>

static struct pk_edge counted(uint32_t from, uint32_t to, uint64_t count) {
    struct pk_edge edge = pk_edge_between(from, to);
    edge.count = count;
    return edge;
}

static size_t solve(struct pk_arena *arena, struct pk_block_function *function) {
    size_t unsolved;
    assert_ok(pk_flow_solve(arena, function, &unsolved));
    return unsolved;
}

enum { BLOCKS = 40, WALKS = 30, MOST_EDGES = 4000 };

static uint32_t root_of(const uint32_t *parents, uint32_t block) {
    uint32_t node = block == PK_OUTSIDE ? BLOCKS : block;
    while (parents[node] != node)
        node = parents[node];
    return node;
}

/* Random walks make a true flow, with loops and parallel edges; a spanning tree of it is hidden. */
UNIT_TEST(the_solver_recovers_a_hidden_spanning_tree) {
    static struct pk_edge edges[MOST_EDGES];
    static uint64_t truth[MOST_EDGES];
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        uint64_t visits[BLOCKS] = {0};
        uint32_t parents[BLOCKS + 1], count = 1;
        for (uint32_t walk = 0; walk < WALKS; walk++) {
            uint64_t times = next_random(&seed) >> 20;
            edges[0] = counted(PK_OUTSIDE, 0, (walk ? edges[0].count : 0) + times);
            for (uint32_t at = 0, step = 0; at != PK_OUTSIDE; at = edges[count++].to, step++) {
                uint32_t to = (uint32_t)(next_random(&seed) % (BLOCKS + 1));
                edges[count] =
                    counted(at, to == 0 || to == BLOCKS || step > 99 ? PK_OUTSIDE : to, times);
                visits[at] += times;
            }
        }
        for (uint32_t i = 0; i <= BLOCKS; i++)
            parents[i] = i;
        for (uint32_t i = count; i-- > 0;) {
            truth[i] = edges[i].count;
            uint32_t from = root_of(parents, edges[i].from), to = root_of(parents, edges[i].to);
            parents[from] = to;
            edges[i].count = from == to ? truth[i] : PK_UNKNOWN;
        }
        struct pk_arena arena = {0};
        struct pk_block_function function = {
            .block_count = BLOCKS, .edge_count = count, .edges = edges};
        assert_int_equal(solve(&arena, &function), 0);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(edges[i].count, truth[i]);
        assert_memory_equal(function.counts, visits, sizeof visits);
        assert_int_equal(function.entry_count, truth[0]);
        pk_arena_release(&arena);
    }
}

UNIT_TEST(sums_above_64_bits_saturate_and_still_cancel) {
    uint64_t huge = PK_BLOCK_COUNT_CAP;
    struct pk_edge edges[] = {pk_edge_between(PK_OUTSIDE, 0),
                              counted(0, 1, huge),
                              counted(0, 1, huge),
                              counted(1, PK_OUTSIDE, huge),
                              counted(1, PK_OUTSIDE, huge - 5),
                              pk_edge_between(1, PK_OUTSIDE)};
    struct pk_arena arena = {0};
    struct pk_block_function function = {.block_count = 2, .edge_count = 6, .edges = edges};
    assert_int_equal(solve(&arena, &function), 0);
    assert_int_equal(function.entry_count, huge);
    assert_int_equal(edges[5].count, 5);
    pk_arena_release(&arena);
}

UNIT_TEST(what_does_not_follow_stays_unknown) {
    struct pk_edge edges[] = {counted(PK_OUTSIDE, 0, 4), pk_edge_between(0, 1),
                              pk_edge_between(1, 1), pk_edge_between(1, PK_OUTSIDE)};
    struct pk_arena arena = {0};
    struct pk_block_function function = {.block_count = 2, .edge_count = 4, .edges = edges};
    assert_int_equal(solve(&arena, &function), 1);
    assert_int_equal(edges[3].count, 4);
    assert_int_equal(function.counts[1], PK_UNKNOWN);
    pk_arena_release(&arena);
}

static void remember(const struct pk_flow_imbalance *imbalance, void *arg) {
    *(struct pk_flow_imbalance *)arg = *imbalance;
}

UNIT_TEST(measured_edges_can_be_out_of_balance) {
    struct pk_edge edges[] = {counted(PK_OUTSIDE, 0, 4), counted(0, 1, 4),
                              counted(1, PK_OUTSIDE, 3)};
    struct pk_block_function function = {.block_count = 2, .edge_count = 3, .edges = edges};
    struct pk_flow_imbalance found = {0};
    assert_ok(pk_flow_each_imbalance(&function, remember, &found));
    assert_true(found.block == 1 && found.inflow == 4 && found.outflow == 3);
}

UNIT_TEST(frequencies_are_read_and_written_as_libc_does) {
    struct pk_sink out = {0};
    for (uint64_t round = 0, seed = 2; round < 100000; round++) {
        int digits = round % 2 ? PK_CSV_USUAL_DIGITS : PK_CSV_ALL_DIGITS;
        char text[48];
        int length = snprintf(text, sizeof text, "%u.", (unsigned)(1 + next_random(&seed) % 9));
        for (int i = 1; i < digits; i++)
            text[length++] =
                (char)(i == digits - 1 || round % 7 == 0 ? '9' : '0' + next_random(&seed) % 10);
        int spread = round % 16 < 2 ? 290 : 40;
        snprintf(text + length, sizeof text - (size_t)length, "e%+03d",
                 (int)(next_random(&seed) % (2 * (uint64_t)spread)) - spread);
        struct pk_csv_number number;
        assert_true(pk_csv_parse_number(pk_span_of(text), &number));
        double value = pk_csv_number_value(&number);
        assert_true(value == strtod(text, NULL));
        out.used = 0;
        pk_csv_put_frequency(&out, value, PK_CSV_ALL_DIGITS);
        pk_put_char(&out, '\0');
        assert_string_equal(out.data, text);
    }
    pk_sink_release(&out);
}

UNIT_TEST(the_builder_checks_what_it_copies) {
    pk_profile *profile, *copy;
    assert_ok(pk_profile_new(PK_BLOCKS, &profile));
    uint32_t ids[] = {0, 0};
    uint64_t counts[] = {4, PK_UNKNOWN};
    struct pk_edge edge = counted(0, 2, 1);
    struct pk_block_function function = {.scale = PK_SCALE_RELATIVE,
                                         .block_count = 2,
                                         .ids = ids,
                                         .counts = counts,
                                         .edge_count = 1,
                                         .edges = &edge};
    assert_error(pk_blocks_add(profile, "f", 1, &function), PK_ERROR_MALFORMED, "frequencies");
    function.scale = PK_SCALE_ABSOLUTE;
    assert_error(pk_blocks_add(profile, "f", 1, &function), PK_ERROR_MALFORMED, "does not exist");
    edge.to = 1;
    assert_error(pk_blocks_add(profile, "f", 1, &function), PK_ERROR_MALFORMED, "the id 0");
    ids[1] = 7;
    assert_ok(pk_blocks_add(profile, "f", 1, &function));
    counts[0] = 0;
    double value;
    const struct pk_block_function *held = pk_blocks_function(profile, 0, NULL);
    assert_true(pk_block_value(held, 0, PK_SCALE_ABSOLUTE, &value) && value == 4);
    assert_false(pk_block_value(held, 1, PK_SCALE_ABSOLUTE, &value));

    bool equal;
    assert_ok(pk_profile_copy(profile, &copy));
    assert_ok(pk_profile_equal(profile, copy, &equal));
    assert_true(equal);
    copy->blocks.records.items[0].data.edges[0].count++;
    assert_ok(pk_profile_equal(profile, copy, &equal));
    assert_false(equal);
    pk_profile_free(copy);
    pk_profile_free(profile);
}

static struct pk_span open_corpus(struct pk_source *source, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, PK_CORPUS "/block/%s", name);
    assert_ok(pk_source_open(source, path));
    return source->bytes;
}

/* A copy of exactly that size, so that a sanitizer sees a read past its end. */
static char *copy_of(struct pk_span bytes, size_t size) {
    char *copy = pk_allocate(size, 1);
    require(copy, "memory");
    return memcpy(copy, bytes.data, size);
}

UNIT_TEST(a_cut_file_is_truncated_or_complete) {
    static const struct {
        const char *name;
        size_t complete; /* how many of its cuts are, or pass for a file of the kernel's */
    } files[] = {{"gcc12.gcda"},          {"clang14.gcda", 9},         {"clang22.gcda", 9},
                 {"loop-edges.llvmprof"}, {"loop-blocks.llvmprof", 1}, {"map22-v5-full.o"}};
    for (size_t i = 0; i < PK_COUNT_OF(files); i++) {
        if (!PK_HAVE_ELF && pk_span_ends_with(pk_span_of(files[i].name), ".o"))
            continue;
        struct pk_source source = {0};
        struct pk_span bytes = open_corpus(&source, files[i].name);
        size_t complete = 0;
        for (size_t size = 1; size < bytes.size; size++) {
            pk_profile *profile;
            char *cut = copy_of(bytes, size);
            pk_error *error = pk_read_memory(cut, size, NULL, &profile);
            if (error && pk_error_code_of(error) != PK_ERROR_NEEDS_INPUT) {
                assert_error(error, PK_ERROR_TRUNCATED, "expected");
            } else {
                complete++;
                pk_error_free(error);
            }
            pk_profile_free(profile);
            free(cut);
        }
        assert_int_equal(complete, files[i].complete);
        pk_source_release(&source);
    }
}

static pk_error *parse_as(const char *name, struct pk_span bytes, struct pk_span gcda,
                          pk_profile **profile) {
    if (strstr(name, ".cfg.txt")) {
        struct pk_graphs dump = {0};
        pk_error *error = pk_graph_dump_parse(&dump, bytes);
        pk_graphs_release(&dump);
        return error;
    }
    if (!strstr(name, ".gcno") && strcmp(name, "loop.ll") != 0)
        return pk_read_memory(bytes.data, bytes.size, NULL, profile);
    if (!strstr(name, ".gcno")) {
        assert_ok(pk_profile_new(0, profile));
        return pk_module_parse(bytes, *profile);
    }
    assert_ok(pk_read_memory(gcda.data, gcda.size, NULL, profile));
    PK_TRY(pk_gcno_apply_bytes(bytes, NULL, *profile, (*profile)->gcov.units.items));
    return pk_gcov_become_blocks(*profile, &(struct pk_read_options){0});
}

static void check_rules_and_round_trip(const pk_profile *profile) {
    pk_profile *rebuilt, *again;
    assert_ok(pk_profile_new(PK_BLOCKS, &rebuilt));
    for (size_t i = 0; i < pk_blocks_function_count(profile); i++)
        assert_ok(pk_blocks_add(rebuilt, "f", 1, pk_blocks_function(profile, i, NULL)));
    pk_profile_free(rebuilt);
    const char *format = pk_profile_format(profile);
    if (!format || (strcmp(format, "csv") != 0 && strcmp(format, "llvmprof") != 0))
        return;
    void *data;
    size_t size;
    bool equal;
    assert_ok(pk_write_memory(
        profile,
        &(struct pk_write_options){.size = sizeof(struct pk_write_options), .format = format},
        &data, &size));
    assert_ok(pk_read_memory(
        data, size,
        &(struct pk_read_options){.size = sizeof(struct pk_read_options), .format = format},
        &again));
    assert_ok(pk_profile_equal(profile, again, &equal));
    assert_true(equal);
    pk_profile_free(again);
    free(data);
}

UNIT_TEST(a_damaged_file_is_refused_or_keeps_the_rules) {
    static const char *const names[] = {"demo17.csv",      "loop-optimal.llvmprof",
                                        "map22-v5-full.o", "gcc12.gcno",
                                        "loop.ll",         "demo22.cfg.txt"};
    static const char telling[] = "0019,,;\"\n .e-'=\0\xff";
    struct pk_source counters = {0};
    struct pk_span gcda = open_corpus(&counters, "gcc12.gcda");
    for (uint64_t i = 0, seed = 3; i < PK_COUNT_OF(names); i++) {
        if (!PK_HAVE_ELF && pk_span_ends_with(pk_span_of(names[i]), ".o"))
            continue;
        struct pk_source source = {0};
        struct pk_span bytes = open_corpus(&source, names[i]);
        size_t refused = 0, rounds = 3000;
        for (size_t round = 0; round < rounds; round++) {
            char *damaged = copy_of(bytes, bytes.size);
            for (size_t hit = 0; hit <= round % 3; hit++)
                damaged[next_random(&seed) % bytes.size] =
                    (char)(round % 2 ? telling[next_random(&seed) % sizeof telling]
                                     : (char)next_random(&seed));
            pk_profile *profile = NULL;
            pk_error *error =
                parse_as(names[i], (struct pk_span){damaged, bytes.size}, gcda, &profile);
            refused += error != NULL;
            if (!error && profile)
                check_rules_and_round_trip(profile);
            pk_error_free(error);
            pk_profile_free(profile);
            free(damaged);
        }
        assert_in_range(refused, 1, rounds - 1);
        pk_source_release(&source);
    }
    pk_source_release(&counters);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_solver_recovers_a_hidden_spanning_tree),
        cmocka_unit_test(sums_above_64_bits_saturate_and_still_cancel),
        cmocka_unit_test(what_does_not_follow_stays_unknown),
        cmocka_unit_test(measured_edges_can_be_out_of_balance),
        cmocka_unit_test(frequencies_are_read_and_written_as_libc_does),
        cmocka_unit_test(the_builder_checks_what_it_copies),
        cmocka_unit_test(a_cut_file_is_truncated_or_complete),
        cmocka_unit_test(a_damaged_file_is_refused_or_keeps_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
