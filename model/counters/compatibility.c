/* Whether instrumentation profiles belong together. */
#include "model/counters/edge_order.h"

static const struct {
    unsigned flag;
    const char *with, *without;
    enum pk_fault fault;
} layouts[] = {
    {PK_IR_LEVEL, "IR-level (-fprofile-generate)", "front-end (-fprofile-instr-generate)",
     PK_FAULT_MIXED_IR_AND_FRONT_END},
    {PK_FUNCTION_ENTRY_ONLY, "function-entry coverage", "per-block", PK_FAULT_MIXED_ENTRY_COVERAGE},
    {PK_BYTE_COVERAGE, "single-byte coverage", "counting", PK_FAULT_MIXED_COUNTER_LAYOUT},
    {PK_ENTRY_FIRST, "entry-first", "not entry-first", PK_FAULT_MIXED_COUNTER_LAYOUT},
    {PK_LOOP_ENTRIES, "loop-entry", "not loop-entry", PK_FAULT_MIXED_COUNTER_LAYOUT},
};

pk_error *pk_counters_check_flags(unsigned flags, unsigned other, const char *other_origin) {
    for (size_t i = 0; i < PK_COUNT_OF(layouts); i++) {
        if (!((flags ^ other) & layouts[i].flag))
            continue;
        bool has = flags & layouts[i].flag;
        return pk_error_with_fault(
            pk_error_new(PK_ERROR_INCOMPATIBLE, "its counters are %s, but those in %s are %s",
                         has ? layouts[i].with : layouts[i].without, other_origin,
                         has ? layouts[i].without : layouts[i].with),
            layouts[i].fault);
    }
    return NULL;
}

/* The generations of LLVM 12 and 22 can be reconciled, so they are judged when writing. */
static bool generations_clash(const struct pk_producer *a, const struct pk_producer *b) {
    return a->newest_hashes && a->newest_hashes < PK_MIN(b->oldest_hashes, PK_HASHES_LLVM_12);
}

static pk_error *check_edge_order(enum pk_edge_order order, const pk_profile *into,
                                  const char *other) {
    const struct pk_producer *known = &into->counters.producer;
    /* Function-entry coverage has one counter for each function, in every release. */
    if (!order || !known->edge_order || order == known->edge_order ||
        (into->counters.flags & PK_FUNCTION_ENTRY_ONLY))
        return NULL;
    pk_error *error = pk_error_new(PK_ERROR_INCOMPATIBLE,
                                   "its IR counters come from %s, but those in %s from %s, and "
                                   "these releases count different edges under the same hashes",
                                   pk_edge_order_releases(order), other,
                                   pk_edge_order_releases(known->edge_order));
    pk_error_suggest(error, PK_REMEDY_REBASE,
                     "remove the profiles of the compiler that you no longer use, or carry "
                     "them to the new build");
    return pk_error_with_fault(error, PK_FAULT_MIXED_COUNTER_LAYOUT);
}

pk_error *pk_counters_check_input(const pk_profile *into, unsigned flags,
                                  const struct pk_producer *producer,
                                  const struct pk_merge_step *step) {
    const struct pk_counters *counters = &into->counters;
    if (!counters->records.count)
        return NULL;
    const char *other = counters->records.items[0].origin;
    other = other ? other : pk_profile_origin(into);
    PK_TRY(pk_counters_check_flags(flags, counters->flags, other));
    if (flags & PK_IR_LEVEL)
        return check_edge_order(producer->edge_order, into, other);
    if (!generations_clash(producer, &counters->producer) &&
        !generations_clash(&counters->producer, producer))
        return NULL;
    pk_error *loss = pk_error_new(PK_ERROR_LOSSY,
                                  "its front-end hashes are of another generation than those in "
                                  "%s, so clang would use only one of the two",
                                  other);
    pk_error_advise(loss, "for llvm-cov that does not matter, so merge them anyway");
    return pk_accept_loss(pk_error_with_fault(loss, PK_FAULT_MIXED_HASH_GENERATIONS), step->lossy,
                          step->listener);
}

void pk_counters_note_input(struct pk_counters *counters, unsigned flags,
                            const struct pk_producer *producer, bool has_records) {
    /* A library that links the runtime and holds no instrumented code says nothing reliable. */
    if (!has_records && counters->records.count)
        return;
    if (has_records && !counters->records.count) {
        counters->flags &= PK_TEMPORAL;
        counters->producer = (struct pk_producer){0};
    }
    struct pk_producer *known = &counters->producer;
    counters->flags |= flags;
    known->raw_version = PK_MAX(known->raw_version, producer->raw_version);
    known->indexed_version = PK_MAX(known->indexed_version, producer->indexed_version);
    known->edge_order |= producer->edge_order;
    known->oldest_hashes = PK_MAX(known->oldest_hashes, producer->oldest_hashes);
    if (producer->newest_hashes &&
        (!known->newest_hashes || producer->newest_hashes < known->newest_hashes))
        known->newest_hashes = producer->newest_hashes;
}

pk_error *pk_counters_check_merge(const pk_profile *into, const pk_profile *from,
                                  const struct pk_merge_step *step) {
    const struct pk_counters *counters = &from->counters;
    if (!counters->records.count)
        return NULL;
    struct pk_producer producer = counters->producer;
    producer.edge_order = pk_counters_edge_order(from);
    return pk_counters_check_input(into, counters->flags, &producer, step);
}
