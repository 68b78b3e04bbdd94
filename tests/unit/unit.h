/* What every cmocka program needs. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "support/error.h"

#define UNIT_TEST(name) static void name(__attribute__((unused)) void **state)

/* cmocka does not declare that a failure never returns; abort() tells static analysis. */
static inline void require(bool condition, const char *what) {
    if (!condition) {
        fail_msg("%s", what);
        abort();
    }
}

static inline void assert_ok(pk_error *error) {
    require(!error, error ? pk_error_message(error) : "");
}

/* Frees the error. */
static inline void assert_error(pk_error *error, enum pk_error_code code, const char *text) {
    require(error != NULL, "expected an error");
    require(pk_error_code_of(error) == code && strstr(pk_error_message(error), text),
            pk_error_message(error));
    pk_error_free(error);
}

/* SplitMix64: the same sequence on every platform. */
static inline uint64_t next_random(uint64_t *seed) {
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

#endif
