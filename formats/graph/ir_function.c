/* The compiler counts an edge in its source block if that has no other way out, else in its target
 * if that has no other way in, else in a new block on the edge. This file undoes that. */
#include "formats/graph/ir_function.h"

struct block_state {
    uint32_t predecessors;
    uint32_t edge_in; /* the last; the only one if there is one predecessor */
    uint32_t number;  /* in the graph, or PK_NONE */
    uint32_t parent;  /* among the blocks that the spanning tree has joined so far */
    bool is_split_edge;
};

struct builder {
    struct pk_ir_function *function;
    struct block_state *states; /* one for each block, and one for the outside */
    struct pk_graph graph;
    uint32_t entry_counter;
};

static pk_error *misplaced(const char *what) {
    return pk_error_advise(
        pk_error_new(PK_ERROR_MALFORMED, "its %s are not where instrumentation puts them", what),
        "dump the IR right after instrumentation, since later passes move and copy them");
}

static void find_predecessors(struct builder *builder) {
    const struct pk_ir_function *function = builder->function;
    for (size_t i = 0; i <= function->blocks.count; i++)
        builder->states[i] = (struct block_state){.number = PK_NONE, .parent = (uint32_t)i};
    for (size_t i = 0; i < function->edges.count; i++) {
        struct block_state *target = &builder->states[function->edges.items[i].to];
        target->predecessors++;
        target->edge_in = (uint32_t)i;
    }
}

/* The only edge into the block, if its source has other edges too. */
static struct pk_graph_edge *edge_from_choice(const struct builder *builder, size_t block) {
    const struct pk_ir_function *function = builder->function;
    if (builder->states[block].predecessors != 1)
        return NULL;
    struct pk_graph_edge *edge = &function->edges.items[builder->states[block].edge_in];
    return function->blocks.items[edge->from].edge_count > 1 ? edge : NULL;
}

static void rejoin_split_edges(struct builder *builder) {
    struct pk_ir_function *function = builder->function;
    for (size_t i = 1; i < function->blocks.count; i++) {
        const struct pk_ir_block *block = &function->blocks.items[i];
        struct pk_graph_edge *edge = edge_from_choice(builder, i);
        if (!edge || !block->may_be_split_edge || block->counter_count != 1 ||
            block->edge_count != 1)
            continue;
        uint32_t target = function->edges.items[block->kept.first_edge].to;
        if (builder->states[target].predecessors > 1) {
            edge->to = target;
            edge->counter = block->counters[0];
            builder->states[i].is_split_edge = true;
        }
    }
}

/* Afterwards a block has a counter only if it belongs to the edge that leaves the function. */
static pk_error *move_counters_to_edges(struct builder *builder) {
    struct pk_ir_function *function = builder->function;
    for (size_t i = 0; i < function->blocks.count; i++) {
        struct pk_ir_block *block = &function->blocks.items[i];
        if (builder->states[i].is_split_edge || !block->counter_count)
            continue;
        struct pk_graph_edge *edge_in = edge_from_choice(builder, i);
        if (i == 0 || edge_in)
            *(i ? &edge_in->counter : &builder->entry_counter) =
                block->counters[--block->counter_count];
        if (block->counter_count > 1 || (block->counter_count && block->edge_count > 1))
            return misplaced("counters");
        if (block->counter_count && block->edge_count)
            function->edges.items[block->kept.first_edge].counter = block->counters[0];
    }
    return NULL;
}

/* The compiler numbers blocks as it meets them while it lists the edges. */
static void number_blocks(struct builder *builder, uint32_t *order) {
    const struct pk_ir_function *function = builder->function;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        const struct pk_ir_block *block = &function->blocks.items[i];
        if (builder->states[i].is_split_edge)
            continue;
        builder->graph.edge_count += PK_MAX(block->edge_count, 1);
        for (uint32_t k = 0; k <= block->edge_count; k++) {
            uint32_t met = k ? function->edges.items[block->kept.first_edge + k - 1].to : i;
            if (builder->states[met].number == PK_NONE) {
                builder->states[met].number = builder->graph.block_count;
                order[builder->graph.block_count++] = met;
            }
        }
    }
}

/* Gives its length. An unrolled loop must not fill it with copies of one token. */
static uint32_t make_fingerprint(uint16_t *tokens, uint32_t count, uint16_t *fingerprint) {
    enum { MAX_COPIES = 4 };
    pk_sort_tokens(tokens, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count && kept < PK_MAX_BLOCK_TOKENS; i++)
        if (i < MAX_COPIES || tokens[i] != tokens[i - MAX_COPIES])
            fingerprint[kept++] = tokens[i];
    return kept;
}

static void copy_blocks(struct builder *builder, const uint32_t *order) {
    const struct pk_ir_function *function = builder->function;
    struct pk_graph *graph = &builder->graph;
    uint32_t edges = 0, tokens = 0;
    graph->edges[edges++] = (struct pk_graph_edge){PK_OUTSIDE, 0, builder->entry_counter};
    for (uint32_t number = 0; number < graph->block_count; number++) {
        const struct pk_ir_block *block = &function->blocks.items[order[number]];
        graph->blocks[number] = block->kept;
        graph->blocks[number].first_edge = edges;
        graph->blocks[number].first_token = tokens;
        if (!block->edge_count)
            graph->edges[edges++] = (struct pk_graph_edge){
                number, PK_OUTSIDE, block->counter_count ? block->counters[0] : PK_GRAPH_ON_TREE};
        for (uint32_t k = 0; k < block->edge_count; k++) {
            struct pk_graph_edge edge = function->edges.items[block->kept.first_edge + k];
            graph->edges[edges++] = (struct pk_graph_edge){number, builder->states[edge.to].number,
                                                           edge.counter, edge.label};
        }
        if (block->token_count)
            tokens += make_fingerprint(&function->tokens.items[block->kept.first_token],
                                       block->token_count, &graph->tokens[tokens]);
    }
    graph->blocks[graph->block_count] = (struct pk_graph_block){edges, tokens};
}

static uint32_t root_of(struct builder *builder, uint32_t block) {
    struct block_state *states = builder->states;
    uint32_t at = block == PK_OUTSIDE ? builder->graph.block_count : block;
    while (states[at].parent != at)
        at = states[at].parent = states[states[at].parent].parent;
    return at;
}

/* 0 for an ordinary edge, 1 for one that may have no place for a counter, 2 for one never seen. */
static unsigned counting_difficulty(const struct builder *builder, const uint32_t *order,
                                    uint32_t number) {
    const struct pk_graph_edge *edge = &builder->graph.edges[number];
    if (edge->from == PK_OUTSIDE || edge->to == PK_OUTSIDE)
        return 0;
    const struct pk_ir_block *blocks = builder->function->blocks.items;
    const struct pk_graph_block *source = &builder->graph.blocks[edge->from];
    if (blocks[order[edge->from]].suspends && number == source->first_edge)
        return 2;
    return (blocks[order[edge->to]].is_pad || source->terminator == PK_ENDS_IN_OTHER_CHOICE) &&
           builder->states[order[edge->to]].predecessors > 1;
}

/* An edge without a counter that closes a cycle of such edges cannot be solved. */
static void find_uncountable_edges(struct builder *builder, const uint32_t *order) {
    struct pk_graph *graph = &builder->graph;
    for (unsigned round = 0; round <= 2; round++)
        for (uint32_t i = 0; i < graph->edge_count; i++) {
            struct pk_graph_edge *edge = &graph->edges[i];
            if (edge->counter != PK_GRAPH_ON_TREE ||
                counting_difficulty(builder, order, i) != round)
                continue;
            uint32_t from = root_of(builder, edge->from), to = root_of(builder, edge->to);
            if (from == to)
                edge->counter = PK_GRAPH_NEVER;
            builder->states[from].parent = to;
        }
}

static int by_group_and_index(const void *left, const void *right) {
    const struct pk_ir_site *a = left, *b = right;
    return a->group != b->group ? PK_COMPARE(a->group, b->group) : PK_COMPARE(a->index, b->index);
}

static pk_error *copy_sites(struct builder *builder) {
    struct pk_ir_function *function = builder->function;
    struct pk_graph *graph = &builder->graph;
    if (function->sites.count)
        qsort(function->sites.items, function->sites.count, sizeof *function->sites.items,
              by_group_and_index);
    for (size_t i = 0; i < function->sites.count; i++) {
        const struct pk_ir_site *site = &function->sites.items[i];
        uint32_t due = site->group ? graph->site_counts[site->group - 1]++
                                   : graph->counter_count + graph->select_count++;
        if (site->index != due)
            return misplaced(site->group ? "value sites" : "counters");
        graph->sites[i] = site->kept;
        graph->sites[i].block = builder->states[site->kept.block].number;
    }
    for (; graph->call_count < function->calls.count; graph->call_count++) {
        struct pk_graph_call call = function->calls.items[graph->call_count];
        call.block = builder->states[call.block].number;
        graph->calls[graph->call_count] = call;
    }
    return graph->counter_count + graph->select_count == function->counter_total
               ? NULL
               : misplaced("counters");
}

static pk_error *build(struct builder *builder, uint32_t *order, struct pk_graphs *graphs) {
    const struct pk_ir_function *function = builder->function;
    struct pk_graph *graph = &builder->graph;
    find_predecessors(builder);
    rejoin_split_edges(builder);
    PK_TRY(move_counters_to_edges(builder));
    graph->edge_count = 1;
    number_blocks(builder, order);
    struct pk_arena *arena = &graphs->arena;
    graph->edges = pk_arena_allocate(arena, graph->edge_count, sizeof *graph->edges);
    graph->blocks = pk_arena_allocate(arena, graph->block_count + 1, sizeof *graph->blocks);
    graph->tokens = pk_arena_allocate(arena, function->tokens.count, sizeof *graph->tokens);
    graph->sites = pk_arena_allocate(arena, function->sites.count, sizeof *graph->sites);
    graph->calls = pk_arena_allocate(arena, function->calls.count, sizeof *graph->calls);
    PK_TRY_ALLOC(graph->edges && graph->blocks && graph->tokens && graph->sites && graph->calls);
    copy_blocks(builder, order);
    find_uncountable_edges(builder, order);
    bool is_sound;
    PK_TRY(pk_graph_count_counters(graph, &is_sound));
    if (!is_sound)
        return misplaced("counters");
    PK_TRY(copy_sites(builder));
    return pk_graphs_adopt(graphs, graph);
}

pk_error *pk_ir_function_to_graph(struct pk_ir_function *function, struct pk_graphs *graphs) {
    size_t count = function->blocks.count;
    struct builder builder = {function, pk_allocate(count + 1, sizeof *builder.states),
                              function->graph, PK_GRAPH_ON_TREE};
    uint32_t *order = pk_allocate(count, sizeof *order);
    pk_error *error =
        builder.states && order ? build(&builder, order, graphs) : pk_error_no_memory();
    free(builder.states);
    free(order);
    return error;
}
