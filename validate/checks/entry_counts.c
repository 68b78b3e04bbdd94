/* Entry counts against whatever else is known of a function. Counter 0 is the entry count only in
 * clang's front-end profiles and in entry-first ones; for the others a graph has to be solved. */
#include "formats/graph/read.h"
#include "model/counters/hash_evidence.h"
#include "validate/checks/checks.h"

/* For each name: the entries of its records, PK_UNKNOWN if one is unknown or there is none. */
struct entries {
    const struct pk_subject *subject;
    uint64_t *counts;
    bool *has_record;
};

static void note_entry(struct entries *entries, const struct pk_record *record, uint64_t count) {
    const struct pk_subject *subject = entries->subject;
    uint64_t weight = count ? 0 : pk_record_weight(&record->data);
    if (weight)
        pk_add_finding(subject, pk_record_finding(subject, PK_RULE_ENTRY_COUNT_ZERO, record),
                       "it was never entered, yet its counts add up to %" PRIu64, weight);
    if (pk_record_is_cs(subject->profile->counters.flags, &record->data))
        return;
    uint64_t *sum = &entries->counts[record->name];
    *sum = entries->has_record[record->name] ? pk_saturating_add(*sum, count) : count;
    entries->has_record[record->name] = true;
}

static pk_error *solve(struct entries *entries, const struct pk_graphs *dump,
                       const struct pk_record *record, uint64_t *count) {
    const struct pk_subject *subject = entries->subject;
    struct pk_span name = pk_name_text(&subject->profile->names, record->name);
    struct pk_finding_details details =
        pk_record_finding(subject, PK_RULE_FLOW_GRAPH_MISSING, record);
    const struct pk_graph *graph = name.data ? pk_graphs_find(dump, name, record->data.hash) : NULL;
    if (!graph || graph->counter_count > record->data.counter_count) {
        pk_add_finding(subject, details, "%s",
                       graph ? "its graph has more counters than its record"
                             : "no graph has its name and hash");
        return NULL;
    }
    struct pk_arena arena = {0};
    struct pk_block_function function;
    pk_error *error = pk_graph_solve(graph, &record->data, &arena, &function);
    if (!error) {
        pk_check_negative_edges(subject, &function, details);
        *count = function.entry_count;
    }
    pk_arena_release(&arena);
    return pk_error_in_function(error, name);
}

/* `dump` may be NULL. */
static pk_error *find_entries(struct entries *entries, const struct pk_graphs *dump) {
    const struct pk_counters *counters = &entries->subject->profile->counters;
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        bool has_counts = record->data.counter_count && !pk_record_is_pseudo(&record->data);
        uint64_t count = PK_UNKNOWN;
        if (has_counts && dump && pk_record_never_ran(&record->data))
            count = 0;
        else if (has_counts && dump)
            PK_TRY(solve(entries, dump, record, &count));
        if (has_counts && pk_first_counter_is_entry(counters->flags))
            count = record->data.counts[0];
        note_entry(entries, record, count);
    }
    return NULL;
}

static pk_error *check_calls(const struct entries *entries) {
    const struct pk_subject *subject = entries->subject;
    const pk_profile *profile = subject->profile;
    uint64_t *calls = pk_scratch_by_name(subject, sizeof *calls);
    PK_TRY_ALLOC(calls);
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record_data *data = &profile->counters.records.items[id].data;
        size_t sites = pk_record_is_cs(profile->counters.flags, data)
                           ? 0
                           : data->site_counts[PK_INDIRECT_CALL];
        for (const struct pk_site *site = data->sites; sites; site++, sites--)
            for (size_t i = 0; i < site->count; i++) {
                pk_name_id callee = pk_names_find_guid(&profile->names, site->values[i].value);
                if (callee != PK_NONE)
                    calls[callee] = pk_saturating_add(calls[callee], site->values[i].count);
            }
    }
    double allowed = 1 + pk_threshold(subject, PK_CALLS_EXCESS_PERCENT) / 100;
    for (pk_name_id id = 0; id < profile->names.entries.count; id++)
        if (calls[id] > entries->counts[id] &&
            (double)calls[id] > allowed * (double)entries->counts[id])
            pk_add_finding(subject, pk_name_finding(subject, PK_RULE_ENTRY_COUNT_BELOW_CALLS, id),
                           "its entry count is %" PRIu64 ", and value sites record %" PRIu64
                           " calls",
                           entries->counts[id], calls[id]);
    return NULL;
}

pk_error *pk_check_entry_counts(const struct pk_subject *subject) {
    const pk_profile *profile = subject->profile;
    struct pk_strings graphs = subject->validation->options.graphs;
    if (graphs.count)
        PK_TRY(pk_graph_check_profile(profile));
    /* rustc places its coverage counters as it likes. */
    if (!profile->counters.records.count ||
        (!graphs.count && (!pk_first_counter_is_entry(profile->counters.flags) ||
                           pk_hash_evidence_of(profile).from_rust)))
        return NULL;
    struct entries entries = {subject, pk_scratch_by_name(subject, sizeof(uint64_t)),
                              pk_scratch_by_name(subject, sizeof(bool))};
    PK_TRY_ALLOC(entries.counts && entries.has_record);
    memset(entries.counts, 0xff, profile->names.entries.count * sizeof(uint64_t));
    struct pk_graphs dump = {0};
    pk_error *error = graphs.count ? pk_graphs_read_for(&dump, graphs, profile) : NULL;
    if (!error)
        error = find_entries(&entries, graphs.count ? &dump : NULL);
    pk_graphs_release(&dump);
    if (error || (profile->counters.flags & PK_BYTE_COVERAGE))
        return error;
    PK_TRY(check_calls(&entries));
    return pk_check_maps_within(subject, entries.counts);
}
