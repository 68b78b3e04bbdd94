/* A matched block keeps its old count as a target. Probabilities alone would not do, since loops
 * multiply their errors, so they only fill the gaps between the matched blocks. A minimum-cost flow
 * then reconciles everything, and changes first what is least certain. */
#include "convert/rebase/function/estimate.h"

#include "convert/rebase/function/circulation.h"

#include <math.h>

/* The cost of changing a count by one, by where the count comes from. */
enum trust {
    GUESSED = 1,
    BORROWED = 3,
    DOUBTFUL_BLOCK = 4,
    CARRIED = 8,
    MATCHED_BLOCK = 16,
    ENTRY = 64
};
enum { SWEEPS = 4, LOOP_WORK_PER_ARC = 64 };

static const double likely_odds = 2000, loop_odds = 3, most_iterations = 10000,
                    least_kept_share = 0.8;
/* Borrowed odds can say that a new loop never ends, and it would then outweigh the whole program.
 */
static const double most_guessed_rounds = 16, most_borrowed_rounds = 1000;
static const float sure_confidence = 0.7F;

enum exit_kind { RETURN, ANY_EXIT };

struct node_estimate {
    double count, trust;
    double limit;       /* that its calls put on it */
    double old_runs;    /* of its partner, its condition or its callees in the old program, or 0 */
    double demand;      /* of the matched nodes that can be reached only through it, or negative */
    double most_runs;   /* as the header of a loop */
    double most_rounds; /* for each time that its loop is entered, if that loop is new; else 0 */
    double iterations;  /* of the loop that it heads, unless it is an anchor; else 1 */
    double reached;     /* the share of one iteration of some loop that comes here */
    uint32_t loop_end;  /* the last node that leads back to it, or 0 */
    bool reaches[2];    /* by enum exit_kind: some path leaves the function in that way */
};

struct arc_estimate {
    double share, count;
    enum trust trust;
};

struct estimator {
    const struct pk_block_match *match;
    const struct pk_evidence *evidence;
    struct pk_cfg *cfg;
    struct node_estimate *nodes;
    struct arc_estimate *arcs;
    uint32_t *stack;        /* room for every node */
    float least_confidence; /* of a match whose old count is kept as a target */
    double hottest_old;     /* of the old blocks; infinite for a new function */
};

static bool is_matched(const struct estimator *estimator, uint32_t node) {
    return estimator->match->old_node[node] != PK_NONE;
}

/* The count of such a node is known, and that of any other follows from the odds. */
static bool is_anchor(const struct estimator *estimator, uint32_t node) {
    return is_matched(estimator, node) &&
           estimator->match->confidence[node] >= estimator->least_confidence;
}

/* Marks the nodes that lead to such an exit. */
static void mark_exits(struct estimator *estimator, enum exit_kind kind) {
    const struct pk_cfg *cfg = estimator->cfg;
    size_t depth = 0;
    for (uint32_t node = 0; node < cfg->node_count; node++) {
        uint8_t terminator = cfg->nodes[node].block->terminator;
        if (terminator == PK_ENDS_IN_RETURN ||
            (kind == ANY_EXIT && terminator == PK_ENDS_ABNORMALLY)) {
            estimator->stack[depth++] = node;
            estimator->nodes[node].reaches[kind] = true;
        }
    }
    while (depth) {
        const struct pk_node *node = &cfg->nodes[estimator->stack[--depth]];
        for (size_t i = node->first_in; i < node[1].first_in; i++) {
            uint32_t from = cfg->arcs[cfg->arcs_in[i]].from;
            if (!estimator->nodes[from].reaches[kind])
                estimator->stack[depth++] = from;
            estimator->nodes[from].reaches[kind] = true;
        }
    }
}

/* A block cannot have run more often than the functions that it calls. */
static void find_limits(struct estimator *estimator) {
    const struct pk_cfg *cfg = estimator->cfg;
    for (size_t i = 0; i < cfg->node_count; i++)
        estimator->nodes[i] =
            (struct node_estimate){.limit = INFINITY, .most_runs = INFINITY, .iterations = 1};
    for (size_t i = 0; i < cfg->graph->call_count; i++) {
        const struct pk_graph_call *call = &cfg->graph->calls[i];
        uint32_t node = cfg->node_of_block[call->block];
        uint64_t entries = estimator->evidence->entry_counts[call->callee];
        if (node != PK_NONE && entries != PK_UNKNOWN)
            estimator->nodes[node].limit = PK_MIN(estimator->nodes[node].limit, (double)entries);
    }
}

static double demand_on(const struct estimator *estimator, size_t arc) {
    uint32_t to = estimator->cfg->arcs[arc].to;
    return to != PK_OUTSIDE && pk_cfg_in_degree(estimator->cfg, to) == 1
               ? estimator->nodes[to].demand
               : -1;
}

static void find_old_counts(struct estimator *estimator) {
    const struct pk_block_match *match = estimator->match;
    const struct pk_cfg *cfg = estimator->cfg;
    estimator->hottest_old = match->old ? 0 : INFINITY;
    for (size_t i = 0; match->old && i < match->old->node_count; i++)
        estimator->hottest_old = PK_MAX(estimator->hottest_old, (double)match->old->nodes[i].count);
    for (uint32_t node = cfg->node_count; node-- > 0;) {
        struct node_estimate *own = &estimator->nodes[node];
        const struct pk_graph_block *block = cfg->nodes[node].block;
        if (match->old && is_matched(estimator, node)) {
            own->demand = own->old_runs = (double)match->old->nodes[match->old_node[node]].count;
            own->count = is_anchor(estimator, node) ? own->demand : 0;
            own->trust = match->confidence[node] *
                         (double)(is_anchor(estimator, node) ? MATCHED_BLOCK : DOUBTFUL_BLOCK);
            continue;
        }
        if (block->terminator == PK_ENDS_IN_BRANCH)
            own->old_runs = pk_precedent_runs(estimator->evidence->in_program, block->condition);
        if (own->limit > 0 && !isinf(own->limit) &&
            (own->old_runs == 0 || own->limit < own->old_runs))
            own->old_runs = own->limit;
        own->demand = -1;
        for (size_t i = cfg->nodes[node].first_out; i < cfg->nodes[node + 1].first_out; i++)
            if (demand_on(estimator, i) >= 0)
                own->demand = PK_MAX(own->demand, 0) + demand_on(estimator, i);
    }
}

/* Turns the weights in `share` into shares. False if there is no weight. */
static bool normalize(struct estimator *estimator, uint32_t node, enum trust trust) {
    const struct pk_node *own = &estimator->cfg->nodes[node];
    double sum = 0;
    for (size_t i = own->first_out; i < own[1].first_out; i++)
        sum += estimator->arcs[i].share;
    for (size_t i = own->first_out; sum > 0 && i < own[1].first_out; i++) {
        estimator->arcs[i].share /= sum;
        estimator->arcs[i].trust = trust;
    }
    return sum > 0;
}

static bool share_as_before(struct estimator *estimator, uint32_t node, enum trust trust) {
    const struct pk_block_match *match = estimator->match;
    const struct pk_node *own = &estimator->cfg->nodes[node];
    for (size_t i = own->first_out; i < own[1].first_out; i++)
        estimator->arcs[i].share =
            match->old_arc[i] == PK_NONE ? 0 : (double)match->old->arcs[match->old_arc[i]].count;
    return normalize(estimator, node, trust);
}

static bool share_by_precedent(struct estimator *estimator, uint32_t node,
                               const pk_precedents *precedents) {
    const struct pk_node *own = &estimator->cfg->nodes[node];
    if (own->block->terminator != PK_ENDS_IN_BRANCH && own->block->terminator != PK_ENDS_IN_SWITCH)
        return false;
    for (size_t i = own->first_out; i < own[1].first_out; i++) {
        double share =
            pk_precedent_share(precedents, own->block->condition, estimator->cfg->arcs[i].label);
        estimator->arcs[i].share = PK_MAX(share, 0);
    }
    return normalize(estimator, node, BORROWED);
}

/* A new way to choose among old blocks, as when a switch becomes a table of labels. */
static bool share_by_demand(struct estimator *estimator, uint32_t node) {
    const struct pk_node *own = &estimator->cfg->nodes[node];
    size_t known = 0;
    for (size_t i = own->first_out; i < own[1].first_out; i++) {
        known += demand_on(estimator, i) >= 0;
        estimator->arcs[i].share = PK_MAX(demand_on(estimator, i), 0);
    }
    return known >= 2 && normalize(estimator, node, BORROWED);
}

/* An arc that starts the next round of a loop, or leads from its header into its body, is
 * likely. One that unwinds or cannot lead to a return is not taken. */
static double odds_of(const struct estimator *estimator, uint32_t node, uint32_t position) {
    const struct pk_cfg *cfg = estimator->cfg;
    const struct pk_graph_block *block = cfg->nodes[node].block;
    uint32_t to = cfg->arcs[cfg->nodes[node].first_out + position].to;
    if (to == PK_OUTSIDE)
        return 1;
    if ((block->terminator == PK_ENDS_IN_INVOKE && position) ||
        (estimator->nodes[node].reaches[RETURN] && !estimator->nodes[to].reaches[RETURN]))
        return 0;
    if (block->expected)
        return block->expected == position + 1 ? likely_odds : 1;
    return to <= node || (to <= estimator->nodes[node].loop_end) ? loop_odds : 1;
}

/* Whether the old counts of a matched node's arcs still describe the same choice. */
static bool chooses_as_before(const struct estimator *estimator, uint32_t node) {
    const struct pk_block_match *match = estimator->match;
    const struct pk_node *own = &estimator->cfg->nodes[node];
    const struct pk_graph_block *old = match->old->nodes[match->old_node[node]].block;
    if (own->block->terminator != PK_ENDS_IN_BRANCH)
        return old->terminator == own->block->terminator;
    return pk_conditions_agree(old, own->block) ||
           (pk_arc_is_kept(match, own->first_out) && pk_arc_is_kept(match, own->first_out + 1));
}

static void choose_shares(struct estimator *estimator, uint32_t node) {
    const struct pk_node *own = &estimator->cfg->nodes[node];
    bool has_partner = is_matched(estimator, node);
    bool was_choice = has_partner && (pk_arc_is_kept(estimator->match, own->first_out) ||
                                      pk_arc_is_kept(estimator->match, own[1].first_out - 1));
    if ((has_partner && chooses_as_before(estimator, node) &&
         share_as_before(estimator, node, CARRIED)) ||
        share_by_precedent(estimator, node, estimator->evidence->in_function) ||
        share_by_demand(estimator, node) ||
        (was_choice && share_as_before(estimator, node, BORROWED)) ||
        share_by_precedent(estimator, node, estimator->evidence->in_program))
        return;
    for (uint32_t i = own->first_out; i < own[1].first_out; i++)
        estimator->arcs[i].share = odds_of(estimator, node, i - own->first_out) + 1e-15;
    normalize(estimator, node, GUESSED);
}

/* A loop's nodes lie between its header and the last node that leads back to it. */
static void find_loop_ends(struct estimator *estimator) {
    const struct pk_cfg *cfg = estimator->cfg;
    for (size_t i = 0; i < cfg->arc_count; i++)
        if (cfg->arcs[i].to <= cfg->arcs[i].from)
            estimator->nodes[cfg->arcs[i].to].loop_end = cfg->arcs[i].from;
}

/* Follows one run of the header through the nodes that are no anchors, to see how much of it comes
 * back. Nested guesses multiply, so the loop may run only as often as something in it is known to
 * have.
 */
static void estimate_iterations(struct estimator *estimator, uint32_t header) {
    const struct pk_cfg *cfg = estimator->cfg;
    struct node_estimate *nodes = estimator->nodes;
    uint32_t end = nodes[header].loop_end;
    double back = 0, most_runs = INFINITY;
    for (uint32_t node = header; node <= end; node++)
        nodes[node].reached = node == header;
    for (uint32_t node = header; node <= end; node++) {
        double runs = nodes[node].reached * nodes[node].iterations;
        if (runs > 0.1 && nodes[node].old_runs > 0)
            most_runs = PK_MIN(most_runs, nodes[node].old_runs / PK_MIN(runs, 1));
        for (size_t i = cfg->nodes[node].first_out; i < cfg->nodes[node + 1].first_out; i++) {
            uint32_t to = cfg->arcs[i].to;
            if (to == header)
                back += runs * estimator->arcs[i].share;
            else if (to > node && to <= end && !is_anchor(estimator, to))
                nodes[to].reached += runs * estimator->arcs[i].share;
        }
    }
    nodes[header].iterations = 1 / PK_MAX(1 - back, 1 / most_iterations);
    if (!is_matched(estimator, header))
        nodes[header].most_rounds = isinf(most_runs) ? most_guessed_rounds : most_borrowed_rounds;
    nodes[header].most_runs = isinf(most_runs) ? estimator->hottest_old : most_runs;
}

static void find_iterations(struct estimator *estimator) {
    const struct pk_cfg *cfg = estimator->cfg;
    size_t budget = LOOP_WORK_PER_ARC * (size_t)cfg->arc_count;
    for (uint32_t node = cfg->node_count; node-- > 1;) {
        uint32_t end = estimator->nodes[node].loop_end;
        if (end < node || is_anchor(estimator, node))
            continue;
        size_t work = cfg->nodes[end + 1].first_out - cfg->nodes[node].first_out;
        if (work <= budget) {
            budget -= work;
            estimate_iterations(estimator, node);
        }
    }
}

/* Of a guessed two-way choice, a side gets no more than its calls allow. */
static void spread(struct estimator *estimator, uint32_t node) {
    const struct pk_cfg *cfg = estimator->cfg;
    uint32_t first = cfg->nodes[node].first_out, count = pk_cfg_out_degree(cfg, node);
    struct arc_estimate *arcs = &estimator->arcs[first];
    for (size_t i = 0; i < count; i++)
        arcs[i].count = estimator->nodes[node].count * arcs[i].share;
    if (cfg->nodes[node].block->terminator != PK_ENDS_IN_BRANCH || arcs->trust == CARRIED)
        return;
    for (size_t i = 0; i < 2; i++) {
        double limit = estimator->nodes[cfg->arcs[first + i].to].limit;
        double room = estimator->nodes[cfg->arcs[first + 1 - i].to].limit - arcs[1 - i].count;
        double moved = PK_MIN(arcs[i].count - limit, room);
        if (moved > 0) {
            arcs[i].count -= moved;
            arcs[1 - i].count += moved;
        }
    }
}

/* Each sweep corrects a header by what the last one left out of balance there. */
static void sweep(struct estimator *estimator) {
    const struct pk_cfg *cfg = estimator->cfg;
    for (uint32_t node = 0; node < cfg->node_count; node++) {
        struct node_estimate *own = &estimator->nodes[node];
        double entries = node ? 0 : (double)cfg->entry_count, repeats = 0;
        for (size_t i = cfg->nodes[node].first_in; i < cfg->nodes[node + 1].first_in; i++)
            *(cfg->arcs[cfg->arcs_in[i]].from < node ? &entries : &repeats) +=
                estimator->arcs[cfg->arcs_in[i]].count;
        if (!is_anchor(estimator, node)) {
            double count = own->count + (entries + repeats - own->count) * own->iterations;
            double most = PK_MAX(own->most_runs, 2 * entries);
            if (own->most_rounds > 0)
                most = PK_MIN(most, own->most_rounds * entries);
            own->count = PK_MIN(PK_MIN(PK_MAX(count, entries), most), 0x1p62);
        }
        spread(estimator, node);
    }
}

/* A change matters less where the count is large. */
static struct pk_flow_arc priced(uint32_t from, uint32_t to, double guess, double trust) {
    uint32_t cost = (uint32_t)(trust * 1024 / (ilogb(guess + 1) + 4));
    return (struct pk_flow_arc){from, to, cost, cost, (int64_t)(guess + 0.5)};
}

/* Node i is an arc from vertex 2i to 2i+1, and the last vertex is the outside. Counts are in
 * multiples of `unit`, which keeps their sum within range. Gives the number of arcs. */
static size_t make_network(const struct estimator *estimator, double unit,
                           struct pk_flow_arc *out) {
    const struct pk_cfg *cfg = estimator->cfg;
    uint32_t outside = 2 * cfg->node_count;
    size_t count = 0;
    for (uint32_t node = 0; node < cfg->node_count; node++)
        out[count++] = priced(2 * node, 2 * node + 1, estimator->nodes[node].count / unit,
                              estimator->nodes[node].trust);
    for (size_t i = 0; i < cfg->arc_count; i++) {
        const struct pk_arc *arc = &cfg->arcs[i];
        bool is_choice = pk_cfg_out_degree(cfg, arc->from) > 1;
        const struct arc_estimate *own = &estimator->arcs[i];
        /* An error path stays cold, but a borrowed share of 0 is as doubtful as any other. */
        bool is_ruled_out = own->trust != BORROWED && own->share < 1e-12;
        double trust = !is_choice ? 0 : is_ruled_out ? CARRIED : own->trust;
        out[count++] = priced(2 * arc->from + 1, arc->to == PK_OUTSIDE ? outside : 2 * arc->to,
                              estimator->arcs[i].count / unit, trust);
    }
    out[count++] = priced(outside, 0, (double)cfg->entry_count / unit, ENTRY);
    /* An endless loop is left by exit or longjmp, for which the graph has no edge. */
    for (uint32_t node = 0; node < cfg->node_count; node++)
        if (!estimator->nodes[node].reaches[ANY_EXIT])
            out[count++] = priced(2 * node + 1, outside, 0, CARRIED);
    return count;
}

static pk_error *reconcile(const struct estimator *estimator, struct pk_arena *arena) {
    struct pk_cfg *cfg = estimator->cfg;
    double sum = (double)cfg->entry_count;
    uint32_t hottest = 0;
    for (uint32_t node = 0; node < cfg->node_count; node++) {
        sum += 2 * estimator->nodes[node].count;
        hottest = estimator->nodes[node].count > estimator->nodes[hottest].count ? node : hottest;
    }
    uint64_t unit = (uint64_t)(sum / 0x1p56) + 1;
    struct pk_flow_arc *arcs =
        pk_arena_allocate(arena, 2 * (size_t)cfg->node_count + cfg->arc_count + 1, sizeof *arcs);
    PK_TRY_ALLOC(arcs);
    PK_TRY(pk_circulate(arcs, make_network(estimator, (double)unit, arcs),
                        2 * (size_t)cfg->node_count + 1, 2 * hottest, arena));
    for (size_t i = 0; i < cfg->node_count; i++)
        cfg->nodes[i].count = pk_saturating_multiply((uint64_t)arcs++->flow, unit);
    for (size_t i = 0; i < cfg->arc_count; i++)
        cfg->arcs[i].count = pk_saturating_multiply((uint64_t)arcs++->flow, unit);
    cfg->entry_count = pk_saturating_multiply((uint64_t)arcs->flow, unit);
    return NULL;
}

static pk_error *start(struct estimator *estimator, struct pk_arena *arena) {
    const struct pk_cfg *cfg = estimator->cfg;
    estimator->nodes = pk_arena_zeroed(arena, cfg->node_count, sizeof *estimator->nodes);
    estimator->arcs = pk_arena_zeroed(arena, cfg->arc_count, sizeof *estimator->arcs);
    estimator->stack = pk_arena_nones(arena, cfg->node_count);
    PK_TRY_ALLOC(estimator->nodes && estimator->arcs && estimator->stack);
    return NULL;
}

static pk_error *estimate(struct estimator estimator, struct pk_arena *arena) {
    PK_TRY(start(&estimator, arena));
    if (estimator.match->old)
        estimator.cfg->entry_count = estimator.match->old->entry_count;
    find_limits(&estimator);
    find_old_counts(&estimator);
    find_loop_ends(&estimator);
    mark_exits(&estimator, RETURN);
    mark_exits(&estimator, ANY_EXIT);
    for (uint32_t node = 0; node < estimator.cfg->node_count; node++)
        choose_shares(&estimator, node);
    find_iterations(&estimator);
    for (unsigned i = 0; i < SWEEPS; i++)
        sweep(&estimator);
    return reconcile(&estimator, arena);
}

/* The share of the matched nodes' old counts that the new counts keep. */
static double kept_share(const struct pk_block_match *match) {
    double kept = 0, all = 0;
    for (size_t i = 0; match->old && i < match->new->node_count; i++)
        if (match->old_node[i] != PK_NONE) {
            uint64_t count = match->old->nodes[match->old_node[i]].count;
            kept += (double)PK_MIN(count, match->new->nodes[i].count);
            all += (double)count;
        }
    return all > 0 ? kept / all : 1;
}

/* A doubtful match is often a copy of old code that now takes only some of the runs, as behind a
 * new fast path, so at first it gives only its odds. If that loses much, it gives its count too. */
pk_error *pk_estimate_counts(const struct pk_block_match *match, const struct pk_evidence *evidence,
                             struct pk_arena *arena) {
    struct estimator estimator = {match, evidence, match->new, .least_confidence = sure_confidence};
    PK_TRY(estimate(estimator, arena));
    estimator.least_confidence = 0;
    return kept_share(match) < least_kept_share ? estimate(estimator, arena) : NULL;
}

pk_error *pk_conserve_flow(struct pk_cfg *cfg, struct pk_arena *arena) {
    struct estimator estimator = {.cfg = cfg};
    PK_TRY(start(&estimator, arena));
    mark_exits(&estimator, ANY_EXIT);
    for (size_t i = 0; i < cfg->node_count; i++)
        estimator.nodes[i].count = (double)cfg->nodes[i].count;
    for (size_t i = 0; i < cfg->arc_count; i++)
        estimator.arcs[i] = (struct arc_estimate){1, (double)cfg->arcs[i].count, CARRIED};
    return reconcile(&estimator, arena);
}
