#include "convert/rebase/function/function.h"

pk_error *pk_empty_record(const struct pk_graph *graph, struct pk_arena *arena,
                          struct pk_record_data *record) {
    *record = (struct pk_record_data){.hash = graph->hash,
                                      .counter_count = graph->counter_count + graph->select_count};
    memcpy(record->site_counts, graph->site_counts, sizeof graph->site_counts);
    record->counts = pk_arena_zeroed(arena, record->counter_count, sizeof *record->counts);
    record->sites = pk_arena_zeroed(arena, pk_site_total(record), sizeof *record->sites);
    PK_TRY_ALLOC(record->counts && record->sites);
    return NULL;
}

bool pk_graphs_are_identical(const struct pk_graph *a, const struct pk_graph *b) {
    if (a->block_count != b->block_count || a->edge_count != b->edge_count ||
        a->select_count != b->select_count ||
        memcmp(a->site_counts, b->site_counts, sizeof a->site_counts) != 0)
        return false;
    for (size_t i = 0; i <= a->block_count; i++)
        if (a->blocks[i].first_token != b->blocks[i].first_token ||
            a->blocks[i].condition.shallow != b->blocks[i].condition.shallow)
            return false;
    size_t sites = pk_graph_site_count(a);
    return memcmp(a->edges, b->edges, a->edge_count * sizeof *a->edges) == 0 &&
           memcmp(a->tokens, b->tokens, pk_graph_token_count(a) * sizeof *a->tokens) == 0 &&
           memcmp(a->sites, b->sites, sites * sizeof *a->sites) == 0;
}

static bool is_same_graph(const struct pk_block_match *match) {
    bool same = match->old && match->old->node_count == match->new->node_count &&
                match->old->arc_count == match->new->arc_count && match->old_node[0] == 0;
    for (uint32_t i = 0; same && i < match->new->arc_count; i++)
        same = pk_arc_is_kept(match, i);
    return same;
}

static void copy_counts(const struct pk_block_match *match) {
    for (size_t i = 0; i < match->new->node_count; i++)
        match->new->nodes[i].count = match->old->nodes[match->old_node[i]].count;
    for (size_t i = 0; i < match->new->arc_count; i++)
        match->new->arcs[i].count = match->old->arcs[match->old_arc[i]].count;
}

/* Compilers gather different edges in a block without instructions, and all such blocks look alike,
 * so its old count says little unless the same edges lead to it. */
static void unmatch_changed_joins(struct pk_block_match *match) {
    const struct pk_cfg *new = match->new;
    for (uint32_t node = 1; node < new->node_count; node++) {
        uint32_t old = match->old_node[node];
        if (old == PK_NONE ||
            new->nodes[node].block->first_token != new->nodes[node].block[1].first_token)
            continue;
        bool same = pk_cfg_in_degree(new, node) == pk_cfg_in_degree(match->old, old);
        for (size_t i = new->nodes[node].first_in; same &&i < new->nodes[node + 1].first_in; i++)
            same = pk_arc_is_kept(match, new->arcs_in[i]);
        if (!same) {
            match->old_node[node] = match->new_node[old] = PK_NONE;
            for (size_t i = new->nodes[node].first_out; i < new->nodes[node + 1].first_out; i++)
                match->old_arc[i] = PK_NONE;
            match->confidence[node] = 0;
        }
    }
}

void pk_fill_counters(const struct pk_cfg *cfg, struct pk_record_data *record) {
    for (size_t i = 0; i < cfg->graph->edge_count; i++) {
        uint32_t counter = cfg->graph->edges[i].counter, arc = cfg->arc_of_edge[i];
        uint64_t count = i == 0 ? cfg->entry_count : arc == PK_NONE ? 0 : cfg->arcs[arc].count;
        if (counter < PK_GRAPH_NEVER)
            record->counts[counter] = PK_MIN(count, PK_COUNTER_CAP);
    }
}

/* A matched block whose count had to change is kept only in part. Empty blocks play no part. */
static void measure(const struct pk_block_match *match, struct pk_carried_function *carried) {
    double old_total = 0, new_total = 0, kept = 0;
    for (size_t i = 0; match->old && i < match->old->node_count; i++)
        if (!pk_block_only_jumps(match->old->nodes[i].block))
            old_total += (double)match->old->nodes[i].count;
    for (size_t i = 0; i < match->new->node_count; i++) {
        const struct pk_node *node = &match->new->nodes[i];
        uint64_t count = pk_block_only_jumps(node->block) ? 0 : node->count;
        new_total += (double)count;
        if (match->old && match->old_node[i] != PK_NONE)
            kept += (double)PK_MIN(count, match->old->nodes[match->old_node[i]].count);
    }
    carried->kept_share = old_total > 0 ? PK_MIN(kept / old_total, 1) : 1;
    carried->guessed_share = new_total > 0 ? 1 - kept / new_total : 0;
}

static pk_error *carry(const struct pk_function_job *job, pk_precedents *in_function,
                       struct pk_arena *arena, struct pk_carried_function *carried) {
    struct pk_evidence evidence = job->evidence;
    evidence.in_function = in_function;
    struct pk_cfg *old = &carried->old;
    *old = (struct pk_cfg){.entry_count = job->entry_count};
    if (job->old) {
        PK_TRY(pk_cfg_make_counted(job->old, job->record, arena, old));
        PK_TRY(pk_precedents_add(in_function, old, job->record));
    }
    PK_TRY(pk_cfg_make(job->new, arena, &carried->cfg));
    carried->cfg.entry_count = old->entry_count;
    struct pk_block_match match;
    PK_TRY(pk_match_blocks(job->old ? old : NULL, &carried->cfg, job->tokens, arena, &match));
    bool same_graph = is_same_graph(&match), same_sites;
    if (same_graph) {
        copy_counts(&match);
    } else {
        unmatch_changed_joins(&match);
        PK_TRY(pk_estimate_counts(&match, &evidence, arena));
    }
    PK_TRY(pk_empty_record(job->new, arena, &carried->record));
    pk_fill_counters(&carried->cfg, &carried->record);
    PK_TRY(pk_carry_sites(&match, job->record, &evidence, arena, &carried->record, &same_sites));
    carried->is_exact = same_graph && same_sites;
    carried->old_node = match.old_node;
    carried->new_node = match.new_node;
    measure(&match, carried);
    return NULL;
}

pk_error *pk_carry_function(const struct pk_function_job *job, struct pk_arena *arena,
                            struct pk_carried_function *carried) {
    pk_precedents in_function = {0};
    pk_error *error = carry(job, &in_function, arena, carried);
    PK_MAP_FREE(&in_function);
    return error;
}
