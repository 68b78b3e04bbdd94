#include "convert/rebase/bodies.h"

/* The first and the last block of a callee are joined with its caller's, whose partner may have
 * nothing of the callee. */
static bool is_found_in(const struct pk_graph *graph, size_t number, const struct pk_cfg *other,
                        uint32_t node) {
    const struct pk_graph_block *block = &graph->blocks[number],
                                *partner = other->nodes[node].block;
    if (number && block->terminator != PK_ENDS_IN_RETURN)
        return true;
    size_t count = block[1].first_token - block->first_token;
    return 3 * pk_shared_tokens(graph->tokens + block->first_token, count,
                                other->graph->tokens + partner->first_token,
                                partner[1].first_token - partner->first_token) >=
           count;
}

struct pk_part_weight pk_weigh_part(const struct pk_inlined_part *part, const struct pk_cfg *cfg,
                                    const struct pk_cfg *other, const uint32_t *partners) {
    struct pk_part_weight weight = {0};
    for (size_t i = 0; i < part->graph->block_count; i++) {
        uint32_t node = cfg->node_of_block[part->blocks[i]];
        if (node == PK_NONE || pk_block_only_jumps(&part->graph->blocks[i]))
            continue;
        uint32_t partner = partners[node];
        weight.all += (double)cfg->nodes[node].count;
        if (partner != PK_NONE && (!part->depth || is_found_in(part->graph, i, other, partner)))
            weight.kept += (double)PK_MIN(cfg->nodes[node].count, other->nodes[partner].count);
    }
    return weight;
}

static void copy_edges(const struct pk_inlined_part *part,
                       const struct pk_carried_function *carried, struct pk_body *body) {
    const struct pk_graph *graph = part->graph;
    for (size_t i = 0; i < graph->block_count; i++)
        body->runs[i] = pk_cfg_block_count(&carried->cfg, part->blocks[i]);
    for (size_t i = 0; i < graph->edge_count; i++)
        body->edges[i] = part->edges[i] != PK_NONE ? carried->record.counts[part->edges[i]]
                                                   : body->runs[i ? graph->edges[i].from : 0];
}

pk_error *pk_body_of_part(const struct pk_inlined *inlined, uint32_t part,
                          const struct pk_carried_function *carried, struct pk_arena *arena,
                          struct pk_body **body) {
    const struct pk_inlined_part *own = &inlined->parts[part];
    const struct pk_graph *graph = own->graph, *whole = &inlined->graph;
    size_t site_count = pk_graph_value_site_count(graph);
    struct pk_body made = {graph,
                           pk_arena_allocate(arena, graph->edge_count, sizeof *made.edges),
                           pk_arena_allocate(arena, graph->block_count, sizeof *made.runs),
                           pk_arena_allocate(arena, graph->select_count, sizeof *made.selects),
                           pk_arena_zeroed(arena, site_count, sizeof *made.sites),
                           pk_arena_allocate(arena, graph->call_count, sizeof *made.is_counted),
                           pk_weigh_part(own, &carried->cfg, &carried->old, carried->old_node),
                           .factor = 1};
    PK_TRY_ALLOC(made.edges && made.runs && made.selects && made.sites && made.is_counted);
    copy_edges(own, carried, &made);
    for (size_t i = 0; i < graph->call_count; i++)
        made.is_counted[i] = true;
    for (size_t i = 0; i < graph->select_count; i++)
        made.selects[i] = carried->record.counts[whole->counter_count + own->sites[i]];
    for (size_t i = 0; i < site_count; i++) {
        uint32_t place = own->sites[graph->select_count + i] - whole->select_count;
        PK_TRY(pk_scale_values(&carried->record.sites[place], 1, arena, &made.sites[i]));
    }
    PK_TRY_ALLOC(*body = pk_arena_copy(arena, &made, 1, sizeof made));
    return NULL;
}

static void add_scaled(uint64_t *sum, uint64_t count, const struct pk_body *body) {
    *sum = PK_MIN(pk_saturating_add(*sum, pk_scaled_count(count, body->factor)), PK_COUNTER_CAP);
}

/* An arc stands for a run of edges, and has the count of the first. */
static void sum_edges(const struct pk_body *first, struct pk_cfg *cfg) {
    for (const struct pk_body *body = first; body; body = body->next) {
        add_scaled(&cfg->entry_count, body->edges[0], body);
        for (size_t i = 0; i < cfg->node_count; i++) {
            const struct pk_graph_block *block = cfg->nodes[i].block;
            add_scaled(&cfg->nodes[i].count, body->runs[block - cfg->graph->blocks], body);
            for (size_t edge = block->first_edge; edge < block[1].first_edge; edge++)
                add_scaled(&cfg->arcs[cfg->arc_of_edge[edge]].count, body->edges[edge], body);
        }
    }
}

/* Keeps the site's values distinct, and leaves out those past the limit of the format. */
static void add_values(const struct pk_site *from, const struct pk_body *body,
                       struct pk_site *sum) {
    for (size_t i = 0; i < from->count; i++) {
        size_t k = 0;
        while (k < sum->count && sum->values[k].value != from->values[i].value)
            k++;
        if (k == sum->count) {
            if (k == PK_MAX_SITE_VALUES || !pk_scaled_count(from->values[i].count, body->factor))
                continue;
            sum->values[sum->count++] = (struct pk_value){from->values[i].value};
        }
        add_scaled(&sum->values[k].count, from->values[i].count, body);
    }
}

static pk_error *sum_sites(const struct pk_body *first, const struct pk_cfg *cfg,
                           struct pk_arena *arena, struct pk_record_data *record) {
    const struct pk_graph *graph = cfg->graph;
    for (size_t i = 0; i < graph->select_count; i++) {
        uint64_t *count = &record->counts[graph->counter_count + i];
        for (const struct pk_body *body = first; body; body = body->next)
            add_scaled(count, body->selects[i], body);
        *count = PK_MIN(*count, pk_cfg_block_count(cfg, graph->sites[i].block));
    }
    for (size_t i = 0; i < pk_site_total(record); i++) {
        size_t room = 0;
        for (const struct pk_body *body = first; body; body = body->next)
            room += body->sites[i].count;
        PK_TRY_ALLOC(record->sites[i].values =
                         pk_arena_allocate(arena, room, sizeof(struct pk_value)));
        for (const struct pk_body *body = first; body; body = body->next)
            add_values(&body->sites[i], body, &record->sites[i]);
    }
    return NULL;
}

pk_error *pk_sum_bodies(const struct pk_body *first, bool is_balanced, struct pk_arena *scratch,
                        struct pk_arena *arena, struct pk_record_data *record) {
    const struct pk_graph *graph = first->graph;
    PK_TRY(pk_empty_record(graph, arena, record));
    if (is_balanced) {
        for (size_t i = 0; i < graph->edge_count; i++)
            if (graph->edges[i].counter < PK_GRAPH_NEVER)
                record->counts[graph->edges[i].counter] = first->edges[i];
        memcpy(record->counts + graph->counter_count, first->selects,
               graph->select_count * sizeof *first->selects);
        record->sites = first->sites;
        return NULL;
    }
    struct pk_cfg cfg;
    PK_TRY(pk_cfg_make(graph, scratch, &cfg));
    sum_edges(first, &cfg);
    PK_TRY(pk_conserve_flow(&cfg, scratch));
    pk_fill_counters(&cfg, record);
    return sum_sites(first, &cfg, arena, record);
}

double pk_body_outside_entries(const struct pk_body *body) {
    double entries = (double)body->edges[0];
    for (size_t i = 0; i < body->graph->call_count; i++)
        if (body->graph->calls[i].callee == body->graph->name)
            entries -= (double)body->runs[body->graph->calls[i].block];
    return entries;
}

bool pk_body_is_mostly_loop(const struct pk_body *body) {
    const double most_runs_per_entry = 4;
    uint64_t hottest = 0;
    for (size_t i = 0; i < body->graph->block_count; i++)
        hottest = PK_MAX(hottest, body->runs[i]);
    return (double)hottest > most_runs_per_entry * pk_body_outside_entries(body);
}
