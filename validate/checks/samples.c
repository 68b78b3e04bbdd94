/* Sampled counts are estimates. Only what no healthy profile does is a warning; the relations
 * between heads, calls and contexts are statistics. */
#include "validate/checks/checks.h"

enum { REPORTED_TOTAL = 1, REPORTED_SATURATED = 2, REPORTED_MISSING = 4, REPORTED_CONFLICT = 8 };

struct function {
    uint64_t checksum, calls;
    uint8_t reported; /* a function may have thousands of copies, and is reported once */
};

struct sample_check {
    const struct pk_subject *subject;
    struct function *functions; /* by name */
    double least_share;
};

static bool is_first_report(const struct sample_check *check, const struct pk_sample_node *node,
                            uint8_t fact, enum pk_rule_id rule,
                            struct pk_finding_details *details) {
    uint8_t *reported = &check->functions[node->name].reported;
    bool known = *reported & fact;
    *reported |= fact;
    *details = pk_name_finding(check->subject, rule, node->name);
    details->severity = PK_WARNING;
    return !known;
}

static void check_counts(const struct sample_check *check, const struct pk_sample_node *node) {
    uint64_t body = 0, largest = 0, inlined = 0;
    PK_EACH_SAMPLE_CELL (cell, node) {
        if (cell->kind == PK_CELL_BODY) {
            body = pk_saturating_add(body, cell->count);
            largest = PK_MAX(largest, cell->count);
        } else if (cell->kind == PK_CELL_TARGET) {
            uint64_t *calls = &check->functions[cell->name].calls;
            *calls = pk_saturating_add(*calls, cell->count);
        }
    }
    PK_EACH_INLINEE (inlinee, node)
        inlined = pk_saturating_add(inlined, inlinee->total);
    uint64_t parts = pk_saturating_add(body, inlined);
    struct pk_finding_details details;
    if ((node->total < PK_MAX(largest, inlined) ||
         (node->total < parts && (double)node->total < check->least_share * (double)parts)) &&
        is_first_report(check, node, REPORTED_TOTAL, PK_RULE_FLOW_TOTAL_BELOW_PARTS, &details))
        pk_add_finding(check->subject, details,
                       "its total is %" PRIu64 ", but its lines add up to %" PRIu64
                       " and its inlinees to %" PRIu64,
                       node->total, body, inlined);
    if (PK_MAX(largest, node->total) == UINT64_MAX &&
        is_first_report(check, node, REPORTED_SATURATED, PK_RULE_COUNTER_SATURATED, &details))
        pk_add_finding(check->subject, details, "a count is 2^64-1");
}

static void check_checksum(const struct sample_check *check, const struct pk_sample_node *node) {
    uint64_t *known = &check->functions[node->name].checksum;
    struct pk_finding_details details;
    if (!node->checksum && !node->depth && node->total &&
        is_first_report(check, node, REPORTED_MISSING, PK_RULE_CHECKSUM_MISSING, &details))
        pk_add_finding(check->subject, details, "it has no checksum, unlike other functions");
    if (node->checksum && *known && *known != node->checksum &&
        is_first_report(check, node, REPORTED_CONFLICT, PK_RULE_CHECKSUM_CONFLICT, &details))
        pk_add_finding(check->subject, details, "it has the checksums %" PRIu64 " and %" PRIu64,
                       *known, node->checksum);
    *known = *known ? *known : node->checksum;
}

static void count_heads(const struct sample_check *check) {
    const struct pk_samples *samples = &check->subject->profile->samples;
    size_t called = 0, below = 0;
    for (size_t id = 0; id < samples->records.count; id++) {
        const struct pk_sample_record *record = &samples->records.items[id];
        uint64_t calls = check->functions[record->nodes->name].calls;
        called += calls > 0;
        below += record->head < calls;
    }
    if (below)
        pk_add_finding(check->subject, PK_FINDING(ENTRY_COUNT_HEAD_BELOW_CALLS, .name = NULL),
                       "in %zu of %zu called functions the head count is below the calls", below,
                       called);
}

static uint64_t calls_from(const struct pk_sample_node *caller,
                           const struct pk_sample_context *context) {
    const struct pk_sample_cell *body = pk_sample_cells_at(caller, context->place);
    size_t targets = body && body->kind == PK_CELL_BODY ? pk_sample_target_count(caller, body) : 0;
    for (size_t i = 1; i <= targets; i++)
        if (body[i].name == context->name)
            return body[i].count;
    return 0;
}

static void count_contexts(const struct pk_subject *subject) {
    const struct pk_samples *samples = &subject->profile->samples;
    size_t compared = 0, apart = 0;
    for (size_t id = 0; id < samples->records.count; id++) {
        const struct pk_sample_record *record = &samples->records.items[id];
        const struct pk_sample_context *context = &samples->contexts.items[record->context];
        uint32_t caller =
            context->caller == PK_NONE ? PK_NONE : samples->contexts.items[context->caller].record;
        uint64_t calls =
            caller == PK_NONE ? 0 : calls_from(samples->records.items[caller].nodes, context);
        uint64_t entries = pk_sample_entry_estimate(samples, record);
        compared += calls > 0;
        apart += calls && (entries / 2 > calls || calls / 2 > entries);
    }
    if (apart)
        pk_add_finding(subject, PK_FINDING(ENTRY_COUNT_CONTEXT_DIFFERS, .name = NULL),
                       "in %zu of %zu contexts the entry count is far from the caller's calls",
                       apart, compared);
}

pk_error *pk_check_samples(const struct pk_subject *subject) {
    const struct pk_samples *samples = &subject->profile->samples;
    struct sample_check check = {subject, pk_scratch_by_name(subject, sizeof(struct function)),
                                 pk_threshold(subject, PK_TOTAL_PARTS_PERCENT) / 100};
    PK_TRY_ALLOC(check.functions);
    for (size_t id = 0; id < samples->records.count; id++)
        PK_EACH_SAMPLE_NODE (node, samples->records.items[id].nodes) {
            check_counts(&check, node);
            if (samples->flags & PK_SAMPLE_PROBES)
                check_checksum(&check, node);
        }
    if (samples->flags & PK_SAMPLE_CONTEXTS)
        count_contexts(subject);
    else
        count_heads(&check);
    return NULL;
}
