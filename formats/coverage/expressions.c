#include "formats/coverage/expressions.h"

/* An expression does not say whether it adds or subtracts. The operand that refers to it does. */
struct pk_expression {
    uint64_t operands[2];
    int64_t values[2];
    enum { UNVISITED, ON_STACK, EVALUATED } state;
};

pk_error *pk_expressions_take(struct pk_expressions *expressions, struct pk_cursor *in,
                              struct pk_counter_values counters) {
    size_t count = pk_cursor_admit(in, pk_take_uleb(in), 2);
    expressions->counters = counters;
    expressions->lacks_counters = false;
    expressions->table.count = 0;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&expressions->table, count));
    for (; expressions->table.count < count; expressions->table.count++) {
        uint64_t left = pk_take_uleb(in), right = pk_take_uleb(in);
        expressions->table.items[expressions->table.count] = (struct pk_expression){{left, right}};
    }
    return pk_cursor_check(in, "the counter expressions");
}

static bool is_expression(uint64_t operand) {
    return pk_operand_tag(operand) >= PK_OPERAND_DIFFERENCE;
}

static int64_t counter_value(struct pk_expressions *expressions, uint64_t index) {
    const struct pk_counter_values *counters = &expressions->counters;
    if (!counters->values)
        return 0;
    expressions->lacks_counters |= index >= counters->count;
    return index < counters->count ? (int64_t)PK_MIN(counters->values[index], INT64_MAX) : 0;
}

/* If the operand is an expression, that has been evaluated. */
static int64_t known_value(struct pk_expressions *expressions, uint64_t operand) {
    enum pk_operand_tag tag = pk_operand_tag(operand);
    if (!is_expression(operand))
        return tag == PK_OPERAND_COUNTER ? counter_value(expressions, operand >> 2) : 0;
    const int64_t *values = expressions->table.items[operand >> 2].values;
    int64_t value;
    bool overflows = tag == PK_OPERAND_SUM ? __builtin_add_overflow(values[0], values[1], &value)
                                           : __builtin_sub_overflow(values[0], values[1], &value);
    if (overflows)
        return values[0] < 0 ? INT64_MIN : INT64_MAX;
    return value;
}

/* Puts the operand on the stack if it is an expression that has no value yet. */
static pk_error *schedule(struct pk_expressions *expressions, uint64_t operand) {
    if (!is_expression(operand))
        return NULL;
    if (operand >> 2 >= expressions->table.count)
        return pk_error_new(PK_ERROR_MALFORMED, "a count refers to an expression past the last");
    struct pk_expression *expression = &expressions->table.items[operand >> 2];
    if (expression->state == EVALUATED)
        return NULL;
    if (expression->state == ON_STACK)
        return pk_error_new(PK_ERROR_MALFORMED, "a counter expression refers to itself");
    if (expressions->stack.count == PK_MAX_EXPRESSION_DEPTH)
        return pk_error_new(PK_ERROR_LIMIT, "counter expressions nest more than %d deep",
                            PK_MAX_EXPRESSION_DEPTH);
    expression->state = ON_STACK;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&expressions->stack, (uint32_t)(operand >> 2)));
    return NULL;
}

pk_error *pk_operand_value(struct pk_expressions *expressions, uint64_t operand, int64_t *value) {
    expressions->stack.count = 0;
    PK_TRY(schedule(expressions, operand));
    for (size_t depth; (depth = expressions->stack.count);) {
        struct pk_expression *top = &expressions->table.items[expressions->stack.items[depth - 1]];
        for (size_t side = 0; side < 2 && expressions->stack.count == depth; side++)
            PK_TRY(schedule(expressions, top->operands[side]));
        if (expressions->stack.count > depth)
            continue;
        for (size_t side = 0; side < 2; side++)
            top->values[side] = known_value(expressions, top->operands[side]);
        top->state = EVALUATED;
        expressions->stack.count--;
    }
    *value = known_value(expressions, operand);
    return NULL;
}

void pk_expressions_release(struct pk_expressions *expressions) {
    PK_ARRAY_FREE(&expressions->table);
    PK_ARRAY_FREE(&expressions->stack);
}
