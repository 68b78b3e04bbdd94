/* As in a compiler, a callee's entry block continues the block of the call, and the rest of that
 * block continues the callee's return block. Each such chain becomes one block. */
#include "convert/rebase/inlining.h"

#include "convert/rebase/function/function.h"

enum { MAX_DEPTH = 3, MAX_PARTS = 128, MAX_CALLEE_BLOCKS = 400, MAX_BLOCKS = 4000 };

/* A block of a part, or what is left of it after an inlined call. */
struct segment {
    const struct pk_inlined_part *part;
    uint32_t block;
    uint32_t next;   /* in its chain, or PK_NONE */
    uint32_t number; /* of the chain's block */
    bool continues;  /* another segment comes before it */
};

/* The only block that returns; else PK_NONE. */
static uint32_t return_block(const struct pk_graph *graph) {
    uint32_t found = PK_NONE;
    for (uint32_t i = 0; i < graph->block_count; i++)
        if (graph->blocks[i].terminator == PK_ENDS_IN_RETURN) {
            if (found != PK_NONE)
                return PK_NONE;
            found = i;
        }
    return found;
}

/* Also adds its sizes to those of the whole graph, which are upper bounds until that is made. */
static pk_error *add_part(struct pk_inlined *inlined, struct pk_inlined_part part,
                          struct pk_arena *arena) {
    part.callees = pk_arena_nones(arena, part.graph->call_count);
    part.blocks = pk_arena_nones(arena, part.graph->block_count);
    part.edges = pk_arena_nones(arena, part.graph->edge_count);
    part.sites = pk_arena_nones(arena, pk_graph_site_count(part.graph));
    PK_TRY_ALLOC(part.callees && part.blocks && part.edges && part.sites);
    inlined->parts[inlined->part_count++] = part;
    inlined->graph.block_count += part.graph->block_count;
    inlined->graph.edge_count += part.graph->edge_count;
    inlined->graph.call_count += part.graph->call_count;
    inlined->graph.select_count += part.graph->select_count;
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; kind++)
        inlined->graph.site_counts[kind] += part.graph->site_counts[kind];
    return NULL;
}

static bool can_inline(const struct pk_inlined *inlined, uint32_t caller,
                       const struct pk_graph *callee) {
    for (uint32_t i = caller; i != PK_NONE; i = inlined->parts[i].caller)
        if (inlined->parts[i].graph == callee)
            return false;
    return inlined->part_count < MAX_PARTS && callee->block_count <= MAX_CALLEE_BLOCKS &&
           inlined->graph.block_count + callee->block_count <= MAX_BLOCKS &&
           return_block(callee) != PK_NONE;
}

static pk_error *choose_parts(const struct pk_graphs *graphs, pk_inline_choice *choose,
                              const void *arg, struct pk_arena *arena, struct pk_inlined *inlined) {
    for (uint32_t i = 0; i < inlined->part_count && inlined->parts[i].depth < MAX_DEPTH; i++) {
        const struct pk_inlined_part *part = &inlined->parts[i];
        for (uint32_t call = 0; call < part->graph->call_count; call++) {
            uint32_t callee = choose(arg, part->graph->calls[call].callee);
            if (callee == PK_NONE || !can_inline(inlined, i, &graphs->list.items[callee]))
                continue;
            part->callees[call] = inlined->part_count;
            PK_TRY(add_part(inlined,
                            (struct pk_inlined_part){&graphs->list.items[callee], callee, i, call,
                                                     part->depth + 1},
                            arena));
        }
    }
    return NULL;
}

/* Leaves in each part's `blocks` their first segments. `lasts` has room for every segment. Callees
 * are chained before their callers, so that their last segments are known. Gives their number. */
static uint32_t chain_segments(struct pk_inlined *inlined, struct segment *segments,
                               uint32_t *lasts) {
    uint32_t count = 0;
    for (const struct pk_inlined_part *part = inlined->parts;
         part < inlined->parts + inlined->part_count; part++)
        for (uint32_t block = 0; block < part->graph->block_count; block++, count++) {
            segments[count] = (struct segment){part, block, PK_NONE};
            part->blocks[block] = lasts[count] = count;
        }
    for (const struct pk_inlined_part *part = inlined->parts + inlined->part_count;
         part-- > inlined->parts;)
        for (size_t call = 0; call < part->graph->call_count; call++) {
            if (part->callees[call] == PK_NONE)
                continue;
            const struct pk_inlined_part *callee = &inlined->parts[part->callees[call]];
            uint32_t block = part->graph->calls[call].block, *last = &lasts[part->blocks[block]];
            segments[*last].next = callee->blocks[0];
            segments[callee->blocks[0]].continues = true;
            segments[lasts[callee->blocks[return_block(callee->graph)]]].next = *last = count;
            segments[count++] = (struct segment){part, block, PK_NONE, .continues = true};
        }
    return count;
}

/* A fingerprint has no order, so a block's tokens go with each of its chains, once. Gives the last
 * segment. */
static const struct segment *join_tokens(const struct segment *segments, uint32_t first,
                                         uint16_t *tokens, uint32_t *count) {
    const struct segment *at = &segments[first], *seen[MAX_DEPTH + 1] = {0};
    for (*count = 0;; at = &segments[at->next]) {
        const struct pk_graph_block *block = &at->part->graph->blocks[at->block];
        const struct segment **before = &seen[at->part->depth];
        if (!*before || (*before)->part != at->part || (*before)->block != at->block) {
            uint32_t added = block[1].first_token - block->first_token;
            memcpy(tokens + *count, at->part->graph->tokens + block->first_token,
                   added * sizeof *tokens);
            bool needs_sorting = *count > 0;
            *count += added;
            if (needs_sorting)
                pk_sort_tokens(tokens, *count);
            *count = PK_MIN(*count, PK_MAX_BLOCK_TOKENS);
        }
        *before = at;
        if (at->next == PK_NONE)
            return at;
    }
}

static void make_blocks(struct pk_inlined *inlined, struct segment *segments, uint32_t count) {
    struct pk_graph *whole = &inlined->graph;
    whole->block_count = 0;
    for (uint32_t first = 0; first < count; first++) {
        for (uint32_t i = first; !segments[first].continues && i != PK_NONE; i = segments[i].next)
            segments[i].number = whole->block_count;
        whole->block_count += !segments[first].continues;
    }
    for (size_t i = 0; i < inlined->part_count; i++)
        for (size_t k = 0; k < inlined->parts[i].graph->block_count; k++)
            inlined->parts[i].blocks[k] = segments[inlined->parts[i].blocks[k]].number;
    uint32_t edges = 1, tokens = 0;
    whole->edges[0] = (struct pk_graph_edge){PK_OUTSIDE, 0, inlined->parts->edges[0] = 0};
    for (uint32_t first = 0; first < count; first++) {
        if (segments[first].continues)
            continue;
        uint32_t added, number = segments[first].number;
        const struct segment *last = join_tokens(segments, first, whole->tokens + tokens, &added);
        const struct pk_graph_block *ending = &last->part->graph->blocks[last->block];
        whole->blocks[number] = *ending;
        whole->blocks[number].first_edge = edges;
        whole->blocks[number].first_token = tokens;
        tokens += added;
        for (uint32_t i = ending->first_edge; i < ending[1].first_edge; i++, edges++) {
            const struct pk_graph_edge *edge = &last->part->graph->edges[i];
            uint32_t to = edge->to == PK_OUTSIDE ? PK_OUTSIDE : last->part->blocks[edge->to];
            whole->edges[edges] = (struct pk_graph_edge){number, to, edges, edge->label};
            last->part->edges[i] = edges;
        }
    }
    whole->blocks[whole->block_count] = (struct pk_graph_block){edges, tokens};
    whole->edge_count = whole->counter_count = edges;
}

/* Group 0 is the selects, and the others are the kinds of value sites. */
static uint32_t group_size(const struct pk_graph *graph, unsigned group) {
    return group ? graph->site_counts[group - 1] : graph->select_count;
}

static void copy_sites_and_calls(struct pk_inlined *inlined) {
    struct pk_graph *whole = &inlined->graph;
    uint32_t places[PK_VALUE_KIND_COUNT + 1] = {0};
    for (unsigned group = 0; group < PK_VALUE_KIND_COUNT; group++)
        places[group + 1] = places[group] + group_size(whole, group);
    whole->call_count = 0;
    for (const struct pk_inlined_part *part = inlined->parts;
         part < inlined->parts + inlined->part_count; part++) {
        const struct pk_graph *graph = part->graph;
        for (unsigned group = 0, i = 0; group <= PK_VALUE_KIND_COUNT; group++)
            for (uint32_t end = i + group_size(graph, group); i < end; i++)
                whole->sites[part->sites[i] = places[group]++] = (struct pk_graph_site){
                    part->blocks[graph->sites[i].block], graph->sites[i].value};
        for (size_t i = 0; i < graph->call_count; i++)
            if (part->callees[i] == PK_NONE)
                whole->calls[whole->call_count++] = (struct pk_graph_call){
                    part->blocks[graph->calls[i].block], graph->calls[i].callee};
    }
}

pk_error *pk_inline_calls(const struct pk_graphs *graphs, uint32_t function,
                          pk_inline_choice *choose, const void *arg, struct pk_arena *arena,
                          struct pk_inlined *inlined) {
    const struct pk_graph *root = &graphs->list.items[function];
    *inlined = (struct pk_inlined){
        {root->name}, pk_arena_allocate(arena, choose ? MAX_PARTS : 1, sizeof *inlined->parts)};
    PK_TRY_ALLOC(inlined->parts);
    PK_TRY(add_part(inlined, (struct pk_inlined_part){root, function, PK_NONE}, arena));
    PK_TRY(choose ? choose_parts(graphs, choose, arg, arena, inlined) : NULL);
    struct pk_graph *whole = &inlined->graph;
    size_t room = whole->block_count + inlined->part_count, tokens = 0;
    for (size_t i = 0; i < inlined->part_count; i++)
        tokens += pk_graph_token_count(inlined->parts[i].graph) + PK_MAX_BLOCK_TOKENS;
    struct segment *segments = pk_arena_allocate(arena, room, sizeof *segments);
    uint32_t *lasts = pk_arena_allocate(arena, room, sizeof *lasts);
    whole->blocks = pk_arena_allocate(arena, room, sizeof *whole->blocks);
    whole->edges = pk_arena_allocate(arena, whole->edge_count, sizeof *whole->edges);
    whole->tokens = pk_arena_allocate(arena, tokens, sizeof *whole->tokens);
    whole->sites = pk_arena_allocate(arena, pk_graph_site_count(whole), sizeof *whole->sites);
    whole->calls = pk_arena_allocate(arena, whole->call_count, sizeof *whole->calls);
    PK_TRY_ALLOC(segments && lasts && whole->blocks && whole->edges && whole->tokens &&
                 whole->sites && whole->calls);
    make_blocks(inlined, segments, chain_segments(inlined, segments, lasts));
    copy_sites_and_calls(inlined);
    return NULL;
}

static pk_error *copy_site_counts(const struct pk_inlined *inlined,
                                  const struct pk_inlined_part *part,
                                  const struct pk_record_data *own, double share,
                                  struct pk_arena *arena, struct pk_record_data *record) {
    const struct pk_graph *graph = part->graph;
    const uint32_t *place = part->sites;
    for (size_t i = 0; i < graph->select_count; i++)
        record->counts[inlined->graph.counter_count + *place++] =
            pk_scaled_count(own->counts[graph->counter_count + i], share);
    for (unsigned kind = 0; kind < PK_VALUE_KIND_COUNT; place += graph->site_counts[kind++])
        for (size_t i = 0;
             own->site_counts[kind] == graph->site_counts[kind] && i < own->site_counts[kind]; i++)
            PK_TRY(pk_scale_values(&own->sites[pk_sites_before(own, kind) + i], share, arena,
                                   &record->sites[place[i] - inlined->graph.select_count]));
    return NULL;
}

pk_error *pk_inlined_record(const struct pk_inlined *inlined,
                            const struct pk_record_data *const *records, struct pk_arena *arena,
                            struct pk_record_data *record, double *shares) {
    struct pk_block_function *solved =
        pk_arena_allocate(arena, inlined->part_count, sizeof *solved);
    PK_TRY_ALLOC(solved);
    PK_TRY(pk_empty_record(&inlined->graph, arena, record));
    for (size_t i = 0; i < inlined->part_count; i++) {
        const struct pk_inlined_part *part = &inlined->parts[i];
        PK_TRY(pk_graph_solve(part->graph, records[part->function], arena, &solved[i]));
        shares[i] = 1;
        if (i) {
            uint32_t block = inlined->parts[part->caller].graph->calls[part->call].block;
            uint64_t entries = solved[i].edges[0].count, calls = solved[part->caller].counts[block];
            shares[i] = shares[part->caller] * pk_count_ratio(PK_MIN(calls, entries), entries);
        }
        for (size_t k = 0; k < part->graph->edge_count; k++)
            if (part->edges[k] != PK_NONE)
                record->counts[part->edges[k]] =
                    pk_scaled_count(solved[i].edges[k].count, shares[i]);
        PK_TRY(copy_site_counts(inlined, part, records[part->function], shares[i], arena, record));
    }
    return NULL;
}
