#include "report/order/bisection.h"

#include "report/order/twister.h"
#include "support/arena.h"
#include "support/array.h"
#include "support/id_index.h"
#include "support/os/memory.h"
#include "support/os/parallel.h"
#include "support/sort.h"

#include <math.h>
#include <pthread.h>

enum {
    LEVELS = 18,
    ROUNDS = 40,
    LEFT = 0,
    RIGHT = 1,
    LANES = 8,
    SHARED_LEVELS = 7,
    PARALLEL_FROM = 256
};

/* A run of items that is still to be ordered. */
struct part {
    struct pk_order_item *items;
    uint32_t count;
    uint32_t feature_count;
    uint32_t *totals; /* for each feature, how many items have it; from malloc */
    uint32_t number;  /* as in a binary heap; it seeds the draws */
};

/* The exchanges that one assignment of sides calls for, best first. */
struct plan {
    uint64_t digest; /* of the sides */
    const uint8_t *sides;
    uint32_t (*pairs)[2];
    size_t pair_count;
};

/* What a thread uses for one part after another. */
struct workspace {
    const float *savings; /* of having so many items with one feature on one side */
    /* The features of LANES items at a time, interleaved, and padded with one that gains nothing.
     * A sum of floats must keep its order, so the only way to hurry is to add several at once. */
    PK_ARRAY(uint32_t) lanes;
    struct pk_twister twister;
    /* Three levels of the tree are seeded together: a part, its halves and their halves. */
    struct seed_group {
        uint32_t number;
        pk_seeded_words states[PK_SEEDS_AT_ONCE];
    } seed_groups[LEVELS / 3];
    struct plan plans[ROUNDS];
};

struct split {
    struct part part;
    struct workspace *space;
    uint8_t *sides;
    uint64_t digest;
    uint8_t *counted_sides;      /* as `on_right` has them; it is brought up to date on demand */
    uint32_t *totals, *on_right; /* how many items have each feature that is kept */
    uint32_t *idle, idle_count;  /* those of them that must gain nothing */
    float *feature_gains[2];     /* from moving one of those away from a side */
    float *gains;                /* from moving an item */
    struct pk_keyed *by_length, *ranking[2], *scratch;
    uint32_t *members[2]; /* of each side, in their first order */
    size_t plan_count;
    struct pk_arena arena;
};

#define NEW(split, field, count)                                                                   \
    ((split)->field = pk_arena_allocate(&(split)->arena, count, sizeof *(split)->field))

static void renumber(struct pk_order_item *item, const uint32_t *numbers) {
    uint32_t *features = item->features, kept = 0;
    for (uint32_t i = 0, count = item->feature_count; i < count; i++) {
        uint32_t number = features[kept] = numbers[features[i]];
        kept += number != PK_NONE;
    }
    item->feature_count = kept;
}

/* A feature that one item has, or all, says nothing about where to cut. */
static bool is_useful(const struct part *part, uint32_t holders) {
    return holders > 1 && holders < part->count;
}

/* A few such features cost less to carry along, without a gain, than to take out of every list. */
static bool needs_renumbering(const struct part *part) {
    enum { USUAL_ROUNDS = 16, COST_OF_A_FEATURE = 4 };
    uint64_t size = 0, waste = 0;
    for (uint32_t i = 0; i < part->feature_count; i++) {
        size += part->totals[i];
        waste += is_useful(part, part->totals[i]) ? 0 : part->totals[i] + COST_OF_A_FEATURE;
    }
    return waste * USUAL_ROUNDS >= 2 * size;
}

static pk_error *keep_useful_features(struct split *split) {
    struct part *part = &split->part;
    uint32_t *numbers = split->totals = part->totals;
    if (!needs_renumbering(part)) {
        PK_TRY_ALLOC(NEW(split, idle, part->feature_count));
        for (uint32_t i = 0; i < part->feature_count; i++) {
            split->idle[split->idle_count] = i;
            split->idle_count += !is_useful(part, numbers[i]) & (numbers[i] > 0);
        }
        return NULL;
    }
    PK_TRY_ALLOC(NEW(split, totals, part->feature_count + 1));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < part->feature_count; i++) {
        bool stays = is_useful(part, numbers[i]);
        split->totals[kept] = numbers[i];
        numbers[i] = stays ? kept : PK_NONE;
        kept += stays;
    }
    part->feature_count = kept;
    for (uint32_t i = 0; i < part->count; i++) {
        struct pk_order_item later = part->items[PK_MIN(i + 4, part->count - 1)];
        for (uint32_t at = 0; at < later.feature_count; at += 16)
            pk_prefetch(later.features + at);
        renumber(&part->items[i], numbers);
    }
    return NULL;
}

/* Longest first, so that the items of a group need little padding. */
static pk_error *lay_out_lanes(struct split *split) {
    const struct part *part = &split->part;
    for (uint32_t i = 0; i < part->count; i++)
        split->by_length[i] = (struct pk_keyed){~part->items[i].feature_count, i};
    pk_sort_keyed_with(split->by_length, part->count, split->scratch);
    size_t size = 0;
    for (uint32_t i = 0; i < part->count; i += LANES)
        size += (size_t)LANES * part->items[split->by_length[i].value].feature_count;
    PK_TRY_ALLOC(PK_ARRAY_RESERVE(&split->space->lanes, size + 1));
    uint32_t *row = split->space->lanes.items;
    for (uint32_t first = 0; first < part->count; first += LANES) {
        size_t rows = part->items[split->by_length[first].value].feature_count;
        for (size_t i = 0; i < rows * LANES; i++)
            row[i] = part->feature_count;
        for (uint32_t lane = 0; lane < LANES && first + lane < part->count; lane++) {
            struct pk_order_item item = part->items[split->by_length[first + lane].value];
            for (size_t i = 0; i < item.feature_count; i++)
                row[i * LANES + lane] = item.features[i];
        }
        row += rows * LANES;
    }
    return NULL;
}

static void weigh_features(struct split *split) {
    const float *savings = split->space->savings;
    for (uint32_t i = 0; i < split->part.feature_count; i++) {
        const float *left = savings + (split->totals[i] - split->on_right[i]);
        const float *right = savings + split->on_right[i];
        float now = left[0] + right[0], to_right = left[-1] + right[1],
              to_left = left[1] + right[-1];
        split->feature_gains[LEFT][i] = to_right - now;
        split->feature_gains[RIGHT][i] = to_left - now;
    }
    for (uint32_t i = 0; i < split->idle_count; i++)
        split->feature_gains[LEFT][split->idle[i]] = split->feature_gains[RIGHT][split->idle[i]] =
            0;
}

static void weigh_items(struct split *split) {
    const struct part *part = &split->part;
    const uint32_t *row = split->space->lanes.items;
    for (uint32_t first = 0; first < part->count; first += LANES) {
        const struct pk_keyed *group = split->by_length + first;
        uint32_t used = PK_MIN(LANES, part->count - first);
        const float *gains[LANES];
        float sums[LANES] = {0};
        for (uint32_t lane = 0; lane < LANES; lane++)
            gains[lane] = split->feature_gains[lane < used ? split->sides[group[lane].value] : 0];
        for (uint32_t rows = ~(uint32_t)group->key; rows; rows--, row += LANES)
#pragma GCC unroll 8
            for (uint32_t lane = 0; lane < LANES; lane++)
                sums[lane] += gains[lane][row[lane]];
        for (uint32_t lane = 0; lane < used; lane++)
            split->gains[group[lane].value] = sums[lane];
    }
}

/* Writes the item at `end`, and keeps it only if the best of the other side could make up for it.
 */
static struct pk_keyed *add_candidate(struct pk_keyed *end, const float *gains, uint32_t item,
                                      float best) {
    uint32_t bits;
    memcpy(&bits, &gains[item], sizeof bits);
    *end = (struct pk_keyed){bits ^ ((bits >> 31) - 1) >> 1, item};
    return end + (gains[item] + best > 0);
}

/* Short lists are in a new order every round, so a sort without branches is faster: each key, made
 * unique by its position, is compared with all. */
static void sort_candidates(struct pk_keyed *items, uint32_t count, struct pk_keyed *scratch) {
    enum { SHORT = 48 };
    if (count > SHORT) {
        pk_sort_keyed_with(items, count, scratch);
        return;
    }
    uint64_t keys[SHORT];
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = items[i].key << 8 | i;
        scratch[i] = items[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t lower = 0;
        for (uint32_t other = 0; other < count; other++)
            lower += (keys[other] - keys[i]) >> 63;
        items[lower] = scratch[i];
    }
}

/* Lists the candidates of each side by falling gain, and gives how many pairs they make. Equal
 * gains stay as they lie once misplaced items have been exchanged from both ends. */
static size_t rank(struct split *split) {
    uint32_t count = split->part.count,
             *members[] = {split->members[LEFT], split->members[RIGHT] + 1};
    uint32_t sizes[2] = {0}, misplaced = 0;
    float best[] = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        members[LEFT][sizes[LEFT]] = members[RIGHT][sizes[RIGHT]] = i;
        sizes[LEFT] += split->sides[i] == LEFT;
        sizes[RIGHT] += split->sides[i] == RIGHT;
    }
    for (int side = LEFT; side <= RIGHT; side++)
        for (uint32_t i = 0; i < sizes[side]; i++)
            best[side] = PK_MAX(best[side], split->gains[members[side][i]]);
    struct pk_keyed *ends[] = {split->ranking[LEFT], split->ranking[RIGHT]};
    /* A partner is read at every step, so that no branch depends on a side. */
    members[RIGHT][-1] = 0;
    for (uint32_t i = 0; i < sizes[LEFT]; i++) {
        uint32_t is_misplaced = split->sides[i] == RIGHT;
        const uint32_t choice[] = {i, members[LEFT][sizes[LEFT] - 1 - misplaced]};
        ends[LEFT] = add_candidate(ends[LEFT], split->gains, choice[is_misplaced], best[RIGHT]);
        misplaced += is_misplaced;
    }
    for (uint32_t i = sizes[LEFT]; i < count; i++) {
        uint32_t is_misplaced = split->sides[i] == LEFT;
        const uint32_t choice[] = {i, (members[RIGHT] - 1)[misplaced]};
        ends[RIGHT] = add_candidate(ends[RIGHT], split->gains, choice[is_misplaced], best[LEFT]);
        misplaced -= is_misplaced;
    }
    for (int side = LEFT; side <= RIGHT; side++) {
        sizes[side] = (uint32_t)(ends[side] - split->ranking[side]);
        sort_candidates(split->ranking[side], sizes[side], split->scratch);
    }
    return PK_MIN(sizes[LEFT], sizes[RIGHT]);
}

static void count_sides(struct split *split) {
    uint32_t *counts = split->on_right, *moved = split->members[LEFT], moved_count = 0;
    const uint8_t *sides = split->sides;
    for (uint32_t at = 0, count = split->part.count; at < count; at++) {
        moved[moved_count] = at;
        moved_count += split->counted_sides[at] != sides[at];
    }
    memcpy(split->counted_sides, sides, split->part.count);
    while (moved_count--) {
        struct pk_order_item item = split->part.items[moved[moved_count]];
        uint32_t step = sides[moved[moved_count]] == RIGHT ? 1 : UINT32_MAX;
#pragma GCC unroll 4
        for (uint32_t i = 0; i < item.feature_count; i++)
            counts[item.features[i]] += step;
    }
}

/* Most rounds only move the same few items back and forth, so their plans are kept. NULL without
 * memory. */
static const struct plan *plan_round(struct split *split) {
    for (size_t i = split->plan_count; i-- > 0;)
        if (split->space->plans[i].digest == split->digest &&
            memcmp(split->space->plans[i].sides, split->sides, split->part.count) == 0)
            return &split->space->plans[i];
    count_sides(split);
    weigh_features(split);
    weigh_items(split);
    size_t candidates = rank(split);
    struct plan *plan = &split->space->plans[split->plan_count++];
    *plan = (struct plan){split->digest,
                          pk_arena_copy(&split->arena, split->sides, split->part.count, 1),
                          pk_arena_allocate(&split->arena, candidates, sizeof *plan->pairs)};
    if (!plan->sides || !plan->pairs)
        return NULL;
    for (; plan->pair_count < candidates; plan->pair_count++) {
        uint32_t *pair = plan->pairs[plan->pair_count];
        for (int side = LEFT; side <= RIGHT; side++)
            pair[side] = (uint32_t)split->ranking[side][plan->pair_count].value;
        if (split->gains[pair[LEFT]] + split->gains[pair[RIGHT]] <= 0)
            break;
    }
    return plan;
}

/* One move in ten is left out, which lets the search leave a cycle. */
static bool exchange(struct split *split, const struct plan *plan) {
    bool moved = false;
    for (size_t i = 0; i < plan->pair_count; i++) {
        for (int side = LEFT; side <= RIGHT; side++) {
            bool moves = (float)pk_twister_draw(&split->space->twister) * 0x1p-32F > (float)0.1;
            split->sides[plan->pairs[i][side]] ^= moves;
            split->digest ^= moves * pk_scramble(plan->pairs[i][side]);
            moved |= moves;
        }
    }
    return moved;
}

static void start_twister(struct workspace *space, uint32_t number) {
    uint32_t level = 31 - (uint32_t)__builtin_clz(number), generation = level % 3;
    uint32_t n = number >> generation;
    struct seed_group *seed_group = &space->seed_groups[level / 3];
    if (seed_group->number != n)
        pk_twister_seed((uint32_t[]){n, 2 * n, 2 * n + 1, 4 * n, 4 * n + 1, 4 * n + 2, 4 * n + 3},
                        seed_group->states);
    seed_group->number = n;
    pk_twister_start(&space->twister, seed_group->states[number - ((n - 1) << generation) - 1]);
}

static pk_error *bisect(struct split *split, struct part *halves) {
    PK_TRY(keep_useful_features(split));
    struct part part = split->part;
    if (!part.feature_count)
        return NULL;
    struct pk_order_item *copy = pk_arena_copy(&split->arena, part.items, part.count, sizeof *copy);
    split->sides = pk_arena_zeroed(&split->arena, part.count, 1);
    split->counted_sides = pk_arena_zeroed(&split->arena, part.count, 1);
    split->on_right = pk_arena_zeroed(&split->arena, part.feature_count, sizeof(uint32_t));
    PK_TRY_ALLOC(copy && split->sides && split->counted_sides && split->on_right &&
                 NEW(split, gains, part.count) && NEW(split, by_length, part.count) &&
                 NEW(split, scratch, part.count));
    for (int side = LEFT; side <= RIGHT; side++) {
        PK_TRY_ALLOC(NEW(split, feature_gains[side], part.feature_count + 1) &&
                     NEW(split, ranking[side], part.count) &&
                     NEW(split, members[side], part.count + 1));
        split->feature_gains[side][part.feature_count] = 0;
    }
    PK_TRY(lay_out_lanes(split));
    for (uint32_t i = (part.count + 1) / 2; i < part.count; i++)
        split->sides[i] = RIGHT;
    start_twister(split->space, part.number);
    for (int round = 0; round < ROUNDS; round++) {
        const struct plan *plan = plan_round(split);
        PK_TRY_ALLOC(plan);
        if (!exchange(split, plan))
            break;
    }
    count_sides(split);
    for (uint32_t side = LEFT; side <= RIGHT; side++) {
        uint32_t *totals = pk_allocate(part.feature_count, sizeof *totals);
        PK_TRY_ALLOC(totals);
        for (uint32_t i = 0; i < part.feature_count; i++)
            totals[i] = side == RIGHT ? split->on_right[i] : split->totals[i] - split->on_right[i];
        halves[side] =
            (struct part){part.items, 0, part.feature_count, totals, 2 * part.number + side};
        for (uint32_t i = 0; i < part.count; i++)
            if (split->sides[i] == side)
                halves[side].items[halves[side].count++] = copy[i];
        part.items += halves[side].count;
    }
    return NULL;
}

/* Frees the part's totals. A part of two items is not divided. */
static pk_error *divide(struct part part, struct workspace *space, struct part *halves) {
    struct split split = {part, space};
    halves[LEFT] = halves[RIGHT] = (struct part){0};
    pk_error *error = part.count > 2 && !(part.number >> LEVELS) ? bisect(&split, halves) : NULL;
    pk_arena_release(&split.arena);
    free(part.totals);
    return error;
}

/* Depth first, so that the features of a small part stay in the cache. */
static pk_error *finish(struct part whole, struct workspace *space) {
    struct part waiting[LEVELS + 3] = {whole};
    pk_error *error = NULL;
    for (size_t count = 1; count--;) {
        if (error || !waiting[count].totals) {
            free(waiting[count].totals);
        } else {
            error = divide(waiting[count], space, waiting + count);
            count += 2;
        }
    }
    return error;
}

/* The large parts that wait for a thread. */
struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct part parts[1 << SHARED_LEVELS];
    size_t count;
    size_t busy; /* threads that may add more */
    const float *savings;
};

static bool take_part(struct queue *queue, struct part *part) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->count && queue->busy)
        pthread_cond_wait(&queue->changed, &queue->lock);
    bool found = queue->count > 0;
    if (found)
        *part = queue->parts[--queue->count];
    queue->busy += found;
    pthread_mutex_unlock(&queue->lock);
    return found;
}

static pk_error *work(void *arg, size_t thread) {
    (void)thread;
    struct queue *queue = arg;
    struct workspace space = {queue->savings};
    pk_error *error = NULL;
    for (struct part part; take_part(queue, &part);) {
        struct part halves[2] = {0};
        if (error)
            free(part.totals);
        else if (part.number >> SHARED_LEVELS)
            error = finish(part, &space);
        else
            error = divide(part, &space, halves);
        pthread_mutex_lock(&queue->lock);
        for (int side = LEFT; side <= RIGHT; side++)
            if (halves[side].totals)
                queue->parts[queue->count++] = halves[side];
        queue->busy--;
        pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
    }
    PK_ARRAY_FREE(&space.lanes);
    return error;
}

pk_error *pk_order_by_bisection(struct pk_order_item *items, size_t count, const uint32_t *totals,
                                size_t feature_count, unsigned threads) {
    /* With a spare entry at each end, for the moves that no item can make. */
    float *savings = pk_allocate(count + 3, sizeof *savings);
    uint32_t *own = savings ? pk_allocate(feature_count, sizeof *own) : NULL;
    if (!own) {
        free(savings);
        return pk_error_no_memory();
    }
    savings[0] = 0;
    for (size_t i = 0; i <= count + 1; i++)
        savings[i + 1] = (float)i * (float)log2((double)i + 1);
    memcpy(own, totals, feature_count * sizeof *own);
    struct queue queue = {PTHREAD_MUTEX_INITIALIZER,
                          PTHREAD_COND_INITIALIZER,
                          {{items, (uint32_t)count, (uint32_t)feature_count, own, 1}},
                          .count = 1,
                          .savings = savings + 1};
    threads = count < PARALLEL_FROM ? 1 : pk_thread_count(threads);
    pk_error *error = pk_parallel_tasks(threads, threads, work, &queue);
    pthread_cond_destroy(&queue.changed);
    pthread_mutex_destroy(&queue.lock);
    free(savings);
    return error;
}
