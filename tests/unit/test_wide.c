#include "tests/unit/unit.h"

#include "support/wide.h"

UNIT_TEST(products_and_quotients_are_exact) {
    struct pk_wide square = pk_wide_product(UINT64_MAX, UINT64_MAX);
    assert_true(square.high == UINT64_MAX - 1 && square.low == 1);
    assert_true(pk_wide_quotient(square, UINT64_MAX - 1) == UINT64_MAX);
    uint64_t seed = 1;
    for (unsigned i = 0; i < 10000; i++) {
        uint64_t a = next_random(&seed) >> i % 64, b = next_random(&seed) >> i % 61 | 1;
        struct pk_wide product = pk_wide_product(a, b), rest = {next_random(&seed) % b};
        assert_true(pk_wide_quotient(pk_wide_add(product, rest), b) == a);
        assert_true(!a ||
                    pk_wide_quotient(pk_wide_subtract(product, (struct pk_wide){1}), b) == a - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(products_and_quotients_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
