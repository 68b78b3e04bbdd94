#include "convert/rebase/old_records.h"

#include "model/names/pairing.h"

struct finder {
    const pk_profile *profile;
    const struct pk_graphs *from;
    struct pk_old_records *found;
};

static void bind(struct finder *finder, size_t id, const struct pk_graph *graph) {
    const struct pk_record *record = &finder->profile->counters.records.items[id];
    size_t function = (size_t)(graph - finder->from->list.items);
    if (record->data.counter_count != graph->counter_count + graph->select_count ||
        finder->found->of_function[function])
        return;
    finder->found->of_function[function] = &record->data;
    finder->found->names[function] = record->name;
    finder->found->roles[id] = PK_RECORD_DESCRIBED;
}

static bool push(pk_unmatched_list *list, struct pk_name name, uint64_t hash, size_t id) {
    uint64_t key = pk_mix(pk_function_key(name, PK_SAME_ACROSS_BUILDS), hash);
    return PK_ARRAY_PUSH(list, (struct pk_unmatched){{name.text, name.length}, key, (uint32_t)id});
}

/* Static functions have other names if the graphs were made in another directory. */
static pk_error *bind_respelled(struct finder *finder, pk_unmatched_list *records,
                                pk_unmatched_list *functions) {
    const pk_profile *profile = finder->profile;
    const struct pk_graphs *from = finder->from;
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        struct pk_name name = pk_name_of(&profile->names, record->name);
        if (finder->found->roles[id] == PK_RECORD_UNDESCRIBED && name.text)
            PK_TRY_ALLOC(push(records, name, record->data.hash, id));
    }
    for (size_t i = 0; records->count && i < from->list.count; i++)
        if (!finder->found->of_function[i])
            PK_TRY_ALLOC(push(functions, pk_name_of(&from->names, from->list.items[i].name),
                              from->list.items[i].hash, i));
    PK_TRY(pk_pair_unmatched(records, functions));
    for (size_t i = 0; i < records->count; i++)
        if (records->items[i].is_certain)
            bind(finder, records->items[i].id, &from->list.items[records->items[i].partner]);
    return NULL;
}

/* Another hash for an inline function is no contradiction, as long as the graph has its record. */
static pk_error *find_contradictions(struct finder *finder, struct pk_arena *arena) {
    enum { NO_GRAPH, NO_RECORD, HAS_RECORD };
    const pk_profile *profile = finder->profile;
    const struct pk_graphs *from = finder->from;
    uint8_t *states = pk_arena_zeroed(arena, from->names.entries.count, 1);
    PK_TRY_ALLOC(states);
    for (size_t i = 0; i < from->list.count; i++) {
        uint8_t *state = &states[from->list.items[i].name];
        *state = *state == HAS_RECORD || finder->found->of_function[i] ? HAS_RECORD : NO_RECORD;
    }
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        if (finder->found->roles[id] != PK_RECORD_UNDESCRIBED)
            continue;
        struct pk_span text =
            pk_name_text(&profile->names, profile->counters.records.items[id].name);
        pk_name_id name = text.data ? pk_names_find(&from->names, text) : PK_NONE;
        if (name != PK_NONE && states[name] == NO_RECORD)
            finder->found->roles[id] = PK_RECORD_CONTRADICTING;
    }
    return NULL;
}

static pk_error *check_belonging(const struct finder *finder,
                                 const struct pk_rebase_options *options) {
    const pk_profile *profile = finder->profile;
    double weights[PK_RECORD_CONTEXT_SENSITIVE + 1] = {0};
    size_t counts[PK_RECORD_CONTEXT_SENSITIVE + 1] = {0};
    struct pk_span example = {0};
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        uint8_t role = finder->found->roles[id];
        weights[role] += (double)pk_counter_weight(&record->data).total;
        if (!counts[role]++ && role == PK_RECORD_CONTRADICTING)
            example = pk_name_text(&profile->names, record->name);
    }
    double described = weights[PK_RECORD_DESCRIBED];
    double other = weights[PK_RECORD_UNDESCRIBED] + weights[PK_RECORD_CONTRADICTING];
    if (!counts[PK_RECORD_DESCRIBED] || (described < other && !options->lossy))
        return pk_error_advise(
            pk_error_new(PK_ERROR_INCOMPATIBLE,
                         "it does not belong to %s, which describes %.0f%% of its weight",
                         pk_graphs_origin(finder->from),
                         other > 0 ? 100 * described / (described + other) : 0),
            "make the old graphs with the source, compiler and flags of the instrumented build");
    if (!counts[PK_RECORD_CONTRADICTING])
        return NULL;
    pk_error *error =
        pk_error_new(PK_ERROR_LOSSY,
                     "it does not belong to %s, where %zu of its %zu functions, such as this one, "
                     "had another graph",
                     pk_graphs_origin(finder->from), counts[PK_RECORD_CONTRADICTING],
                     profile->counters.records.count);
    pk_error_advise(error, "make the old graphs with the source, compiler and flags of the "
                           "instrumented build, or drop those functions");
    pk_error_in_file(pk_error_in_function(error, example), profile->meta.origin);
    return pk_accept_loss(error, options->lossy, &options->listener);
}

pk_error *pk_find_old_records(const pk_profile *profile, const struct pk_graphs *from,
                              const struct pk_rebase_options *options, struct pk_arena *arena,
                              struct pk_old_records *found) {
    const struct pk_counters *counters = &profile->counters;
    struct finder finder = {profile, from, found};
    PK_TRY(pk_graphs_check_compiler(from, profile));
    found->of_function = pk_arena_zeroed(arena, from->list.count, sizeof *found->of_function);
    found->names = pk_arena_allocate(arena, from->list.count, sizeof *found->names);
    found->roles = pk_arena_allocate(arena, counters->records.count, 1);
    PK_TRY_ALLOC(found->of_function && found->names && found->roles);
    for (size_t id = 0; id < counters->records.count; id++) {
        const struct pk_record *record = &counters->records.items[id];
        struct pk_span name = pk_name_text(&profile->names, record->name);
        const struct pk_graph *graph =
            name.data ? pk_graphs_find(from, name, record->data.hash) : NULL;
        bool is_cs = pk_record_is_cs(counters->flags, &record->data);
        found->roles[id] = is_cs ? PK_RECORD_CONTEXT_SENSITIVE : PK_RECORD_UNDESCRIBED;
        if (graph && !is_cs)
            bind(&finder, id, graph);
    }
    pk_unmatched_list records = {0}, functions = {0};
    pk_error *error = bind_respelled(&finder, &records, &functions);
    PK_ARRAY_FREE(&records);
    PK_ARRAY_FREE(&functions);
    PK_TRY(error);
    PK_TRY(find_contradictions(&finder, arena));
    return pk_error_in_file(check_belonging(&finder, options), profile->meta.origin);
}
