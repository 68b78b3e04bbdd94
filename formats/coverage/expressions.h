/* A count in a coverage mapping is an operand: zero, a counter, or the sum or difference of two
 * further operands. The low two bits of an operand say which, and the rest is an index. */
#ifndef PK_FORMATS_COVERAGE_EXPRESSIONS_H
#define PK_FORMATS_COVERAGE_EXPRESSIONS_H

#include "support/array.h"
#include "support/io/cursor.h"

enum { PK_MAX_EXPRESSION_DEPTH = 1 << 20 };

enum pk_operand_tag { PK_OPERAND_ZERO, PK_OPERAND_COUNTER, PK_OPERAND_DIFFERENCE, PK_OPERAND_SUM };

static inline enum pk_operand_tag pk_operand_tag(uint64_t operand) {
    return (enum pk_operand_tag)(operand & 3);
}

/* Without `values`, every counter is zero. */
struct pk_counter_values {
    const uint64_t *values;
    uint32_t count;
};

/* It starts zeroed, and serves one function after another. */
struct pk_expressions {
    PK_ARRAY(struct pk_expression) table;
    PK_ARRAY(uint32_t) stack;
    struct pk_counter_values counters;
    bool lacks_counters; /* an operand named a counter past the last, and was taken as zero */
};

/* Reads the table of a function, whose operands will be evaluated with `counters`. */
pk_error *pk_expressions_take(struct pk_expressions *expressions, struct pk_cursor *in,
                              struct pk_counter_values counters);
/* Each expression is worked out once, however many operands refer to it. Values saturate. */
pk_error *pk_operand_value(struct pk_expressions *expressions, uint64_t operand, int64_t *value);
void pk_expressions_release(struct pk_expressions *expressions);

#endif
