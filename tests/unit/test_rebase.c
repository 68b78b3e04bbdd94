#include "tests/unit/unit.h"

#include "convert/rebase/function/circulation.h"

#include <profkit/profkit.h>

enum { VERTICES = 4, ARCS = 7, MOST = 6 };

static int64_t cost_of(const struct pk_flow_arc *arcs, size_t count) {
    int64_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t change = arcs[i].flow - arcs[i].guess;
        cost += change > 0 ? change * arcs[i].raise_cost : -change * arcs[i].lower_cost;
    }
    return cost;
}

static bool is_conserved(const struct pk_flow_arc *arcs, size_t count, size_t vertex_count) {
    int64_t *excess = calloc(vertex_count, sizeof *excess);
    require(excess != NULL, "out of memory");
    bool holds = true;
    for (size_t i = 0; i < count; i++) {
        excess[arcs[i].from] -= arcs[i].flow;
        excess[arcs[i].to] += arcs[i].flow;
        holds &= arcs[i].flow >= 0;
    }
    for (size_t i = 0; i < vertex_count; i++)
        holds &= excess[i] == 0;
    free(excess);
    return holds;
}

/* The first arcs make a ring, so that every vertex reaches every other. */
static void make_network(struct pk_flow_arc *arcs, size_t count, uint32_t vertex_count,
                         uint64_t most, uint64_t *seed) {
    for (uint32_t i = 0; i < count; i++) {
        arcs[i].from = i < vertex_count ? i : (uint32_t)(next_random(seed) % vertex_count);
        arcs[i].to = (uint32_t)((i < vertex_count ? i + 1 : next_random(seed)) % vertex_count);
        arcs[i].raise_cost = (uint32_t)(next_random(seed) % 9);
        arcs[i].lower_cost = (uint32_t)(next_random(seed) % 9);
        arcs[i].guess = (int64_t)(next_random(seed) % most);
    }
}

/* A flow is the cheapest if no cycle of changes by one makes it cheaper. */
UNIT_TEST(a_circulation_is_conserved_and_the_cheapest) {
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        struct pk_flow_arc arcs[ARCS], changed[ARCS];
        struct pk_arena arena = {0};
        make_network(arcs, ARCS, VERTICES, MOST, &seed);
        assert_ok(pk_circulate(arcs, ARCS, VERTICES, 0, &arena));
        pk_arena_release(&arena);
        assert_true(is_conserved(arcs, ARCS, VERTICES));
        for (unsigned choice = 0; choice < 3 * 3 * 3 * 3 * 3 * 3 * 3; choice++) {
            memcpy(changed, arcs, sizeof arcs);
            for (unsigned i = 0, rest = choice; i < ARCS; i++, rest /= 3)
                changed[i].flow += (int64_t)(rest % 3) - 1;
            assert_true(cost_of(changed, ARCS) >= cost_of(arcs, ARCS) ||
                        !is_conserved(changed, ARCS, VERTICES));
        }
    }
}

/* Each case of a loop around a switch has its own cheapest answer: the dearer guess stays. */
UNIT_TEST(a_large_switch_is_balanced_at_the_least_cost) {
    enum { CASES = 5000 };
    static struct pk_flow_arc arcs[2 * CASES + 1] = {{1, 0}};
    uint64_t seed = 3;
    for (uint32_t i = 0; i < CASES; i++) {
        arcs[2 * i + 1] = (struct pk_flow_arc){0, i + 2, 1, 1, (int64_t)(next_random(&seed) % 99)};
        arcs[2 * i + 2] = (struct pk_flow_arc){i + 2, 1, 5, 5, (int64_t)(next_random(&seed) % 99)};
    }
    struct pk_arena arena = {0};
    assert_ok(pk_circulate(arcs, PK_COUNT_OF(arcs), CASES + 2, 0, &arena));
    pk_arena_release(&arena);
    assert_true(is_conserved(arcs, PK_COUNT_OF(arcs), CASES + 2));
    for (size_t i = 0; i < CASES; i++)
        assert_int_equal(arcs[2 * i + 2].flow, arcs[2 * i + 2].guess);
}

UNIT_TEST(a_circulation_past_the_work_limit_is_still_conserved) {
    enum { MANY_VERTICES = 20000, MANY_ARCS = 60000 };
    struct pk_arena arena = {0};
    struct pk_flow_arc *arcs = pk_arena_allocate(&arena, MANY_ARCS, sizeof *arcs);
    require(arcs != NULL, "out of memory");
    make_network(arcs, MANY_ARCS, MANY_VERTICES, 1000000, &(uint64_t){2});
    assert_ok(pk_circulate(arcs, MANY_ARCS, MANY_VERTICES, 7, &arena));
    assert_true(is_conserved(arcs, MANY_ARCS, MANY_VERTICES));
    pk_arena_release(&arena);
}

UNIT_TEST(the_library_rebases_in_memory) {
    const char *dump = PK_CORPUS "/graph/new.ll";
    pk_graphs *parsed, *onto;
    void *bytes;
    size_t size;
    assert_ok(pk_graphs_read_files((struct pk_strings){&dump, 1}, &parsed));
    assert_ok(pk_graphs_write_memory(parsed, &bytes, &size));
    assert_ok(pk_graphs_read_memory(bytes, size, &onto));
    pk_graphs_free(parsed);
    free(bytes);
    assert_int_equal(pk_graphs_function_count(onto), 6);
    assert_non_null(strstr(pk_graphs_compiler(onto), "clang version 22"));

    pk_profile *old, *fresh;
    pk_rebased *rebased;
    assert_ok(pk_read_file(PK_CORPUS "/graph/old.proftext", NULL, &old));
    assert_ok(pk_read_file(PK_CORPUS "/graph/new.proftext", NULL, &fresh));
    struct pk_rebase_options options = {sizeof options, .onto_graphs = onto};
    assert_error(pk_rebase(old, &options, &rebased), PK_ERROR_USAGE, "each be given once");
    options.from = PK_CORPUS "/graph/v1-old.graph";
    assert_ok(pk_rebase(old, &options, &rebased));
    pk_profile_free(old);
    pk_graphs_free(onto);

    bool equal;
    char *report;
    assert_ok(pk_profile_equal(pk_rebased_profile(rebased), fresh, &equal));
    assert_true(equal);
    assert_int_equal(pk_rebased_totals(rebased)->weights[PK_CARRIED_GUESSED], 100);
    assert_string_equal(pk_rebased_function(rebased, 0)->name, "added");
    assert_null(pk_rebased_function(rebased, 1));
    assert_ok(pk_rebased_write_report_memory(rebased, NULL, &report, NULL));
    assert_non_null(strstr(report, "Worth retraining"));
    free(report);
    pk_rebased_free(rebased);
    pk_profile_free(fresh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_circulation_is_conserved_and_the_cheapest),
        cmocka_unit_test(a_large_switch_is_balanced_at_the_least_cost),
        cmocka_unit_test(a_circulation_past_the_work_limit_is_still_conserved),
        cmocka_unit_test(the_library_rebases_in_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
