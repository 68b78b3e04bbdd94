/* Carrying an IR profile between two sets of graphs. Functions with a past come first. Their calls
 * then give the entry counts of the functions that are new, or were never called before. */
#include "convert/rebase/function/function.h"
#include "convert/rebase/old_records.h"
#include "convert/rebase/pair_functions.h"
#include "convert/rebase/rebased.h"
#include "model/counters/edge_order.h"
#include "support/diag.h"

/* What is known of a name of the new build. */
struct new_name {
    pk_name_id old_name; /* or PK_NONE */
    bool has_run;        /* in the old build */
    uint64_t new_calls;  /* from callers that did not call it before */
};

struct rebase {
    const pk_profile *profile;
    const struct pk_graphs *from, *onto;
    pk_rebased *rebased;
    struct pk_arena arena;
    struct pk_old_records records;
    struct pk_function_pairs pairs;
    struct new_name *names;
    pk_name_id *new_names; /* by old name, or PK_NONE */
    uint64_t *new_guids;   /* by name of the profile; 0 if it stays */
    uint32_t
        *last_caller;   /* by old name: the new function whose partner was last seen to call it */
    bool *is_accounted; /* by old function */
    bool has_changes;

    /* These are made when the first function needs them. */
    struct pk_precedents precedents;
    uint64_t *entry_counts;
    struct pk_token_table *tokens;
};

static bool has_counts(const struct pk_record_data *record) {
    return record && !pk_record_is_pseudo(record) && !pk_record_never_ran(record);
}

static const struct pk_record_data *old_record(const struct rebase *rebase, size_t function) {
    uint32_t old = rebase->pairs.old_function[function];
    return old == PK_NONE ? NULL : rebase->records.of_function[old];
}

static const struct pk_graph *old_graph(const struct rebase *rebase, size_t function) {
    uint32_t old = rebase->pairs.old_function[function];
    return old == PK_NONE ? NULL : &rebase->from->list.items[old];
}

static pk_error *link_names(struct rebase *rebase) {
    const struct pk_graphs *onto = rebase->onto;
    struct pk_arena *arena = &rebase->arena;
    rebase->names = pk_arena_allocate(arena, onto->names.entries.count, sizeof *rebase->names);
    rebase->new_guids = pk_arena_zeroed(arena, rebase->profile->names.entries.count, 8);
    rebase->last_caller = pk_arena_nones(arena, rebase->from->names.entries.count);
    rebase->new_names = pk_arena_nones(arena, rebase->from->names.entries.count);
    rebase->is_accounted = pk_arena_zeroed(arena, rebase->from->list.count, sizeof(bool));
    PK_TRY_ALLOC(rebase->names && rebase->new_guids && rebase->last_caller && rebase->new_names &&
                 rebase->is_accounted);
    for (size_t i = 0; i < onto->names.entries.count; i++)
        rebase->names[i] = (struct new_name){.old_name = PK_NONE};
    for (size_t i = 0; i < onto->list.count; i++) {
        const struct pk_graph *old = old_graph(rebase, i);
        const struct pk_record_data *record = old_record(rebase, i);
        pk_name_id name = onto->list.items[i].name;
        if (old) {
            rebase->names[name].old_name = old->name;
            rebase->new_names[old->name] = name;
        }
        if (!record)
            continue;
        rebase->names[name].has_run |= !pk_record_never_ran(record);
        pk_name_id recorded = rebase->records.names[rebase->pairs.old_function[i]];
        struct pk_span was = pk_name_text(&rebase->profile->names, recorded);
        if (pk_names_find(&onto->names, was) == PK_NONE)
            rebase->new_guids[recorded] = pk_name_guid(&onto->names, name);
    }
    return NULL;
}

static pk_error *study_old_function(struct rebase *rebase, size_t old, uint64_t *entry_count) {
    const struct pk_record_data *record = rebase->records.of_function[old];
    *entry_count = record && !pk_record_is_pseudo(record) ? 0 : PK_UNKNOWN;
    if (!has_counts(record))
        return NULL;
    struct pk_arena arena = {0};
    struct pk_cfg cfg;
    pk_error *error = pk_cfg_make_counted(&rebase->from->list.items[old], record, &arena, &cfg);
    if (!error) {
        *entry_count = cfg.entry_count;
        error = pk_precedents_add(&rebase->precedents, &cfg, record);
    }
    pk_arena_release(&arena);
    return error;
}

static pk_error *gather_evidence(struct rebase *rebase) {
    if (rebase->tokens)
        return NULL;
    const struct pk_graphs *from = rebase->from, *onto = rebase->onto;
    uint64_t *by_old_name = pk_arena_zeroed(&rebase->arena, from->names.entries.count, 8);
    rebase->entry_counts = pk_arena_allocate(&rebase->arena, onto->names.entries.count, 8);
    rebase->tokens = pk_arena_zeroed(&rebase->arena, 1, sizeof *rebase->tokens);
    PK_TRY_ALLOC(by_old_name && rebase->entry_counts && rebase->tokens);
    for (size_t i = 0; i < from->list.count; i++) {
        uint64_t count, *sum = &by_old_name[from->list.items[i].name];
        PK_TRY(pk_error_in_function(study_old_function(rebase, i, &count),
                                    pk_name_text(&from->names, from->list.items[i].name)));
        *sum = pk_saturating_add(*sum, count);
    }
    for (size_t i = 0; i < onto->names.entries.count; i++) {
        pk_name_id old = rebase->names[i].old_name;
        rebase->entry_counts[i] = old == PK_NONE ? PK_UNKNOWN : by_old_name[old];
    }
    return NULL;
}

static uint64_t renamed_guid(const struct rebase *rebase, uint64_t guid) {
    pk_name_id name = pk_names_find_guid(&rebase->profile->names, guid);
    return name != PK_NONE && rebase->new_guids[name] ? rebase->new_guids[name] : guid;
}

static pk_error *add_record(struct rebase *rebase, struct pk_name name,
                            const struct pk_record_data *data) {
    pk_profile *into = rebase->rebased->profile;
    struct pk_record record = {
        *data, name.text ? pk_names_add(&into->names, (struct pk_span){name.text, name.length})
                         : pk_names_add_guid(&into->names, name.guid)};
    PK_TRY_ALLOC(record.name != PK_NONE);
    if (pk_counters_find(&into->counters, record.name, data->hash) != PK_NONE)
        return NULL;
    PK_TRY(pk_counters_add_record(into, &record, 1));
    struct pk_site *sites =
        into->counters.records.items[into->counters.records.count - 1].data.sites;
    for (size_t i = 0; i < data->site_counts[PK_INDIRECT_CALL]; i++)
        for (size_t k = 0; k < sites[i].count; k++)
            sites[i].values[k].value = renamed_guid(rebase, sites[i].values[k].value);
    return NULL;
}

static bool lacks_counts(const struct rebase *rebase, pk_name_id name) {
    return rebase->pairs.first_new[name] != PK_NONE && !rebase->names[name].has_run;
}

static bool is_new_call(const struct rebase *rebase, size_t function, pk_name_id callee) {
    pk_name_id old = rebase->names[callee].old_name;
    return lacks_counts(rebase, callee) && (old == PK_NONE || rebase->last_caller[old] != function);
}

/* Also notes the callees of the function's partner, for is_new_call. */
static bool has_new_calls(struct rebase *rebase, size_t function) {
    const struct pk_graph *old = old_graph(rebase, function),
                          *new = &rebase->onto->list.items[function];
    for (size_t i = 0; i < old->call_count; i++)
        rebase->last_caller[old->calls[i].callee] = (uint32_t)function;
    for (size_t i = 0; i < new->call_count; i++)
        if (is_new_call(rebase, function, new->calls[i].callee))
            return true;
    return false;
}

static void count_new_calls(struct rebase *rebase, size_t function, const struct pk_cfg *cfg) {
    for (size_t i = 0; i < cfg->graph->call_count; i++) {
        const struct pk_graph_call *call = &cfg->graph->calls[i];
        uint64_t *calls = &rebase->names[call->callee].new_calls;
        if (is_new_call(rebase, function, call->callee))
            *calls = pk_saturating_add(*calls, pk_cfg_block_count(cfg, call->block));
    }
}

static struct pk_rebased_function entry_for(const struct pk_graphs *graphs, size_t function,
                                            enum pk_carried outcome) {
    const struct pk_graph *graph = &graphs->list.items[function];
    return (struct pk_rebased_function){
        .name = pk_name_text(&graphs->names, graph->name).data,
        .file = graph->file == PK_NONE ? NULL : pk_name_text(&graphs->names, graph->file).data,
        .line = graph->line,
        .outcome = outcome};
}

static uint64_t part_of(uint64_t weight, double share) {
    return share >= 1 ? weight
                      : PK_MIN(weight, pk_nearest_count((double)weight * PK_MAX(share, 0)));
}

/* Old weight is either kept or dropped, and new weight that does not come from it is guessed. */
static pk_error *account(struct rebase *rebase, size_t function,
                         const struct pk_carried_function *carried) {
    const struct pk_record_data *old = old_record(rebase, function);
    enum pk_carried outcome = !has_counts(old) ? PK_CARRIED_GUESSED
                              : carried->is_exact && !rebase->pairs.is_uncertain[function]
                                  ? PK_CARRIED_EXACTLY
                                  : PK_CARRIED_MATCHED;
    struct pk_rebased_function entry = entry_for(rebase->onto, function, outcome);
    entry.weights[PK_CARRIED_GUESSED] =
        part_of(pk_counter_weight(&carried->record).total, carried->guessed_share);
    if (outcome != PK_CARRIED_GUESSED) {
        bool *is_accounted = &rebase->is_accounted[rebase->pairs.old_function[function]];
        uint64_t weight = *is_accounted ? 0 : pk_counter_weight(old).total;
        *is_accounted = true;
        entry.weights[outcome] = part_of(weight, carried->kept_share);
        entry.weights[PK_CARRIED_DROPPED] = weight - entry.weights[outcome];
        const char *was =
            pk_name_text(&rebase->from->names, old_graph(rebase, function)->name).data;
        entry.old_name = strcmp(was, entry.name) != 0 ? was : NULL;
    }
    return pk_rebased_add(rebase->rebased, entry);
}

/* With so little to go on, hot new paths come out cold, and the compiler's own guesses are better.
 */
static bool is_rewritten(const struct pk_carried_function *carried) {
    enum { FEWEST_NODES = 32 };
    return carried->kept_share < 1.0 / 3 && carried->cfg.node_count >= FEWEST_NODES;
}

/* Leaves the record empty for a function that gets none. The compiler takes a function without a
 * record as unknown, and one whose counts are zero as cold. */
static pk_error *carry(struct rebase *rebase, size_t function, struct pk_arena *arena,
                       struct pk_carried_function *carried) {
    const struct pk_graph *new = &rebase->onto->list.items[function],
                          *old = old_graph(rebase, function);
    const struct pk_record_data *record = old_record(rebase, function);
    uint64_t calls = rebase->names[new->name].new_calls;
    bool is_identical = old && pk_graphs_are_identical(old, new);
    rebase->has_changes |= !is_identical;
    if (!has_counts(record) && !calls) {
        PK_TRY(record ? pk_empty_record(new, arena, &carried->record) : NULL);
        if (record && is_identical)
            carried->record = *record;
        else if (record)
            carried->record.counts[0] = record->counts[0];
        carried->record.hash = new->hash;
        return NULL;
    }
    bool counts_calls = !has_counts(record) || has_new_calls(rebase, function);
    if (has_counts(record) && is_identical) {
        *carried = (struct pk_carried_function){*record, .is_exact = true, .kept_share = 1};
        carried->record.hash = new->hash;
        PK_TRY(counts_calls ? pk_cfg_make_counted(new, record, arena, &carried->cfg) : NULL);
    } else {
        PK_TRY(gather_evidence(rebase));
        struct pk_function_job job = {.new = new,
                                      .old = has_counts(record) ? old : NULL,
                                      .record = has_counts(record) ? record : NULL,
                                      .entry_count = calls,
                                      .evidence = {NULL, &rebase->precedents, rebase->entry_counts,
                                                   rebase->new_names, &rebase->onto->names},
                                      .tokens = rebase->tokens};
        PK_TRY(pk_carry_function(&job, arena, carried));
        if (is_rewritten(carried)) {
            carried->record = (struct pk_record_data){0};
            return NULL;
        }
    }
    if (counts_calls)
        count_new_calls(rebase, function, &carried->cfg);
    return account(rebase, function, carried);
}

static pk_error *add_function(struct rebase *rebase, size_t function) {
    struct pk_name name =
        rebase->onto->names.entries.items[rebase->onto->list.items[function].name];
    struct pk_arena arena = {0};
    struct pk_carried_function carried = {0};
    pk_error *error = carry(rebase, function, &arena, &carried);
    if (!error && carried.record.counter_count)
        error = add_record(rebase, name, &carried.record);
    pk_arena_release(&arena);
    return pk_error_in_function(error, (struct pk_span){name.text, name.length});
}

/* In reverse postorder, so that callers come before their callees except in a cycle. */
static pk_error *add_functions_without_counts(struct rebase *rebase) {
    const struct pk_graphs *onto = rebase->onto;
    size_t count = onto->list.count, depth = 0;
    uint32_t *stack = pk_arena_nones(&rebase->arena, count);
    uint32_t *calls_followed = pk_arena_nones(&rebase->arena, count);
    uint32_t *finished = pk_arena_nones(&rebase->arena, count);
    PK_TRY_ALLOC(stack && calls_followed && finished);
    size_t finished_count = 0;
    for (uint32_t root = 0; root < count; root++) {
        if (!lacks_counts(rebase, onto->list.items[root].name) || calls_followed[root] != PK_NONE)
            continue;
        calls_followed[stack[depth++] = root] = 0;
        while (depth) {
            uint32_t caller = stack[depth - 1];
            const struct pk_graph *graph = &onto->list.items[caller];
            if (calls_followed[caller] == graph->call_count) {
                finished[finished_count++] = stack[--depth];
                continue;
            }
            pk_name_id callee = graph->calls[calls_followed[caller]++].callee;
            uint32_t next = rebase->pairs.first_new[callee];
            if (lacks_counts(rebase, callee) && calls_followed[next] == PK_NONE)
                calls_followed[stack[depth++] = next] = 0;
        }
    }
    while (finished_count)
        PK_TRY(add_function(rebase, finished[--finished_count]));
    return NULL;
}

/* Such a record stays if the compiler will read it as before, and not find it at odds with the
 * code. */
static bool can_stay(const struct rebase *rebase, const struct pk_record *record) {
    const struct pk_graphs *from = rebase->from, *onto = rebase->onto;
    struct pk_span text = pk_name_text(&rebase->profile->names, record->name);
    pk_name_id name = text.data ? pk_names_find(&onto->names, text) : PK_NONE;
    const struct pk_graph *graph = pk_graphs_find_id(onto, name, record->data.hash);
    if (pk_edge_order_of_raw(from->raw_version) != pk_edge_order_of_raw(onto->raw_version) ||
        from->flags != onto->flags)
        return false;
    if (graph)
        return !has_counts(old_record(rebase, (size_t)(graph - onto->list.items))) &&
               graph->counter_count + graph->select_count == record->data.counter_count;
    return name == PK_NONE || !lacks_counts(rebase, name);
}

static pk_error *add_undescribed(struct rebase *rebase) {
    const pk_profile *profile = rebase->profile;
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        uint8_t role = rebase->records.roles[id];
        if (role != PK_RECORD_UNDESCRIBED && role != PK_RECORD_CONTRADICTING)
            continue;
        struct pk_name name = pk_name_of(&profile->names, record->name);
        bool stays = role == PK_RECORD_UNDESCRIBED && can_stay(rebase, record);
        struct pk_rebased_function entry = {name.text ? name.text : "(unnamed)",
                                            .outcome =
                                                stays ? PK_CARRIED_AS_IT_WAS : PK_CARRIED_DROPPED};
        entry.weights[entry.outcome] = pk_counter_weight(&record->data).total;
        PK_TRY(pk_rebased_add(rebase->rebased, entry));
        PK_TRY(stays ? add_record(rebase, name, &record->data) : NULL);
    }
    return NULL;
}

static pk_error *account_for_dropped(struct rebase *rebase) {
    for (size_t i = 0; i < rebase->from->list.count; i++) {
        if (rebase->is_accounted[i] || !has_counts(rebase->records.of_function[i]))
            continue;
        struct pk_rebased_function entry = entry_for(rebase->from, i, PK_CARRIED_DROPPED);
        entry.weights[PK_CARRIED_DROPPED] = pk_counter_weight(rebase->records.of_function[i]).total;
        rebase->has_changes = true;
        PK_TRY(pk_rebased_add(rebase->rebased, entry));
    }
    return NULL;
}

static bool is_same_build(const struct rebase *rebase) {
    const char *old = rebase->from->compiler, *new = rebase->onto->compiler;
    return !rebase->has_changes && (old && new ? strcmp(old, new) == 0 : old == new);
}

/* They count the code after inlining, which any change to a callee or to the compiler can alter. */
static pk_error *add_context_sensitive(struct rebase *rebase, const struct pk_listener *listener) {
    const pk_profile *profile = rebase->profile;
    size_t *dropped = &rebase->rebased->totals.context_sensitive_dropped;
    for (size_t id = 0; id < profile->counters.records.count; id++) {
        const struct pk_record *record = &profile->counters.records.items[id];
        if (rebase->records.roles[id] != PK_RECORD_CONTEXT_SENSITIVE)
            continue;
        if (is_same_build(rebase))
            PK_TRY(add_record(rebase, pk_name_of(&profile->names, record->name), &record->data));
        else
            ++*dropped;
    }
    if (*dropped) {
        pk_profile *result = rebase->rebased->profile;
        pk_counters_set_flags(result, result->counters.flags & ~(unsigned)PK_CONTEXT_SENSITIVE);
        pk_diagnose(listener, PK_WARN(PK_FAULT_DATA_DROPPED, .file = profile->meta.origin),
                    "%zu context-sensitive records were dropped, since they count code after "
                    "inlining; train again with -fcs-profile-generate and the new profile",
                    *dropped);
    }
    return NULL;
}

static bool is_never(const struct pk_record *record, void *arg) {
    (void)record;
    (void)arg;
    return false;
}

/* Heap data and traces are not tied to graphs, so they stay. The old program's ids do not. */
static pk_error *start_profile(struct rebase *rebase) {
    PK_TRY(pk_profile_copy(rebase->profile, &rebase->rebased->profile));
    struct pk_counters *counters = &rebase->rebased->profile->counters;
    PK_TRY(pk_counters_retain(rebase->rebased->profile, is_never, NULL));
    counters->flags = (counters->flags & ~(unsigned)PK_GRAPH_FLAGS) | rebase->onto->flags;
    counters->producer = (struct pk_producer){
        rebase->onto->raw_version, .edge_order = pk_edge_order_of_raw(rebase->onto->raw_version)};
    counters->binary_ids.count = 0;
    pk_index_clear(&counters->binary_id_index);
    for (size_t i = 0; i < counters->traces.count; i++)
        for (size_t k = 0; k < counters->traces.items[i].length; k++)
            counters->traces.items[i].guids[k] =
                renamed_guid(rebase, counters->traces.items[i].guids[k]);
    return NULL;
}

static pk_error *run(struct rebase *rebase, const struct pk_rebase_options *options) {
    PK_TRY(pk_find_old_records(rebase->profile, rebase->from, options, &rebase->arena,
                               &rebase->records));
    PK_TRY(pk_pair_functions(rebase->from, rebase->onto, rebase->records.of_function,
                             &rebase->arena, &rebase->pairs));
    PK_TRY(link_names(rebase));
    PK_TRY(start_profile(rebase));
    PK_TRY(add_undescribed(rebase));
    for (size_t i = 0; i < rebase->onto->list.count; i++)
        if (!lacks_counts(rebase, rebase->onto->list.items[i].name))
            PK_TRY(add_function(rebase, i));
    PK_TRY(add_functions_without_counts(rebase));
    PK_TRY(account_for_dropped(rebase));
    PK_TRY(add_context_sensitive(rebase, &options->listener));
    PK_TRY_ALLOC(pk_names_index_guids(&rebase->rebased->profile->names, 1));
    return NULL;
}

static pk_error *read_graphs(const char *path, pk_graphs **graphs) {
    return path ? pk_graphs_read_files((struct pk_strings){&path, 1}, graphs) : NULL;
}

pk_error *pk_rebase_counters(const pk_profile *profile, const struct pk_rebase_options *options,
                             pk_rebased *rebased) {
    PK_TRY(pk_graph_check_profile(profile));
    pk_graphs *from = NULL, *onto = NULL;
    pk_error *error = read_graphs(options->from, &from);
    if (!error)
        error = read_graphs(options->onto, &onto);
    struct rebase rebase = {profile, from ? from : options->from_graphs,
                            onto ? onto : options->onto_graphs, rebased};
    if (!error)
        error = run(&rebase, options);
    pk_precedents_release(&rebase.precedents);
    pk_arena_release(&rebase.arena);
    pk_graphs_free(from);
    pk_graphs_free(onto);
    return error;
}
