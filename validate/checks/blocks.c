/* Whether a block profile agrees with itself, in its flow and in its scale. */
#include "formats/format.h"
#include "model/blocks/flow.h"
#include "validate/checks/checks.h"

#include <math.h>

/* If nearly all of this many functions have an entry row of 1, the values are relative. */
enum { FEWEST_FOR_A_VOTE = 10, RELATIVE_MAJORITY_PERCENT = 90 };

struct pk_finding_details pk_block_finding(const struct pk_subject *subject, enum pk_rule_id rule,
                                           const struct pk_block_record *record) {
    return (struct pk_finding_details){rule, pk_subject_name(subject, record->name),
                                       pk_block_function_weight(&record->data)};
}

static const char *end_of(const struct pk_subject *subject,
                          const struct pk_block_function *function, uint32_t position) {
    return position == PK_OUTSIDE
               ? "the caller"
               : pk_validation_text(subject->validation, "block %" PRIu32, function->ids[position]);
}

void pk_check_negative_edges(const struct pk_subject *subject,
                             const struct pk_block_function *function,
                             struct pk_finding_details details) {
    const struct pk_edge *edge = pk_flow_first_negative(function);
    details.rule = PK_RULE_FLOW_NEGATIVE_EDGE;
    if (edge)
        pk_add_finding(subject, details, "the edge from %s to %s solves to -%" PRIu64,
                       end_of(subject, function, edge->from), end_of(subject, function, edge->to),
                       edge->deficit);
}

static void keep_first(const struct pk_flow_imbalance *imbalance, void *arg) {
    struct pk_flow_imbalance *first = arg;
    if (first->inflow == first->outflow)
        *first = *imbalance;
}

pk_error *pk_check_flow(const struct pk_subject *subject) {
    const struct pk_blocks *blocks = &subject->profile->blocks;
    for (size_t id = 0; id < blocks->records.count; id++) {
        const struct pk_block_function *function = &blocks->records.items[id].data;
        if (!function->edge_count)
            continue;
        struct pk_finding_details details =
            pk_block_finding(subject, PK_RULE_FLOW_IMBALANCE, &blocks->records.items[id]);
        pk_check_negative_edges(subject, function, details);
        struct pk_flow_imbalance first = {0};
        if (function->id_space != PK_IDS_MACHINE && pk_flow_has_exit(function))
            PK_TRY(pk_flow_each_imbalance(function, keep_first, &first));
        if (first.inflow != first.outflow)
            pk_add_finding(subject, details,
                           "%" PRIu64 " flow into block %" PRIu32 ", and %" PRIu64 " out",
                           first.inflow, function->ids[first.block], first.outflow);
    }
    return NULL;
}

static double entry_row(const struct pk_block_function *function) {
    return function->frequencies ? function->frequencies[0]
           : function->counts    ? (double)function->counts[0]
                                 : 1;
}

bool pk_frequency_is_near(double value, double expected) {
    return fabs(value - expected) <= PK_FREQUENCY_TOLERANCE * PK_MAX(expected, 1);
}

pk_error *pk_check_scale(const struct pk_subject *subject) {
    const struct pk_blocks *blocks = &subject->profile->blocks;
    if (!pk_format_is(subject->profile->meta.row, PK_FORMAT_ONE_SCALE))
        return NULL;
    size_t ones = 0, count = blocks->records.count;
    for (size_t id = 0; id < count; id++)
        ones += pk_frequency_is_near(entry_row(&blocks->records.items[id].data), 1);
    bool seems_relative = blocks->scale_guessed && count >= FEWEST_FOR_A_VOTE &&
                          pk_percent(ones, count) >= (double)RELATIVE_MAJORITY_PERCENT;
    for (size_t id = 0; id < count; id++) {
        const struct pk_block_record *record = &blocks->records.items[id];
        double entry = entry_row(&record->data);
        if (pk_frequency_is_near(entry, 1) || record->data.scale == PK_SCALE_UNSCALED)
            continue;
        struct pk_finding_details details =
            pk_block_finding(subject, PK_RULE_ENTRY_COUNT_WRONG_SCALE, record);
        if (record->data.scale == PK_SCALE_RELATIVE) {
            pk_add_finding(subject, details, "its entry row is %g, and a relative one is 1", entry);
        } else if (!pk_frequency_is_near(entry, round(entry))) {
            pk_add_finding(subject, details, "its entry row is %g, which is neither 1 nor a count",
                           entry);
        } else if (seems_relative) {
            details.severity = PK_WARNING;
            pk_add_finding(subject, details,
                           "its entry row is %g, and in %zu of %zu functions it is 1", entry, ones,
                           count);
        }
    }
    return NULL;
}
