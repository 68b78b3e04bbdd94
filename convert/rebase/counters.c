/* Carrying an IR profile between two sets of graphs: which records the new profile gets, and the
 * account of their weight. */
#include "convert/rebase/old_records.h"
#include "convert/rebase/program.h"
#include "convert/rebase/rebased.h"
#include "model/counters/edge_order.h"
#include "support/diag.h"

struct rebase {
    const pk_profile *profile;
    const struct pk_graphs *from, *onto;
    pk_rebased *rebased;
    struct pk_arena arena;
    struct pk_old_records records;
    struct pk_linked_builds builds;
    struct pk_carried_program carried;
    uint64_t *new_guids; /* by name of the profile; 0 if it stays */
    bool *is_accounted;  /* by old function */
};

static pk_error *find_renames(struct rebase *rebase) {
    const struct pk_graphs *onto = rebase->onto;
    rebase->new_guids = pk_arena_zeroed(&rebase->arena, rebase->profile->names.entries.count, 8);
    PK_TRY_ALLOC(rebase->new_guids);
    for (size_t i = 0; i < onto->list.count; i++) {
        if (!pk_old_record(&rebase->builds, i))
            continue;
        pk_name_id recorded = rebase->records.names[rebase->builds.old_function[i]];
        struct pk_span was = pk_name_text(&rebase->profile->names, recorded);
        if (pk_names_find(&onto->names, was) == PK_NONE)
            rebase->new_guids[recorded] = pk_name_guid(&onto->names, onto->list.items[i].name);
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

/* Old weight is either kept or dropped. Each old function counts once. */
static void account_for_old(struct rebase *rebase, uint32_t old, enum pk_carried way,
                            struct pk_rebased_function *entry) {
    uint64_t weight =
        rebase->is_accounted[old] ? 0 : pk_counter_weight(rebase->records.of_function[old]).total;
    rebase->is_accounted[old] = true;
    entry->weights[way] = part_of(weight, rebase->carried.kept_shares[old]);
    entry->weights[PK_CARRIED_DROPPED] = weight - entry->weights[way];
}

static pk_error *add_function(struct rebase *rebase, size_t function) {
    const struct pk_new_record *record = &rebase->carried.records[function];
    if (!record->data.counter_count)
        return NULL;
    struct pk_rebased_function entry = entry_for(rebase->onto, function, record->outcome);
    if (record->guessed_share > 0)
        entry.weights[PK_CARRIED_GUESSED] =
            part_of(pk_counter_weight(&record->data).total, record->guessed_share);
    if (pk_record_has_counts(pk_old_record(&rebase->builds, function))) {
        account_for_old(rebase, rebase->builds.old_function[function], record->outcome, &entry);
        struct pk_span was =
            pk_name_text(&rebase->from->names, pk_old_graph(&rebase->builds, function)->name);
        entry.old_name = pk_span_is(was, entry.name) ? NULL : was.data;
    }
    PK_TRY(pk_rebased_add(rebase->rebased, entry));
    pk_name_id name = rebase->onto->list.items[function].name;
    return add_record(rebase, rebase->onto->names.entries.items[name], &record->data);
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
        return !pk_record_has_counts(
                   pk_old_record(&rebase->builds, (size_t)(graph - onto->list.items))) &&
               graph->counter_count + graph->select_count == record->data.counter_count;
    return name == PK_NONE || !pk_lacks_counts(&rebase->builds, name);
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

static pk_error *account_for_vanished(struct rebase *rebase) {
    for (size_t i = 0; i < rebase->from->list.count; i++) {
        if (rebase->is_accounted[i] || !pk_record_has_counts(rebase->records.of_function[i]))
            continue;
        bool has_moved = rebase->carried.kept_shares[i] > 0.5;
        struct pk_rebased_function entry =
            entry_for(rebase->from, i, has_moved ? PK_CARRIED_MATCHED : PK_CARRIED_DROPPED);
        account_for_old(rebase, (uint32_t)i, PK_CARRIED_MATCHED, &entry);
        rebase->carried.has_changes = true;
        PK_TRY(pk_rebased_add(rebase->rebased, entry));
    }
    return NULL;
}

static bool is_same_build(const struct rebase *rebase) {
    const char *old = rebase->from->compiler, *new = rebase->onto->compiler;
    return !rebase->carried.has_changes && (old && new ? strcmp(old, new) == 0 : old == new);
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
    rebase->builds =
        (struct pk_linked_builds){rebase->from, rebase->onto, rebase->records.of_function};
    PK_TRY(pk_link_builds(&rebase->builds, &rebase->arena));
    PK_TRY(pk_carry_program(&rebase->builds, &rebase->arena, &rebase->carried));
    PK_TRY(find_renames(rebase));
    PK_TRY(start_profile(rebase));
    PK_TRY(add_undescribed(rebase));
    PK_TRY_ALLOC(rebase->is_accounted =
                     pk_arena_zeroed(&rebase->arena, rebase->from->list.count, sizeof(bool)));
    for (size_t i = 0; i < rebase->onto->list.count; i++)
        PK_TRY(add_function(rebase, i));
    PK_TRY(account_for_vanished(rebase));
    PK_TRY(add_context_sensitive(rebase, &options->listener));
    return pk_profile_index_guids(rebase->rebased->profile, 1);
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
    pk_arena_release(&rebase.arena);
    pk_graphs_free(from);
    pk_graphs_free(onto);
    return error;
}
