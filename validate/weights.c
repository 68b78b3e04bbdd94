/* How much is at stake in each function. */
#include "validate/validation.h"

uint64_t pk_record_weight(const struct pk_record_data *data) {
    uint64_t total = 0;
    for (size_t i = 0; i < data->counter_count; i++)
        total =
            pk_saturating_add(total, data->counts[i] > PK_PLAUSIBLE_COUNT ? 0 : data->counts[i]);
    return total;
}

uint64_t pk_node_weight(const struct pk_sample_node *node) {
    uint64_t total = 0;
    PK_EACH_SAMPLE_CELL (cell, node)
        total = pk_saturating_add(total, cell->kind == PK_CELL_BODY ? cell->count : 0);
    return total;
}

static inline void each_count(const pk_profile *profile, bool with_cs, pk_count_visit *visit,
                              void *arg) {
    const struct pk_counters *counters = &profile->counters;
    for (uint32_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        if (pk_record_is_pseudo(&record->data) ||
            (!with_cs && pk_record_is_cs(counters->flags, &record->data)))
            continue;
        for (size_t i = 0; i < record->data.counter_count; i++)
            visit(id, record->name, record->data.counts[i], arg);
    }
    for (uint32_t id = 0; id < profile->samples.records.count; id++)
        PK_EACH_SAMPLE_NODE (node, profile->samples.records.items[id].nodes)
            PK_EACH_SAMPLE_CELL (cell, node)
                if (cell->kind == PK_CELL_BODY)
                    visit(id, node->name, cell->count, arg);
    for (uint32_t id = 0; id < profile->blocks.records.count; id++) {
        const struct pk_block_record *record = &profile->blocks.records.items[id];
        for (size_t block = 0; block < record->data.block_count; block++) {
            uint64_t count = pk_block_executions(&record->data, block);
            if (count != PK_UNKNOWN)
                visit(id, record->name, count, arg);
        }
    }
}

void pk_each_count(const pk_profile *profile, pk_count_visit *visit, void *arg) {
    each_count(profile, false, visit, arg);
}

static inline void weigh(uint32_t record, pk_name_id name, uint64_t count, void *arg) {
    (void)record;
    struct pk_weight *weight = (struct pk_weight *)arg + name;
    weight->total = pk_saturating_add(weight->total, count > PK_PLAUSIBLE_COUNT ? 0 : count);
    weight->max = PK_MAX(weight->max, count);
}

pk_error *pk_subject_weigh(struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    size_t count = profile->names.entries.count;
    PK_TRY_ALLOC(subject->weights = pk_allocate_zeroed(count, sizeof *subject->weights));
    each_count(profile, true, weigh, subject->weights);
    for (size_t id = 0; id < count; id++)
        subject->total = pk_saturating_add(subject->total, subject->weights[id].total);
    return subject->summary.cutoff_count ? NULL : pk_profile_summary(profile, &subject->summary);
}
