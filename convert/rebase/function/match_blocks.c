/* Blocks whose fingerprint is unique on both sides are matched first. Matches then grow along the
 * arcs, the likeliest first, and what is left over is matched by its fingerprint alone. */
#include "convert/rebase/function/match_blocks.h"

#include "support/sort.h"

#include <math.h>

enum { OLD, NEW };
enum { MAX_NEIGHBORS = 200, MAX_SECOND_NEIGHBORS = 8, MAX_LOOKAHEAD = 3 };
/* These bound the number of comparisons for one function. */
enum { GROWTH_BUDGET = 300000, GROWTH_BUDGET_PER_NODE = 20, LEFTOVER_BUDGET = 400000 };

static const float block_share = 0.65F; /* of a score; the neighbors have the rest */
static const float least_score = 0.3F, least_leftover_similarity = 0.5F;
/* How well the place of a candidate fits, by how it was reached from a matched pair. */
static const float by_same_arc = 0.7F, by_any_arc = 0.5F, by_two_arcs = 0.2F;

struct candidate {
    float score;
    uint32_t old, new;
};

struct matcher {
    struct pk_block_match *match;
    const struct pk_cfg *cfgs[2];
    struct pk_token_table *table;
    struct pk_arena *arena;
    float *masses[2]; /* the weight of each node's tokens */
    PK_ARRAY(struct candidate) heap;
    size_t budget;
    bool lacks_memory;
};

struct tokens {
    const uint16_t *at, *end;
};

static struct tokens tokens_of(const struct pk_cfg *cfg, uint32_t node) {
    const struct pk_graph_block *block = cfg->nodes[node].block;
    return (struct tokens){cfg->graph->tokens + block->first_token,
                           cfg->graph->tokens + block[1].first_token};
}

/* A rare token says more. One that only one side has may be just another compiler's spelling. */
static void weigh_tokens(struct matcher *matcher) {
    struct pk_token_table *table = matcher->table;
    for (int side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < pk_graph_token_count(matcher->cfgs[side]->graph); i++)
            table->uses[matcher->cfgs[side]->graph->tokens[i]][side]++;
    for (int side = OLD; side <= NEW; side++)
        for (uint32_t node = 0; node < matcher->cfgs[side]->node_count; node++)
            for (struct tokens own = tokens_of(matcher->cfgs[side], node); own.at < own.end;
                 own.at++) {
                const uint32_t *uses = table->uses[*own.at];
                float weight = 1 / sqrtf((float)PK_MAX(uses[OLD], uses[NEW]));
                table->weights[*own.at] = uses[OLD] && uses[NEW] ? weight : 0.3F * weight;
                matcher->masses[side][node] += table->weights[*own.at];
            }
    for (int side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < pk_graph_token_count(matcher->cfgs[side]->graph); i++)
            table->uses[matcher->cfgs[side]->graph->tokens[i]][side] = 0;
}

/* The weighted Jaccard index of two fingerprints, in which the way that the blocks end counts as
 * one more token. */
static float similarity(const struct matcher *matcher, uint32_t old, uint32_t new) {
    static const float ending = 0.15F;
    if (old == PK_OUTSIDE || new == PK_OUTSIDE)
        return (float)(old == new);
    struct tokens a = tokens_of(matcher->cfgs[OLD], old), b = tokens_of(matcher->cfgs[NEW], new);
    float shared = 0;
    while (a.at < a.end && b.at < b.end) {
        uint16_t left = *a.at, right = *b.at;
        if (left == right)
            shared += matcher->table->weights[left];
        a.at += left <= right;
        b.at += right <= left;
    }
    const struct pk_graph_block *first = matcher->cfgs[OLD]->nodes[old].block;
    const struct pk_graph_block *second = matcher->cfgs[NEW]->nodes[new].block;
    float alike = first->terminator != second->terminator                     ? 0
                  : first->condition.deep >> 1 == second->condition.deep >> 1 ? 1
                  : pk_conditions_agree(first, second)                        ? 0.7F
                                                                              : 0.4F;
    float all = matcher->masses[OLD][old] + matcher->masses[NEW][new] - shared;
    return (shared + alike * ending) / (all + ending);
}

static uint32_t degree(const struct pk_cfg *cfg, uint32_t node, bool forward) {
    return forward ? pk_cfg_out_degree(cfg, node) : pk_cfg_in_degree(cfg, node);
}

static const struct pk_arc *arc_at(const struct pk_cfg *cfg, uint32_t node, bool forward,
                                   uint32_t position) {
    return &cfg->arcs[forward ? cfg->nodes[node].first_out + position
                              : cfg->arcs_in[cfg->nodes[node].first_in + position]];
}

static uint32_t far_end(const struct pk_arc *arc, bool forward) {
    return forward ? arc->to : arc->from;
}

/* How alike the neighbors on one side are, from 0 to 1. */
static float lookahead(const struct matcher *matcher, uint32_t old, uint32_t new, bool forward) {
    uint32_t olds = PK_MIN(degree(matcher->cfgs[OLD], old, forward), MAX_LOOKAHEAD);
    uint32_t news = PK_MIN(degree(matcher->cfgs[NEW], new, forward), MAX_LOOKAHEAD);
    float sum = 0;
    for (uint32_t k = 0; k < news; k++) {
        uint32_t b = far_end(arc_at(matcher->cfgs[NEW], new, forward, k), forward);
        uint32_t partner = b == PK_OUTSIDE ? PK_NONE : matcher->match->old_node[b];
        float best = 0;
        for (uint32_t i = 0; i < olds; i++) {
            uint32_t a = far_end(arc_at(matcher->cfgs[OLD], old, forward, i), forward);
            float found = partner != PK_NONE ? (float)(partner == a) : similarity(matcher, a, b);
            best = PK_MAX(best, found);
        }
        sum += best;
    }
    return olds || news ? sum / (float)PK_MAX(olds, news) : 1;
}

static bool comes_before(struct candidate a, struct candidate b) {
    return a.score != b.score ? a.score > b.score : a.new != b.new ? a.new < b.new : a.old < b.old;
}

static void push(struct matcher *matcher, struct candidate added) {
    if (!PK_ARRAY_PUSH(&matcher->heap, added)) {
        matcher->lacks_memory = true;
        return;
    }
    struct candidate *heap = matcher->heap.items;
    size_t at = matcher->heap.count - 1;
    for (; at && comes_before(added, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static struct candidate pop(struct matcher *matcher) {
    struct candidate *heap = matcher->heap.items, first = heap[0];
    size_t count = --matcher->heap.count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

static bool are_free(const struct matcher *matcher, uint32_t old, uint32_t new) {
    return old != PK_OUTSIDE && new != PK_OUTSIDE && matcher->match->new_node[old] == PK_NONE &&
           matcher->match->old_node[new] == PK_NONE;
}

/* `place` says how well the way to the pair fits. The neighbors beyond the pair count too. */
static void consider(struct matcher *matcher, uint32_t old, uint32_t new, float place,
                     bool forward) {
    matcher->budget -= matcher->budget > 0;
    if (!are_free(matcher, old, new))
        return;
    float own = block_share * similarity(matcher, old, new);
    if (own + (1 - block_share) * (place + 1 - by_same_arc) < least_score)
        return;
    float neighbors = place + (1 - by_same_arc) * lookahead(matcher, old, new, forward);
    float score = own + (1 - block_share) * neighbors;
    if (score >= least_score)
        push(matcher, (struct candidate){score, old, new});
}

/* The neighbors of a node, and then some of theirs. Gives how many there are in all. */
static uint32_t list_nearby(const struct pk_cfg *cfg, uint32_t node, bool forward,
                            uint32_t nearby[2 * MAX_SECOND_NEIGHBORS], uint32_t *direct) {
    uint32_t count = *direct = degree(cfg, node, forward);
    if (count > MAX_SECOND_NEIGHBORS)
        return 0;
    for (uint32_t i = 0; i < *direct; i++)
        nearby[i] = far_end(arc_at(cfg, node, forward, i), forward);
    for (uint32_t i = 0; i < *direct; i++)
        for (uint32_t k = 0; nearby[i] != PK_OUTSIDE && k < degree(cfg, nearby[i], forward) &&
                             count < *direct + MAX_SECOND_NEIGHBORS;
             k++)
            nearby[count++] = far_end(arc_at(cfg, nearby[i], forward, k), forward);
    return count;
}

/* Among very many arcs, only those at about the same position are compared. */
static void grow(struct matcher *matcher, uint32_t old, uint32_t new, bool forward) {
    uint32_t nearby[2][2 * MAX_SECOND_NEIGHBORS], direct[2];
    uint32_t olds = list_nearby(matcher->cfgs[OLD], old, forward, nearby[OLD], &direct[OLD]);
    uint32_t news = list_nearby(matcher->cfgs[NEW], new, forward, nearby[NEW], &direct[NEW]);
    uint32_t reach = !matcher->budget ? 1 : direct[NEW] > MAX_NEIGHBORS ? 4 : MAX_NEIGHBORS;
    for (uint32_t k = 0; k < direct[NEW]; k++) {
        const struct pk_arc *b = arc_at(matcher->cfgs[NEW], new, forward, k);
        for (uint32_t i = k - PK_MIN(k, reach); i < PK_MIN(k + reach + 1, direct[OLD]); i++) {
            const struct pk_arc *a = arc_at(matcher->cfgs[OLD], old, forward, i);
            /* Of equally good pairs, the one at the same position wins. */
            float place =
                (a->label == b->label ? by_same_arc : by_any_arc) - 0.01F * (float)(i != k);
            consider(matcher, far_end(a, forward), far_end(b, forward), place, forward);
        }
    }
    for (uint32_t k = 0; matcher->budget && k < news; k++)
        for (uint32_t i = k < direct[NEW] ? direct[OLD] : 0; i < olds; i++)
            consider(matcher, nearby[OLD][i], nearby[NEW][k], by_two_arcs, forward);
}

static void join(struct pk_block_match *match, struct candidate pair) {
    match->new_node[pair.old] = pair.new;
    match->old_node[pair.new] = pair.old;
    match->confidence[pair.new] = PK_MIN(pair.score, 1);
}

static void take_candidates(struct matcher *matcher) {
    while (matcher->heap.count) {
        struct candidate best = pop(matcher);
        if (!are_free(matcher, best.old, best.new))
            continue;
        join(matcher->match, best);
        grow(matcher, best.old, best.new, true);
        grow(matcher, best.old, best.new, false);
    }
}

static uint64_t digest_of(const struct pk_cfg *cfg, uint32_t node) {
    uint64_t digest = 0;
    for (struct tokens own = tokens_of(cfg, node); own.at < own.end; own.at++)
        digest = (digest + *own.at + 1) * 0x9e3779b97f4a7c15;
    return digest;
}

static pk_error *seed(struct matcher *matcher) {
    size_t olds = matcher->cfgs[OLD]->node_count, count = olds + matcher->cfgs[NEW]->node_count;
    struct pk_keyed *all = pk_arena_allocate(matcher->arena, 2 * count, sizeof *all);
    PK_TRY_ALLOC(all);
    for (size_t i = 0; i < count; i++)
        all[i] = (struct pk_keyed){
            digest_of(matcher->cfgs[i >= olds], (uint32_t)(i < olds ? i : i - olds)), i};
    pk_sort_keyed_with(all, count, all + count);
    for (size_t i = 0, end = 0; i < count; i = end) {
        while (end < count && all[end].key == all[i].key)
            end++;
        if (end - i != 2 || !all[i].key || all[i].value >= olds || all[i + 1].value < olds)
            continue;
        uint32_t old = (uint32_t)all[i].value, new = (uint32_t)(all[i + 1].value - olds);
        float around = lookahead(matcher, old, new, true) + lookahead(matcher, old, new, false);
        /* A small block in strange surroundings may be unique by chance. */
        float evidence = PK_MIN(1, 0.4F + 0.2F * matcher->masses[NEW][new]);
        push(matcher,
             (struct candidate){block_share * evidence + (1 - block_share) * around / 2, old, new});
    }
    consider(matcher, 0, 0, 1, true);
    return NULL;
}

/* In a large function, a node is compared only with those at about the same place. */
static pk_error *consider_leftovers(struct matcher *matcher) {
    const struct pk_block_match *match = matcher->match;
    uint32_t *olds = pk_arena_nones(matcher->arena, match->old->node_count);
    PK_TRY_ALLOC(olds);
    size_t old_count = 0, new_count = 0, rank = 0;
    for (uint32_t old = 0; old < match->old->node_count; old++)
        if (match->new_node[old] == PK_NONE)
            olds[old_count++] = old;
    for (uint32_t new = 0; new < match->new->node_count; new ++)
        new_count += match->old_node[new] == PK_NONE;
    for (uint32_t new = 0; new_count &&new < match->new->node_count; new ++) {
        if (match->old_node[new] != PK_NONE || matcher->masses[NEW][new] == 0)
            continue;
        size_t middle = rank++ * old_count / new_count, reach = LEFTOVER_BUDGET / 2 / new_count + 1;
        struct candidate best = {0};
        for (size_t i = middle - PK_MIN(middle, reach); i < PK_MIN(middle + reach, old_count);
             i++) {
            float alike = similarity(matcher, olds[i], new);
            float score =
                block_share * alike - 0.02F * fabsf((float)i - (float)middle) / (float)old_count;
            if (alike >= least_leftover_similarity && score > best.score)
                best = (struct candidate){score, olds[i], new};
        }
        if (best.score > 0)
            push(matcher, best);
    }
    return NULL;
}

static bool have_same_shape(const struct pk_cfg *a, const struct pk_cfg *b) {
    bool same = a->node_count == b->node_count && a->arc_count == b->arc_count;
    for (size_t i = 0; same && i < a->arc_count; i++)
        same = a->arcs[i].from == b->arcs[i].from && a->arcs[i].to == b->arcs[i].to;
    return same;
}

/* The same shape can hide branches that were turned round, so it has to explain the blocks about as
 * well as the search did. */
static void prefer_same_shape(struct matcher *matcher) {
    struct pk_block_match *match = matcher->match;
    float advantage = 0;
    for (uint32_t node = 0; node < match->new->node_count; node++)
        if (match->old_node[node] != node)
            advantage +=
                similarity(matcher, match->old_node[node], node) - similarity(matcher, node, node);
    for (uint32_t node = 0; advantage < 0.5F && node < match->new->node_count; node++)
        join(match, (struct candidate){1, node, node});
}

static pk_error *match_nodes(struct matcher *matcher) {
    for (int side = OLD; side <= NEW; side++)
        PK_TRY_ALLOC(matcher->masses[side] = pk_arena_zeroed(
                         matcher->arena, matcher->cfgs[side]->node_count, sizeof(float)));
    weigh_tokens(matcher);
    PK_TRY(seed(matcher));
    take_candidates(matcher);
    PK_TRY(consider_leftovers(matcher));
    take_candidates(matcher);
    PK_TRY_ALLOC(!matcher->lacks_memory);
    if (have_same_shape(matcher->cfgs[OLD], matcher->cfgs[NEW]))
        prefer_same_shape(matcher);
    return pk_match_arcs(matcher->match, matcher->arena);
}

pk_error *pk_match_blocks(const struct pk_cfg *old, struct pk_cfg *new,
                          struct pk_token_table *table, struct pk_arena *arena,
                          struct pk_block_match *match) {
    *match = (struct pk_block_match){old,
                                     new,
                                     pk_arena_nones(arena, new->node_count),
                                     pk_arena_nones(arena, old ? old->node_count : 0),
                                     pk_arena_zeroed(arena, new->node_count, sizeof(float)),
                                     pk_arena_nones(arena, new->arc_count)};
    PK_TRY_ALLOC(match->old_node && match->new_node && match->confidence && match->old_arc);
    if (!old)
        return NULL;
    struct matcher matcher = {match, {old, new}, table, arena};
    matcher.budget = GROWTH_BUDGET + GROWTH_BUDGET_PER_NODE * (size_t) new->node_count;
    pk_error *error = match_nodes(&matcher);
    PK_ARRAY_FREE(&matcher.heap);
    return error;
}
