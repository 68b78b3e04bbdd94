/* Finding the functions of an old build again in a new one: by name, and then those that were
 * renamed or moved by what is left of their names, by their callers and by their code. */
#include "convert/rebase/builds.h"

#include "convert/rebase/function/match_blocks.h"
#include "model/names/demangle.h"
#include "model/names/identity.h"
#include "support/sort.h"
#include "support/text/lines.h"

enum { OLD, NEW };
enum { MAX_VARIANTS = 16, MAX_RARE_USES = 16, MAX_CANDIDATES = 4 };
/* Smaller functions look alike by chance, so their code alone pairs them only if it is the same
 * and has a branch. */
enum { FEWEST_DISTINCTIVE_TOKENS = 12 };

static const double least_with_name = 0.3, least_with_caller = 0.5, least_alone = 0.6,
                    least_beside = 0.8;

struct side {
    const struct pk_graphs *graphs;
    uint32_t *first_of_name, *next_of_name;
    bool *is_settled;  /* it has a partner, or is to have none */
    uint16_t **tokens; /* all of a function's, sorted; NULL until they are needed */
};

struct pairer {
    struct side sides[2];
    struct pk_linked_builds *builds;
    struct pk_arena *arena;
    struct pk_keyed *keyed; /* room for the functions of both sides, twice */
    bool lacks_memory;
};

static const struct pk_graph *graph_of(const struct pairer *pairer, int side, size_t function) {
    return &pairer->sides[side].graphs->list.items[function];
}

static uint32_t count_of(const struct pairer *pairer, int side) {
    return (uint32_t)pairer->sides[side].graphs->list.count;
}

static struct pk_span name_of(const struct pairer *pairer, int side, size_t function) {
    return pk_name_text(&pairer->sides[side].graphs->names, graph_of(pairer, side, function)->name);
}

static uint64_t key_of(const struct pairer *pairer, int side, size_t function,
                       enum pk_identity level) {
    const struct pk_names *names = &pairer->sides[side].graphs->names;
    return pk_function_key(pk_name_of(names, graph_of(pairer, side, function)->name), level);
}

static void join(struct pairer *pairer, uint32_t old, uint32_t new, bool is_uncertain) {
    pairer->sides[OLD].is_settled[old] = pairer->sides[NEW].is_settled[new] = true;
    pairer->builds->old_function[new] = old;
    pairer->builds->is_uncertain[new] = is_uncertain;
}

static const uint16_t *tokens_of(struct pairer *pairer, int side, size_t function) {
    uint16_t **tokens = &pairer->sides[side].tokens[function];
    const struct pk_graph *graph = graph_of(pairer, side, function);
    if (!*tokens) {
        *tokens = pk_arena_copy(pairer->arena, graph->tokens, pk_graph_token_count(graph), 2);
        if (*tokens)
            pk_sort_tokens(*tokens, pk_graph_token_count(graph));
        pairer->lacks_memory |= !*tokens;
    }
    return *tokens;
}

/* The Jaccard index of their tokens. */
static double similarity(struct pairer *pairer, uint32_t old, uint32_t new) {
    size_t olds = pk_graph_token_count(graph_of(pairer, OLD, old));
    size_t news = pk_graph_token_count(graph_of(pairer, NEW, new));
    if (4 * PK_MIN(olds, news) <= PK_MAX(olds, news))
        return 0;
    const uint16_t *a = tokens_of(pairer, OLD, old), *b = tokens_of(pairer, NEW, new);
    size_t shared = a && b ? pk_shared_tokens(a, olds, b, news) : 0;
    return (double)shared / (double)(olds + news - shared);
}

/* An inline function can have another graph in each file. The linker keeps one, and only that one
 * is sure to have counts, so a copy that ran is worth more than one that is more alike. */
static void pair_with_variant(struct pairer *pairer, uint32_t first, uint32_t new) {
    const struct side *olds = &pairer->sides[OLD];
    uint32_t best = first, tried = 0;
    double best_score = -1;
    for (uint32_t old = first;
         old != PK_NONE && tried < MAX_VARIANTS && olds->next_of_name[first] != PK_NONE;
         old = olds->next_of_name[old], tried++) {
        const struct pk_record_data *record = pairer->builds->records[old];
        double score = (!record                       ? 0
                        : pk_record_never_ran(record) ? 2
                                                      : 4) +
                       (olds->is_settled[old] ? 0 : 0.5) + similarity(pairer, old, new);
        if (score > best_score) {
            best = old;
            best_score = score;
        }
    }
    join(pairer, best, new, false);
}

static void pair_by_name(struct pairer *pairer) {
    const struct pk_graphs *from = pairer->sides[OLD].graphs;
    for (int any_hash = 0; any_hash <= 1; any_hash++)
        for (uint32_t new = 0; new < count_of(pairer, NEW); new ++) {
            if (pairer->sides[NEW].is_settled[new])
                continue;
            pk_name_id name = pk_names_find(&from->names, name_of(pairer, NEW, new));
            const struct pk_graph *same =
                pk_graphs_find_id(from, name, graph_of(pairer, NEW, new)->hash);
            if (same)
                join(pairer, (uint32_t)(same - from->list.items), new, false);
            else if (any_hash && name != PK_NONE &&
                     pairer->sides[OLD].first_of_name[name] != PK_NONE)
                pair_with_variant(pairer, pairer->sides[OLD].first_of_name[name], new);
        }
}

static uint64_t digest_of(const struct pk_graph *graph) {
    uint64_t digest = graph->edge_count;
    for (size_t i = 0; i < pk_graph_token_count(graph); i++)
        digest = (digest + graph->tokens[i]) * 0x9e3779b97f4a7c15;
    return digest;
}

/* A C++ name without its parameters, digits and the letters of "1ul", which outlasts a new
 * signature or a new number among the arguments of a template. */
static uint64_t outline_of(struct pk_span name) {
    struct pk_demangled buffer;
    struct pk_span text = pk_without_parameters(pk_demangle(pk_symbol_of(name), &buffer));
    uint64_t key = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!pk_is_digit(text.data[i]) && text.data[i] != 'u' && text.data[i] != 'l')
            key = pk_mix(key, (uint8_t)text.data[i]);
    return key;
}

/* One way to group the functions that have no partner yet. */
struct grouping {
    bool by_name;
    enum pk_identity level;
    bool by_code;
    bool pairs_in_order; /* of a group with several on a side; else it is left for later */
    double least_similarity;
    bool by_outline; /* in place of `level` */
};

static void pair_groups(struct pairer *pairer, struct grouping grouping) {
    const uint64_t is_new = UINT64_C(1) << 32;
    struct pk_keyed *all = pairer->keyed;
    size_t count = 0;
    for (int side = OLD; side <= NEW; side++)
        for (uint32_t i = 0; i < count_of(pairer, side); i++) {
            const struct pk_graph *graph = graph_of(pairer, side, i);
            bool is_trivial =
                graph->block_count == 1 && pk_graph_token_count(graph) < FEWEST_DISTINCTIVE_TOKENS;
            if (pairer->sides[side].is_settled[i] || (!grouping.by_name && is_trivial))
                continue;
            uint64_t key = (grouping.by_outline ? outline_of(name_of(pairer, side, i))
                            : grouping.by_name  ? key_of(pairer, side, i, grouping.level)
                                                : 0) +
                           (grouping.by_code ? digest_of(graph) : 0);
            all[count++] = (struct pk_keyed){key, (side == NEW ? is_new : 0) | i};
        }
    pk_sort_keyed_with(all, count, all + count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t middle = start;
        for (; end < count && all[end].key == all[start].key; end++)
            middle += all[end].value < is_new;
        bool is_ambiguous = end - start > 2;
        for (size_t i = start, k = middle;
             i < middle && k < end && (!is_ambiguous || grouping.pairs_in_order); i++, k++) {
            uint32_t old = (uint32_t)all[i].value, new = (uint32_t)all[k].value;
            if (grouping.least_similarity == 0 ||
                similarity(pairer, old, new) >= grouping.least_similarity)
                join(pairer, old, new, is_ambiguous);
        }
    }
}

/* The function behind a call, if it has no partner yet; else PK_NONE. */
static uint32_t free_callee(const struct pairer *pairer, int side, uint32_t caller, size_t call) {
    const struct side *own = &pairer->sides[side];
    uint32_t callee = own->first_of_name[graph_of(pairer, side, caller)->calls[call].callee];
    return callee != PK_NONE && !own->is_settled[callee] ? callee : PK_NONE;
}

/* The instances of a Rust generic differ only in a hash, but each has its own callers. */
static void pair_callees(struct pairer *pairer) {
    struct pk_keyed *queue = pairer->keyed;
    size_t count = 0;
    for (uint32_t new = 0; new < count_of(pairer, NEW); new ++)
        if (pairer->builds->old_function[new] != PK_NONE)
            queue[count++].value = new;
    for (size_t next = 0; next < count; next++) {
        uint32_t caller = (uint32_t)queue[next].value,
                 partner = pairer->builds->old_function[caller];
        size_t calls = graph_of(pairer, NEW, caller)->call_count;
        for (size_t i = 0; calls == graph_of(pairer, OLD, partner)->call_count && i < calls; i++) {
            uint32_t old = free_callee(pairer, OLD, partner, i);
            uint32_t new = free_callee(pairer, NEW, caller, i);
            if (old == PK_NONE || new == PK_NONE ||
                (key_of(pairer, OLD, old, PK_SAME_ACROSS_BUILDS) !=
                     key_of(pairer, NEW, new, PK_SAME_ACROSS_BUILDS) &&
                 similarity(pairer, old, new) < least_with_caller))
                continue;
            join(pairer, old, new, pairer->builds->is_uncertain[caller]);
            queue[count++].value = new;
        }
    }
}

/* A small function that is only called through a pointer has nothing but its place in the file. */
static void pair_neighbors(struct pairer *pairer, bool forward) {
    uint32_t count = count_of(pairer, NEW), step = forward ? 1 : UINT32_MAX;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t new = forward ? i : count - 1 - i,
                 beside = pairer->builds->old_function[new - step];
        uint32_t old = beside + step;
        if (beside == PK_NONE || old >= count_of(pairer, OLD) ||
            pairer->sides[OLD].is_settled[old] || pairer->sides[NEW].is_settled[new])
            continue;
        if (similarity(pairer, old, new) >= least_beside)
            join(pairer, old, new, true);
    }
}

/* For each token, the old functions without a partner that have it, if they are few. */
struct rare_tokens {
    uint32_t counts[PK_TOKEN_VALUES];
    uint32_t users[PK_TOKEN_VALUES][MAX_RARE_USES];
};

static bool is_distinctive(const struct pairer *pairer, int side, uint32_t function) {
    return !pairer->sides[side].is_settled[function] &&
           pk_graph_token_count(graph_of(pairer, side, function)) >= FEWEST_DISTINCTIVE_TOKENS;
}

static void index_tokens(const struct pairer *pairer, struct rare_tokens *rare) {
    for (uint32_t old = 0; old < count_of(pairer, OLD); old++) {
        const struct pk_graph *graph = graph_of(pairer, OLD, old);
        for (size_t i = 0; is_distinctive(pairer, OLD, old) && i < pk_graph_token_count(graph);
             i++) {
            uint32_t *count = &rare->counts[graph->tokens[i]],
                     *users = rare->users[graph->tokens[i]];
            if (*count > MAX_RARE_USES || (*count && users[*count - 1] == old))
                continue;
            if (*count < MAX_RARE_USES)
                users[*count] = old;
            ++*count;
        }
    }
}

/* The old functions that share the most rare tokens with a new one. `votes` stays zeroed. */
static size_t find_candidates(const struct pk_graph *graph, const struct rare_tokens *rare,
                              uint32_t *votes, struct pk_keyed best[MAX_CANDIDATES + 1]) {
    size_t count = 0;
    for (int is_counted = 0; is_counted <= 1; is_counted++)
        for (size_t i = 0; i < pk_graph_token_count(graph); i++) {
            uint32_t uses = rare->counts[graph->tokens[i]];
            for (size_t k = 0; uses <= MAX_RARE_USES && k < uses; k++) {
                uint32_t old = rare->users[graph->tokens[i]][k];
                if (!is_counted) {
                    votes[old] += MAX_RARE_USES / uses;
                } else if (votes[old]) {
                    size_t place = count;
                    for (; place && best[place - 1].key < votes[old]; place--)
                        best[place] = best[place - 1];
                    best[place] = (struct pk_keyed){votes[old], old};
                    count += count < MAX_CANDIDATES;
                    votes[old] = 0;
                }
            }
        }
    return count;
}

static pk_error *pair_similar(struct pairer *pairer, struct rare_tokens *rare) {
    size_t room = MAX_CANDIDATES * (size_t)count_of(pairer, NEW), count = 0;
    uint32_t *votes = pk_arena_zeroed(pairer->arena, count_of(pairer, OLD), sizeof *votes);
    struct pk_keyed *found = pk_arena_allocate(pairer->arena, 2 * room, sizeof *found);
    PK_TRY_ALLOC(rare && votes && found);
    index_tokens(pairer, rare);
    for (uint32_t new = 0; new < count_of(pairer, NEW); new ++) {
        struct pk_keyed best[MAX_CANDIDATES + 1];
        size_t candidates = is_distinctive(pairer, NEW, new)
                                ? find_candidates(graph_of(pairer, NEW, new), rare, votes, best)
                                : 0;
        for (size_t i = 0; i < candidates; i++) {
            double score = similarity(pairer, (uint32_t)best[i].value, new);
            if (score >= least_alone)
                found[count++] =
                    (struct pk_keyed){(uint64_t)((1 - score) * 1e9), best[i].value << 32 | new};
        }
    }
    pk_sort_keyed_with(found, count, found + count);
    for (size_t i = 0; i < count; i++) {
        uint32_t old = (uint32_t)(found[i].value >> 32), new = (uint32_t)found[i].value;
        if (!pairer->sides[OLD].is_settled[old] && !pairer->sides[NEW].is_settled[new])
            join(pairer, old, new, true);
    }
    return NULL;
}

static pk_error *pair_renamed(struct pairer *pairer) {
    bool is_any_left = false;
    for (uint32_t old = 0; old < count_of(pairer, OLD); old++) {
        pairer->sides[OLD].is_settled[old] |= !pairer->builds->records[old];
        is_any_left |= !pairer->sides[OLD].is_settled[old];
    }
    if (!is_any_left)
        return NULL;
    pair_groups(pairer, (struct grouping){true, PK_SAME_FUNCTION});
    pair_groups(pairer, (struct grouping){true, PK_SAME_ACROSS_BUILDS});
    pair_groups(pairer, (struct grouping){true, PK_SAME_ACROSS_BUILDS, .by_code = true});
    pair_groups(pairer,
                (struct grouping){true, PK_SAME_ACROSS_KINDS, .least_similarity = least_with_name});
    pair_callees(pairer);
    pair_groups(pairer, (struct grouping){.by_code = true});
    pair_groups(pairer,
                (struct grouping){true, PK_SAME_ACROSS_BUILDS, true, .pairs_in_order = true});
    struct rare_tokens *rare = pk_allocate_zeroed(1, sizeof *rare);
    pk_error *error = pair_similar(pairer, rare);
    free(rare);
    PK_TRY(error);
    pair_callees(pairer);
    pair_groups(pairer,
                (struct grouping){true, PK_SAME_ACROSS_BUILDS, false, true, least_with_name});
    pair_groups(pairer, (struct grouping){true, .pairs_in_order = true, least_with_name,
                                          .by_outline = true});
    pair_neighbors(pairer, true);
    pair_neighbors(pairer, false);
    return NULL;
}

static bool prepare_side(struct side *side, struct pk_arena *arena) {
    size_t count = side->graphs->list.count;
    side->first_of_name = pk_arena_nones(arena, side->graphs->names.entries.count);
    side->next_of_name = pk_arena_nones(arena, count);
    side->is_settled = pk_arena_zeroed(arena, count, sizeof *side->is_settled);
    side->tokens = pk_arena_zeroed(arena, count, sizeof *side->tokens);
    if (!side->first_of_name || !side->next_of_name || !side->is_settled || !side->tokens)
        return false;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        uint32_t *first = &side->first_of_name[side->graphs->list.items[i].name];
        side->next_of_name[i] = *first;
        *first = i;
    }
    return true;
}

pk_error *pk_pair_functions(struct pk_linked_builds *builds, struct pk_arena *arena) {
    const struct pk_graphs *from = builds->from, *onto = builds->onto;
    struct pairer pairer = {{{from}, {onto}}, builds, arena};
    pairer.keyed =
        pk_arena_allocate(arena, 2 * (from->list.count + onto->list.count), sizeof *pairer.keyed);
    builds->old_function = pk_arena_nones(arena, onto->list.count);
    builds->is_uncertain = pk_arena_zeroed(arena, onto->list.count, sizeof(bool));
    PK_TRY_ALLOC(pairer.keyed && builds->old_function && builds->is_uncertain &&
                 prepare_side(&pairer.sides[OLD], arena) &&
                 prepare_side(&pairer.sides[NEW], arena));
    builds->first_new = pairer.sides[NEW].first_of_name;
    pair_by_name(&pairer);
    PK_TRY(pair_renamed(&pairer));
    PK_TRY_ALLOC(!pairer.lacks_memory);
    return NULL;
}
