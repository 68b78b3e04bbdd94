/* A select or value site takes its counts from its partner in the matched block, else from a
 * precedent, in proportion to how often its own block runs. */
#include "convert/rebase/function/function.h"

enum { MAX_TRIED = 32, CALL_BUDGET = 1000000 };
/* How alike a site and its partner must be, in the order in which that is tried. */
enum likeness { SAME_DEEP, SAME_SHALLOW, SAME_BLOCK };

/* The selects of a function, or its value sites of one kind. */
struct group {
    const struct pk_graph_site *olds, *news;
    size_t old_count, new_count;
    uint32_t *partners; /* by new site, or PK_NONE */
};

static bool are_alike(struct pk_expression a, struct pk_expression b, enum likeness likeness) {
    return likeness == SAME_BLOCK ||
           (likeness == SAME_DEEP ? a.deep >> 1 == b.deep >> 1 : a.shallow >> 1 == b.shallow >> 1);
}

static pk_error *find_partners(const struct pk_block_match *match, struct group *group,
                               struct pk_arena *arena) {
    PK_TRY_ALLOC(group->partners = pk_arena_nones(arena, group->new_count));
    if (!group->old_count || !group->new_count)
        return NULL;
    /* Each old node has a list of its sites that are still free, and a surplus of them. */
    uint32_t *first = pk_arena_nones(arena, match->old->node_count);
    uint32_t *next = pk_arena_nones(arena, group->old_count);
    int64_t *surplus = pk_arena_zeroed(arena, match->old->node_count, sizeof *surplus);
    PK_TRY_ALLOC(first && next && surplus);
    for (uint32_t i = (uint32_t)group->old_count; i-- > 0;) {
        uint32_t node = match->old->node_of_block[group->olds[i].block];
        if (node != PK_NONE) {
            next[i] = first[node];
            first[node] = i;
            surplus[node]++;
        }
    }
    for (enum likeness likeness = SAME_DEEP; likeness <= SAME_BLOCK; likeness++)
        for (size_t i = 0; i < group->new_count; i++) {
            uint32_t node = match->new->node_of_block[group->news[i].block];
            if (node == PK_NONE || (node = match->old_node[node]) == PK_NONE)
                continue;
            surplus[node] -= likeness == SAME_DEEP;
            if (group->partners[i] != PK_NONE || (likeness == SAME_BLOCK && surplus[node]))
                continue;
            uint32_t *link = &first[node];
            for (size_t tried = 0; *link != PK_NONE && tried < MAX_TRIED;
                 tried++, link = &next[*link])
                if (are_alike(group->olds[*link].value, group->news[i].value, likeness)) {
                    group->partners[i] = *link;
                    *link = next[*link];
                    break;
                }
        }
    return NULL;
}

static uint64_t guess_select(const struct pk_graph_site *select, uint64_t runs,
                             const struct pk_evidence *evidence) {
    uint32_t label = pk_select_label(select);
    double share = pk_precedent_share(evidence->in_function, select->value, label);
    if (share < 0)
        share = pk_precedent_share(evidence->in_program, select->value, label);
    return pk_scaled_count(PK_MIN(runs, PK_COUNTER_CAP), share < 0 ? 0.5 : share);
}

struct carrier {
    const struct pk_block_match *match;
    const struct pk_record_data *old;
    const struct pk_evidence *evidence;
    struct pk_arena *arena;
    struct pk_record_data *record;
    bool is_complete;
    size_t budget; /* of comparisons of calls */
};

static pk_error *carry_selects(struct carrier *carrier) {
    const struct pk_block_match *match = carrier->match;
    const struct pk_graph *old = carrier->old ? match->old->graph : NULL, *new = match->new->graph;
    struct group group = {old ? old->sites : NULL, new->sites, old ? old->select_count : 0,
                          new->select_count};
    PK_TRY(find_partners(match, &group, carrier->arena));
    for (size_t i = 0; i < group.new_count; i++) {
        const struct pk_graph_site *select = &group.news[i];
        uint64_t runs = pk_cfg_block_count(match->new, select->block);
        uint64_t *count = &carrier->record->counts[new->counter_count + i];
        const struct pk_graph_site *partner =
            !old || group.partners[i] == PK_NONE ? NULL : &group.olds[group.partners[i]];
        uint64_t old_runs = partner ? pk_cfg_block_count(match->old, partner->block) : 0;
        if (!partner || (runs && !old_runs)) {
            *count = guess_select(select, runs, carrier->evidence);
            carrier->is_complete &= !runs;
            continue;
        }
        uint64_t taken = carrier->old->counts[old->counter_count + group.partners[i]];
        if (pk_select_label(select) != pk_select_label(partner))
            taken = old_runs - PK_MIN(taken, old_runs);
        *count = pk_scaled_count(taken, pk_count_ratio(runs, old_runs));
    }
    return NULL;
}

pk_error *pk_scale_values(const struct pk_site *from, double factor, struct pk_arena *arena,
                          struct pk_site *site) {
    PK_TRY_ALLOC(site->values = pk_arena_allocate(arena, from->count, sizeof *site->values));
    for (size_t i = 0; i < from->count; i++) {
        struct pk_value value = {from->values[i].value,
                                 pk_scaled_count(from->values[i].count, factor)};
        if (value.count || factor == 1)
            site->values[site->count++] = value;
    }
    return NULL;
}

static const struct pk_graph_site *sites_of_kind(const struct pk_graph *graph, unsigned kind) {
    const struct pk_graph_site *sites = graph->sites + graph->select_count;
    while (kind--)
        sites += graph->site_counts[kind];
    return sites;
}

static bool calls_directly(const struct pk_graph *graph, pk_name_id callee) {
    for (size_t i = 0; i < graph->call_count; i++)
        if (graph->calls[i].callee == callee)
            return true;
    return false;
}

/* A function that became virtual is no longer called by name. Gives the new name of one such callee
 * of the site's old block, or else the only one of the whole function; or PK_NONE. */
static pk_name_id former_callee(struct carrier *carrier, const struct pk_graph_site *site) {
    const struct pk_block_match *match = carrier->match;
    const struct pk_graph *old = match->old->graph, *new = match->new->graph;
    size_t work = ((size_t)old->call_count + 1) * (new->call_count + 1);
    uint32_t node = match->new->node_of_block[site->block];
    if (node == PK_NONE || work > carrier->budget)
        return PK_NONE;
    carrier->budget -= work;
    pk_name_id only = PK_NONE;
    bool is_only = true;
    for (size_t i = 0; i < old->call_count; i++) {
        pk_name_id callee = carrier->evidence->new_names[old->calls[i].callee];
        if (callee == PK_NONE || !pk_cfg_block_count(match->old, old->calls[i].block) ||
            calls_directly(new, callee))
            continue;
        if (match->old->node_of_block[old->calls[i].block] == match->old_node[node])
            return callee;
        is_only &= only == PK_NONE || only == callee;
        only = callee;
    }
    return is_only ? only : PK_NONE;
}

static pk_error *guess_values(struct carrier *carrier, const struct pk_graph_site *at,
                              unsigned kind, struct pk_site *site) {
    const struct pk_evidence *evidence = carrier->evidence;
    uint64_t runs = pk_cfg_block_count(carrier->match->new, at->block);
    if (!runs)
        return NULL;
    carrier->is_complete = false;
    const struct pk_precedent *precedent =
        pk_precedent_site(evidence->in_function, at->value, kind);
    pk_name_id callee = !precedent && carrier->old && kind == PK_INDIRECT_CALL
                            ? former_callee(carrier, at)
                            : PK_NONE;
    if (callee != PK_NONE) {
        struct pk_value target = {pk_name_guid(evidence->names, callee),
                                  PK_MIN(runs, PK_COUNTER_CAP)};
        return pk_scale_values(&(struct pk_site){&target, 1}, 1, carrier->arena, site);
    }
    if (!precedent)
        precedent = pk_precedent_site(evidence->in_program, at->value, kind);
    return precedent ? pk_scale_values(precedent->site, (double)runs / precedent->total,
                                       carrier->arena, site)
                     : NULL;
}

static pk_error *carry_values(struct carrier *carrier, unsigned kind) {
    const struct pk_block_match *match = carrier->match;
    const struct pk_record_data *old = carrier->old;
    bool has_old = old && old->site_counts[kind] == match->old->graph->site_counts[kind];
    struct group group = {has_old ? sites_of_kind(match->old->graph, kind) : NULL,
                          sites_of_kind(match->new->graph, kind),
                          has_old ? old->site_counts[kind] : 0, carrier->record->site_counts[kind]};
    PK_TRY(find_partners(match, &group, carrier->arena));
    for (size_t i = 0; i < group.new_count; i++) {
        struct pk_site *site = &carrier->record->sites[pk_sites_before(carrier->record, kind) + i];
        uint64_t runs = pk_cfg_block_count(match->new, group.news[i].block);
        uint32_t partner = group.partners[i];
        if (has_old && partner != PK_NONE) {
            double factor =
                pk_count_ratio(runs, pk_cfg_block_count(match->old, group.olds[partner].block));
            PK_TRY(pk_scale_values(&old->sites[pk_sites_before(old, kind) + partner], factor,
                                   carrier->arena, site));
        } else {
            PK_TRY(guess_values(carrier, &group.news[i], kind, site));
        }
    }
    return NULL;
}

pk_error *pk_carry_sites(const struct pk_block_match *match, const struct pk_record_data *old,
                         const struct pk_evidence *evidence, struct pk_arena *arena,
                         struct pk_record_data *record, bool *is_complete) {
    struct carrier carrier = {
        match, old, evidence, arena, record, .is_complete = true, .budget = CALL_BUDGET};
    PK_TRY(carry_selects(&carrier));
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        PK_TRY(carry_values(&carrier, kind));
    *is_complete = carrier.is_complete;
    return NULL;
}
